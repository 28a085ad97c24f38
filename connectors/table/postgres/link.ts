import { connect } from 'node:net'
import type pg from 'pg'
import { codeOf, Fault, messageOf, RetryableError } from '../../../lib/component/errors.js'
import { isOutage, retryOutage } from '../../../lib/component/outage.js'
import { type DatabaseOptions, Refusal } from '../../../lib/component/table.js'
import { whenAborted } from '../../../lib/component/waiting.js'
import { onDemand } from '../../../lib/data/on-demand.js'

const driver = onDemand<typeof pg>('pg')

/** Values then come in one spelling, whatever the server's own settings. */
const SETTINGS = `SET client_encoding = UTF8; SET TimeZone = UTC; SET DateStyle = ISO; SET bytea_output = hex;
  SET IntervalStyle = postgres; SET extra_float_digits = 3; SET standard_conforming_strings = on`

const CANCEL_REQUEST = 80_877_102

/** Bad data, a broken constraint, a check option, a value too long for its index, or a trigger's RAISE. */
const refusalCodes = /^(22|23|44|54000|P0001)/
/** A broken connection, too many of them, one that idled too long, or a server that is starting or stopping. */
const outageCodes = /^(08|53300|57P0[1235]|25P03)/
/** A deadlock, or a failure to serialise. */
const conflictCodes = /^40/
/** No such table, column or function. */
const absenceCodes = /^42(P01|703|883)/

const isServerError = (thrown: unknown): thrown is pg.DatabaseError => thrown instanceof driver().DatabaseError

const isDown = (thrown: unknown) =>
  isServerError(thrown)
    ? outageCodes.test(String(codeOf(thrown)))
    : isOutage(thrown) || /^(Connection terminated|timeout expired|Client has encountered)/.test(messageOf(thrown))

/** One session with the server. Outside a transaction it connects again when it has to. */
export class Link {
  readonly name: string
  /** It stays true if the connection is lost, so that nothing is written outside the transaction. */
  inTransaction = false
  private client?: pg.Client
  private hasConnected = false
  private closed = false
  private busy = false

  constructor(
    private readonly config: pg.ClientConfig,
    readonly options: DatabaseOptions,
    readonly signal: AbortSignal,
  ) {
    const { user, host, port, database } = new (driver().Client)(config)
    const schemas = config.options ? `?options=${config.options}` : ''
    this.name = `postgres://${user ? `${user}@` : ''}${host}:${port}/${database ?? ''}${schemas}`
  }

  /** The signal cancels `work`. */
  async use<T>(work: (client: pg.Client) => Promise<T>): Promise<T> {
    const client = await this.connected()
    const stopListening = whenAborted(this.signal, () => this.hangUp())
    this.busy = true
    try {
      return await work(client)
    } catch (thrown) {
      throw this.signal.aborted ? this.signal.reason : this.explained(thrown)
    } finally {
      this.busy = false
      stopListening()
    }
  }

  /** For work that can safely be done twice. Outside a transaction, it is done again after an outage. */
  retrying<T>(work: (client: pg.Client) => Promise<T>): Promise<T> {
    const attempt = () => this.use(work)
    return attempt().catch((thrown) => retryOutage(thrown, attempt, this.patience))
  }

  async begin(): Promise<void> {
    // At a stricter level, a statement that has waited for a lock would not see what its holder wrote.
    await this.retrying((client) => client.query('BEGIN ISOLATION LEVEL READ COMMITTED'))
    this.inTransaction = true
  }

  /** No signal stops it, since its outcome would then be unknown. */
  async commit(): Promise<void> {
    const { command } = await this.current()
      .query('COMMIT')
      .catch((thrown) => {
        const hint = 'Look at the table before you run again.'
        if (isDown(thrown))
          throw new Fault(`${this.name} was lost while it committed, which it may have done`, { hint, lost: true })
        throw this.explained(thrown)
      })
    if (command !== 'COMMIT') throw new Fault(`${this.name} has rolled the transaction back, after a failed statement`)
    this.inTransaction = false
  }

  async rollback(): Promise<void> {
    await this.client?.query('ROLLBACK').catch(() => this.hangUp())
    this.inTransaction = false
  }

  async close(): Promise<void> {
    this.closed = true
    if (this.busy) this.hangUp()
    await this.client?.end()
  }

  /** A server that is waiting or computing does not notice a closed socket, so it is also asked to cancel. */
  hangUp(): void {
    const client = this.client as (pg.Client & { processID: number; secretKey: number }) | undefined
    if (!client) return
    this.client = undefined
    const request = Buffer.alloc(16)
    for (const [i, word] of [16, CANCEL_REQUEST, client.processID, client.secretKey].entries())
      request.writeInt32BE(word, 4 * i)
    const { host, port } = client
    const socket = connect(host.startsWith('/') ? { path: `${host}/.s.PGSQL.${port}` } : { host, port })
    socket.setTimeout(1000, () => socket.destroy())
    socket.on('error', () => {}).end(request)
    client.connection.stream.destroy()
  }

  private get patience() {
    return { retryFor: this.options.retryFor, endless: this.hasConnected, signal: this.signal }
  }

  private current(): pg.Client {
    if (this.client) return this.client
    throw this.lost('the connection ended')
  }

  private async connected(): Promise<pg.Client> {
    this.signal.throwIfAborted()
    if (this.client || this.inTransaction) return this.current()
    const attempt = () => this.connect()
    return attempt().catch((thrown) => retryOutage(thrown, attempt, this.patience))
  }

  private async connect(): Promise<pg.Client> {
    if (this.closed) throw new Fault(`${this.name} is closed`)
    const client = new (driver().Client)(this.config)
    client.on('error', () => this.forget(client))
    const stopListening = whenAborted(this.signal, () => client.connection.stream.destroy())
    try {
      await client.connect()
      await client.query(`${SETTINGS}${this.options.readOnly ? '; SET default_transaction_read_only = on' : ''}`)
      if (this.closed) throw new Error('it is closed')
    } catch (thrown) {
      client.connection.stream.destroy()
      if (!/password must be a/.test(messageOf(thrown))) throw this.explained(thrown)
      throw new Fault(`${this.name} asks for a password`, { hint: 'Give it as the option password.' })
    } finally {
      stopListening()
    }
    this.hasConnected = true
    this.client = client
    return client
  }

  private forget(client: pg.Client | undefined): void {
    client?.connection.stream.destroy()
    if (this.client === client) this.client = undefined
  }

  private lost(reason: string): Fault {
    const hint = 'Nothing since the last commit was kept. Restore the service and run again.'
    return new Fault(`${this.name} was lost during a transaction: ${reason}`, { hint, lost: true })
  }

  /** The driver's own error is left behind, since it can refer to the client, and so to the password. */
  private explained(thrown: unknown): Error {
    if (thrown instanceof Fault) return thrown
    const message = messageOf(thrown) || String(codeOf(thrown))
    if (isDown(thrown)) {
      this.forget(this.client)
      return this.inTransaction ? this.lost(message) : new RetryableError(`${this.name}: ${message}`)
    }
    if (!isServerError(thrown)) return new Fault(`${this.name}: ${message}`)
    const reason = thrown.detail ? `${message}: ${thrown.detail}` : message
    const code = String(thrown.code)
    if (refusalCodes.test(code)) return new Refusal(reason)
    return new Fault(`${this.name}: ${reason}`, {
      hint: thrown.hint,
      lost: conflictCodes.test(code),
      absent: absenceCodes.test(code),
    })
  }
}
