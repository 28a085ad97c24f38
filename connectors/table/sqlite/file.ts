import { existsSync, mkdirSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { pathToFileURL } from 'node:url'
import type Libsql from 'libsql'
import { codeOf, Fault, messageOf, RetryableError } from '../../../lib/component/errors.js'
import { retryOutage } from '../../../lib/component/outage.js'
import { type DatabaseOptions, Refusal } from '../../../lib/component/table.js'
import { onDemand } from '../../../lib/data/on-demand.js'

const libsql = onDemand<typeof Libsql>('libsql')

export type Handle = Libsql.Database
export type Prepared = Libsql.Statement<unknown[]>

/** What libsql can bind. Anything else makes it abort the process. */
export type Bindable = null | number | bigint | string | Buffer

const MOST_KEPT_STATEMENTS = 200

/** An open SQLite file. Its calls block, so none of them waits for a lock: they fail, and are tried again. */
export class SqliteFile {
  readonly name: string
  /** It stays true if SQLite rolls back by itself, as on a full disk. */
  inTransaction = false
  private handle?: Handle
  private readonly statements = new Map<string, Prepared>()
  private formerJournal?: string
  private closed = false

  constructor(
    private readonly path: string,
    private readonly options: DatabaseOptions,
    private readonly signal: AbortSignal,
  ) {
    this.name = `sqlite:${path}`
  }

  /** A writer's file is made at its first write, and has no table until then. */
  get isYetToBeMade(): boolean {
    return !this.options.readOnly && !this.handle && !existsSync(this.path)
  }

  /** `work` is repeated for as long as another connection has the file locked. */
  async use<T>(work: (handle: Handle) => T): Promise<T> {
    this.signal.throwIfAborted()
    return this.patiently(work)
  }

  /** libsql frees a statement only when it is collected, so each is made once. */
  prepared(sql: string): Prepared {
    if (this.statements.size === MOST_KEPT_STATEMENTS) this.statements.clear()
    const statement = this.statements.get(sql) ?? (this.handle as Handle).prepare(sql).safeIntegers()
    this.statements.set(sql, statement)
    return statement
  }

  rows<Row>(sql: string, ...values: Bindable[]): Promise<Row[]> {
    return this.use(() => this.prepared(sql).all(values) as Row[])
  }

  /** With a write-ahead log, readers and the writer do not wait for each other. */
  async useLog(): Promise<void> {
    const [{ journal_mode }] = await this.rows<{ journal_mode: string }>('PRAGMA journal_mode')
    if (journal_mode === 'wal' || this.inTransaction) return
    await this.use((handle) => handle.exec('PRAGMA journal_mode = WAL'))
    this.formerJournal = journal_mode
  }

  async begin(): Promise<void> {
    await this.use((handle) => handle.exec('BEGIN IMMEDIATE'))
    this.inTransaction = true
  }

  async commit(): Promise<void> {
    await this.patiently((handle) => handle.exec('COMMIT'))
    this.inTransaction = false
  }

  rollback(): void {
    if (this.handle?.inTransaction) this.handle.exec('ROLLBACK')
    this.inTransaction = false
  }

  close(): void {
    const { handle } = this
    this.closed = true
    this.rollback()
    this.statements.clear()
    this.handle = undefined
    try {
      // libsql keeps the file open until its statements are collected, so what a close would do is done here.
      handle?.exec('PRAGMA shrink_memory')
      if (!this.options.readOnly) handle?.exec('PRAGMA wal_checkpoint(TRUNCATE)')
      if (this.formerJournal) handle?.exec(`PRAGMA journal_mode = ${this.formerJournal}`)
    } catch {
      // Another connection is using the log, which then stays.
    }
    handle?.close()
  }

  private async patiently<T>(work: (handle: Handle) => T): Promise<T> {
    const attempt = () => {
      try {
        return work(this.open())
      } catch (thrown) {
        throw this.explained(thrown)
      }
    }
    try {
      return attempt()
    } catch (thrown) {
      // Another loader has the file for as long as its run lasts.
      return retryOutage(thrown, attempt, { retryFor: this.options.retryFor, endless: true, signal: this.signal })
    }
  }

  private open(): Handle {
    if (this.closed) throw new Fault(`${this.name} is closed`)
    if (this.inTransaction && !this.handle?.inTransaction)
      throw new Fault(`${this.name} has rolled the transaction back`)
    if (this.handle) return this.handle
    const { path, options } = this
    const found = statSync(path, { throwIfNoEntry: false })
    if (found && !found.isFile()) throw new Fault(`${path} is not a file`)
    if (!found && options.readOnly) throw new Fault(`${path} does not exist`, { hint: 'Check the path.', absent: true })
    if (!found) mkdirSync(dirname(path), { recursive: true })
    // A reader too may have to undo what a killed writer left, so it is not opened as read-only.
    this.handle = new (libsql())(`${pathToFileURL(path)}?mode=${options.readOnly ? 'rw' : 'rwc'}`)
    this.handle.exec(`PRAGMA temp_store = FILE; PRAGMA query_only = ${options.readOnly === true}`)
    return this.handle
  }

  private explained(thrown: unknown): Error {
    if (thrown instanceof Fault) return thrown
    const [code, message] = [String(codeOf(thrown)), messageOf(thrown)]
    if (code.startsWith('SQLITE_BUSY')) return new RetryableError(`another connection has ${this.name} locked`)
    const isLost = this.inTransaction && !this.handle?.inTransaction
    if (/^SQLITE_(CONSTRAINT|MISMATCH|TOOBIG)/.test(code) && !isLost) return new Refusal(message)
    if (message.startsWith('ConnectionFailed'))
      return new Fault(`${this.path} cannot be opened`, { hint: 'Check its permissions.' })
    return new Fault(`${this.name}: ${message}`, { absent: /^no such (table|column)/.test(message) })
  }
}
