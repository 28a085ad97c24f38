import type { Batch } from '../data/batch.js'
import type { Notation } from '../data/types.js'
import type { Vector } from '../data/vector.js'
import type { Parameter } from '../expression/scope.js'
import { Fault } from './errors.js'
import type { JobLink } from './job-link.js'
import type { Column, Schema } from './schema.js'
import type { Database, DatabaseOptions } from './table.js'

export type LogLevel = 'info' | 'warn'

export type Delivery = 'at-least-once' | 'exactly-once'

/** What the engine lends a component on the main thread. */
export interface Host {
  /** Where relative paths start: the job file's folder, or else the current one. */
  directory: string
  /** Aborted when the run is torn down. */
  signal: AbortSignal
  /** Puts a line in the report, for a choice that was made on the user's behalf. */
  note(message: string): void
  /** Tells whoever runs the flow of something that happens along the way. */
  log(level: LogLevel, message: string, fields?: Record<string, unknown>): void
  /** Adds to the stage's `counts` in the report, and to the series `millrace_<name>_total{result}`. */
  count(name: string, result: string, amount: number): void
  /** How many rows have failed so far on their way to the stage. */
  errorsAbove(): number
  /** Gives every stage that asks for `key` the one thing that `make` gave the first, and closes it after the run. */
  share<T extends { close(): unknown }>(key: string, make: () => T): T
  /** The id of the stage that it is lent to. */
  stage?: string
  /** Given where the flow runs as a step of a job that keeps state. */
  job?: JobLink
  /** Those that stages have asked for to write to. Under exactly-once there is at most one, and the source commits it. */
  writtenDatabases(): Database[]
  /** The source is opened as a reference: it joins no group, commits nothing, and starts at its beginning. */
  reference?: boolean
  /** The run is a trial, as for a preview or a benchmark, and must leave no trace. */
  rehearsal?: boolean
  /** Room for a chunk's bytes that every thread can read. It is reused once that chunk has gone through. */
  chunkBuffer(size: number): Uint8Array
  /** The flow's own, for a query's `:name`s. */
  params: ReadonlyMap<string, Parameter>
  flow: { name: string | undefined; delivery: Delivery; drainTimeout: number }
  /** Opens anything that `from` takes, with the options that `from` would take. */
  read(location: unknown, options?: Record<string, unknown>): Promise<OpenReference>
  /**
   * Unless it is `readOnly`, every stage gets the same one, whose transaction commits at each checkpoint before any file
   * is renamed. Ask for it in `prepare`. The end of the run closes it.
   */
  database(location: string, options?: DatabaseOptions): Promise<Database>
}

/** A source that a stage reads for itself. Nothing is committed, and a bad row is thrown. */
export interface OpenReference {
  /** If it was opened in `prepare`, its columns may go into the stage's own schemas, and no sink may write to it. */
  schema: Schema
  /** How the flow reads its untyped columns. It is filled in before rows move, for the stage to put on its vectors. */
  notations: ReadonlyMap<string, Notation>
  endless: boolean
  /** `rows` may be called again, and starts over. */
  rereadable: boolean
  /** Finds a column in any letter case, or throws. One that only the rows can show to exist is `presumed`. */
  column(name: string): { column: Column; vector(batch: Batch): Vector }
  /** All its rows, or for an endless one, those that it had when it was opened. */
  rows(): AsyncIterable<Batch>
  /** For a table: at least the rows that equal a row of `keys` in its columns, which have their exact names. */
  fetch?(keys: Batch): Promise<Batch[]>
  /** Whether `columns` has given a column another type than its source does. */
  isRetyped(name: string): boolean
  /** The rest of an endless one, after `rows`. */
  updates(): AsyncIterable<Batch>
  /** For files: gives a text that changes whenever they do, or nothing while there are none. */
  version?(): Promise<string | undefined>
  /** The end of the run also closes it. */
  close(): Promise<void>
}

export const badReferenceRow = (place: string, problem: string): Fault =>
  new Fault(`${place}: ${problem}`, { hint: 'A reference must have no bad row. Correct it and run again.' })
