import { type Fail, Problem } from '../../lib/data/problem.js'
import type { Rows } from '../../lib/data/vector.js'

/** Passes failures on, and remembers which rows are still sound. */
export class Failures {
  private readonly failed = new Set<number>()

  constructor(private readonly report: Fail) {}

  readonly fail: Fail = (row, problem) => {
    if (this.failed.has(row)) return
    this.failed.add(row)
    this.report(row, problem)
  }

  get count(): number {
    return this.failed.size
  }

  in(column: string): Fail {
    return (row, problem) => this.fail(row, problem.in(column))
  }

  sound(rows: Rows): Rows {
    return this.failed.size === 0 ? rows : rows.filter((row) => !this.failed.has(row))
  }
}

export const halfSurrogate = new Problem('unwritable', 'the text has half a surrogate pair, which UTF-8 cannot hold')
