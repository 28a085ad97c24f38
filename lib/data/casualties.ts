import type { Batch } from './batch.js'
import type { Fail } from './problem.js'
import { rowsMarked } from './rows.js'
import type { Rows } from './vector.js'

/** Notes the rows that fail. The engine leaves them out of what a step emits, but cannot leave them out of a digest. */
export class Casualties {
  private failed?: Uint8Array

  constructor(
    private readonly batch: Batch,
    private readonly report: Fail,
  ) {}

  readonly fail: Fail = (row, problem) => {
    this.failed ??= new Uint8Array(this.batch.size)
    if (!this.failed[row]) this.report(row, problem)
    this.failed[row] = 1
  }

  get survivors(): Rows {
    return this.failed ? rowsMarked(this.batch.rows, this.failed, 0) : this.batch.rows
  }
}
