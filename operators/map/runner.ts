import type { Batch } from '../../lib/data/batch.js'
import type { Rows } from '../../lib/data/vector.js'

/** Some rows to call a function on. */
export interface Task {
  batch: Batch
  rows: Rows
  /** A number for each row. Rows with the same one run one after the other. */
  lanes?: readonly number[]
  /** The first attempt for the first row, if it has been made already. */
  first?: Promise<unknown>
  /** Gets a row's place in `rows`, and its result or `Problem`. */
  settle(place: number, result: unknown): void
  /** Gets what fails the whole run. */
  fail(reason: unknown): void
}

/** Runs calls that overlap. */
export interface Runner {
  /** How many calls it can have under way. */
  readonly width: number
  run(task: Task): void
  /** Drops the calls that have not started. */
  cancel(): void
}
