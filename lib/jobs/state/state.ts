import { setMaxListeners } from 'node:events'
import { Fault, messageOf } from '../../component/errors.js'
import type { Database, Session } from '../../component/table.js'
import { Turns } from '../../component/turns.js'
import { whenAborted } from '../../component/waiting.js'
import { formatJson, parseJson } from '../../data/json.js'
import { openDatabase } from '../../runtime/databases.js'
import { type Place, STANDARD_STATE } from './location.js'
import { otherVersion, type RunRecord, type RunStatus, STATE_VERSION, type StepRecord, type Turn } from './records.js'

const RUNS_KEPT = 1000
/** How long a stopped job waits for a state that does not answer. */
const GRACE_MILLISECONDS = 5000
/** Keeps two first runs from making the tables at once. */
const SET_UP_LOCK = 0x6d696c6c

const tables = ({ dialect }: Database) => `
  ${dialect === 'postgres' ? `SELECT pg_advisory_xact_lock(${SET_UP_LOCK});` : ''}
  CREATE TABLE IF NOT EXISTS millrace_state (version integer NOT NULL);
  CREATE TABLE IF NOT EXISTS millrace_runs (
    id ${dialect === 'postgres' ? 'bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY' : 'integer PRIMARY KEY AUTOINCREMENT'},
    job text NOT NULL, series text NOT NULL, turn integer NOT NULL, status text NOT NULL,
    started_at text NOT NULL, seconds double precision, params text NOT NULL, error text);
  CREATE INDEX IF NOT EXISTS millrace_runs_job ON millrace_runs (job, id);
  CREATE TABLE IF NOT EXISTS millrace_steps (
    run bigint NOT NULL, step text NOT NULL, record text NOT NULL, PRIMARY KEY (run, step));
  CREATE TABLE IF NOT EXISTS millrace_marks (
    job text NOT NULL, step text NOT NULL, name text NOT NULL, value text NOT NULL, PRIMARY KEY (job, step, name));
  INSERT INTO millrace_state SELECT ${STATE_VERSION} WHERE NOT EXISTS (SELECT 1 FROM millrace_state)`

/** One job's part of a state database. */
export class State {
  /** Steps that run side by side share the connection, and must not share a transaction. */
  private readonly turns = new Turns()

  private constructor(
    private readonly database: Database,
    private readonly job: string,
    private readonly stop: AbortSignal,
    private readonly givingUp: AbortController,
  ) {}

  /** With `readOnly` it makes nothing, and gives nothing where no job has run yet. */
  static async open(job: string, { address, directory, signal }: Place, readOnly = false): Promise<State | undefined> {
    const { location, options } = address
    const givingUp = new AbortController()
    // Each waiting step listens to it.
    const stop = AbortSignal.any([signal])
    setMaxListeners(0, stop)
    const database = await openDatabase(location, { ...options, readOnly }, { directory, signal: givingUp.signal })
    const state = new State(database, job, stop, givingUp)
    const stopListening = whenAborted(signal, () => givingUp.abort(signal.reason))
    try {
      if (await state.setUp(readOnly, location === STANDARD_STATE)) return state
    } catch (thrown) {
      const { details } = Fault.of(thrown)
      const hint = details.hint ?? 'Set state to a database that can be written.'
      if (!(readOnly && details.absent)) {
        await state.close()
        throw new Fault(`state: ${messageOf(thrown)}`, { hint, path: ['state'], cause: thrown })
      }
    } finally {
      stopListening()
    }
    await state.close()
    return undefined
  }

  /** The newest first. */
  async runs(limit: number, where = 'TRUE', params: object = {}): Promise<RunRecord[]> {
    const rows = await this.read(
      `SELECT id, series, turn, status, started_at AS "startedAt", seconds, params, error FROM millrace_runs
       WHERE job = :job AND ${where} ORDER BY id DESC LIMIT :limit`,
      { ...params, limit },
    )
    return rows.map((row) => ({ ...row, params: parseJson(row.params as string) }) as RunRecord)
  }

  /** The last run that had this turn, or with no series, the last that was not queued. */
  async lastRun(turn?: Turn): Promise<RunRecord | undefined> {
    return (await this.runs(1, turn ? 'series = :series AND turn = :turn' : 'turn = 0', turn))[0]
  }

  async steps(run: number): Promise<StepRecord[]> {
    const rows = await this.read('SELECT record FROM millrace_steps WHERE run = :run', { run })
    return rows.map(({ record }) => parseJson(record as string) as StepRecord)
  }

  async mark(step: string, name: string): Promise<string | undefined> {
    const query = 'SELECT value FROM millrace_marks WHERE job = :job AND step = :step AND name = :name'
    return (await this.read(query, { step, name }))[0]?.value as string | undefined
  }

  /** By step, the value of one mark. */
  async marksNamed(name: string): Promise<Map<string, string>> {
    const rows = await this.read('SELECT step, value FROM millrace_marks WHERE job = :job AND name = :name', { name })
    return new Map(rows.map(({ step, value }) => [step as string, value as string]))
  }

  /** Records a new run with the steps that it takes over, and gives its id. */
  begin(run: Omit<RunRecord, 'id' | 'seconds' | 'error'>, resumed: readonly StepRecord[]): Promise<number> {
    const { job } = this
    return this.write(async (session) => {
      if (run.status === 'running') {
        const dead = "UPDATE millrace_runs SET status = 'killed' WHERE job = :job AND status = 'running'"
        await session.execute(dead, { job })
      }
      const old = `SELECT id FROM millrace_runs WHERE job = :job AND status <> 'consuming' AND id <=
        (SELECT id FROM millrace_runs WHERE job = :job ORDER BY id DESC LIMIT 1 OFFSET ${RUNS_KEPT - 1})`
      await session.execute(
        `DELETE FROM millrace_steps WHERE run IN (${old}); DELETE FROM millrace_runs WHERE id IN (${old})`,
        { job },
      )
      const [{ id }] = await session.query(
        `INSERT INTO millrace_runs (job, series, turn, status, started_at, params)
         VALUES (:job, :series, :turn, :status, :startedAt, :params) RETURNING id`,
        { ...run, job, params: formatJson(run.params) },
      )
      for (const record of resumed) await this.putStep(session, Number(id), record)
      return Number(id)
    })
  }

  /** Records a step together with its marks. A null removes one. */
  save(run: number, record: StepRecord, marks: Record<string, string | null> = {}): Promise<void> {
    return this.write(async (session) => {
      await this.putStep(session, run, record)
      for (const [name, value] of Object.entries(marks)) {
        await session.execute(
          value === null
            ? 'DELETE FROM millrace_marks WHERE job = :job AND step = :step AND name = :name'
            : `INSERT INTO millrace_marks VALUES (:job, :step, :name, :value)
               ON CONFLICT (job, step, name) DO UPDATE SET value = excluded.value`,
          { job: this.job, step: record.id, name, value },
        )
      }
    })
  }

  /** A lock on a server goes with its connection, so a run that outlives it may find that another has taken its place. */
  async confirm(run: number): Promise<void> {
    // A file's lock cannot be lost. Asking could queue behind a write that waits for the caller's own transaction.
    if (this.database.dialect === 'sqlite') return
    const [own] = await this.read("SELECT 1 FROM millrace_runs WHERE id = :run AND status <> 'killed'", { run })
    if (!own) throw new Fault('the job has lost its lock, and another run has taken over')
  }

  end(run: number, status: RunStatus, seconds: number, error: string | null): Promise<unknown> {
    const update = 'UPDATE millrace_runs SET status = :status, seconds = :seconds, error = :error WHERE id = :run'
    return this.write((session) => session.execute(update, { run, status, seconds, error }))
  }

  close(): Promise<void> {
    return this.inTurn(() => this.database.close())
  }

  private async setUp(readOnly: boolean, isOwnFile: boolean): Promise<boolean> {
    const { database } = this
    // A commit to a write-ahead log takes one sync. A file of the user's gets its own mode back at the end.
    if (!readOnly) await (isOwnFile ? database.execute('PRAGMA journal_mode = WAL') : database.start())
    if (!(await database.describe('millrace_state'))) {
      if (readOnly) return false
      await this.write((session) => session.execute(tables(database)))
    }
    const [{ version }] = await database.query('SELECT max(version) AS version FROM millrace_state')
    if (version === STATE_VERSION) return true
    throw otherVersion(database.name, version)
  }

  private putStep(session: Session, run: number, record: StepRecord): Promise<unknown> {
    return session.execute(
      'INSERT INTO millrace_steps VALUES (:run, :step, :record) ON CONFLICT (run, step) DO UPDATE SET record = excluded.record',
      { run, step: record.id, record: formatJson(record) },
    )
  }

  /** A stop signal does not end the work at once, since an aborted run is recorded too. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined
    const stopListening = whenAborted(this.stop, () => {
      timer = setTimeout(() => this.givingUp.abort(this.stop.reason), GRACE_MILLISECONDS)
    })
    return this.turns.take(work).finally(() => {
      stopListening()
      clearTimeout(timer)
    })
  }

  private read(query: string, params: object): Promise<Record<string, unknown>[]> {
    return this.inTurn(() => this.database.query(query, { ...params, job: this.job }))
  }

  private write<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const { database } = this
    return this.inTurn(async () => {
      await database.begin()
      try {
        const result = await work(database)
        await database.commit()
        return result
      } catch (thrown) {
        await Promise.allSettled([database.rollback()])
        throw thrown
      }
    })
  }
}
