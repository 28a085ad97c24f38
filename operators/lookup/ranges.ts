import type { Type } from '../../lib/data/types.js'
import { comparatorOf } from '../../lib/expression/kernels/order.js'

/** A key with more ranges than this has them sorted and searched. */
const MOST_SCANNED = 8

/** The ends of each stored row's range, by row number. A null end is open. */
export interface RangeEnds {
  type: Type
  highIncluded: boolean
  lows: unknown[]
  highs: unknown[]
}

interface Sorted {
  /** By their low ends. */
  rows: number[]
  /** For each place, the highest end among the rows up to there. */
  reaches: unknown[]
}

/** Finds the ranges that hold a value, among the rows of one key. */
export class Ranges {
  private readonly compare: (a: unknown, b: unknown) => number
  private readonly sorted = new Map<number, Sorted>()

  constructor(readonly ends: RangeEnds) {
    this.compare = comparatorOf(ends.type) as Ranges['compare']
  }

  /** Says that a key has gained a row. */
  forget(key: number): void {
    this.sorted.delete(key)
  }

  holds(row: number, value: unknown): boolean {
    return value !== null && this.startsBy(this.ends.lows[row], value) && this.reaches(this.ends.highs[row], value)
  }

  /** Gives the rows in ascending order, as `rowsOf` does. */
  holding(value: unknown, key: number, rowsOf: (key: number) => number[]): number[] {
    const { highs } = this.ends
    let sorted = this.sorted.get(key)
    if (!sorted) {
      const rows = rowsOf(key)
      if (rows.length <= MOST_SCANNED) return rows.filter((row) => this.holds(row, value))
      sorted = this.sort(rows)
      this.sorted.set(key, sorted)
    }
    const { rows, reaches } = sorted
    const found: number[] = []
    for (let at = this.countStarted(rows, value) - 1; at >= 0 && this.reaches(reaches[at], value); at--) {
      if (this.reaches(highs[rows[at]], value)) found.push(rows[at])
    }
    return found.length > 1 ? found.sort((a, b) => a - b) : found
  }

  private startsBy(low: unknown, value: unknown): boolean {
    return low === null || this.compare(low, value) <= 0
  }

  private reaches(high: unknown, value: unknown): boolean {
    if (high === null) return true
    return this.ends.highIncluded ? this.compare(high, value) >= 0 : this.compare(high, value) > 0
  }

  private countStarted(rows: number[], value: unknown): number {
    let [from, to] = [0, rows.length]
    while (from < to) {
      const middle = (from + to) >> 1
      if (this.startsBy(this.ends.lows[rows[middle]], value)) from = middle + 1
      else to = middle
    }
    return from
  }

  private sort(rows: number[]): Sorted {
    const { lows, highs } = this.ends
    const isOpen = (row: number) => +(lows[row] === null)
    rows.sort((a, b) => (isOpen(a) || isOpen(b) ? isOpen(b) - isOpen(a) : this.compare(lows[a], lows[b])))
    let reach = highs[rows[0]]
    const reaches = rows.map((row) => {
      if (reach !== null && (highs[row] === null || this.compare(highs[row], reach) > 0)) reach = highs[row]
      return reach
    })
    return { rows, reaches }
  }
}
