// SUM and AVG of one argument share an accumulator.

import { grown } from '../../lib/data/key-arrays.js'
import { decimalAt, type Numbers, newNumbers, setDecimal, type Vector } from '../../lib/data/vector.js'
import { divide } from '../../lib/expression/functions/exact.js'
import { ExactSums } from '../summary/exact-sums.js'
import { PREFETCHED_ROWS } from '../summary/prefetch.js'
import type { Accumulator, Wanted } from './accumulator.js'

export class ExactSum implements Accumulator<Numbers> {
  private readonly sums = new ExactSums()

  constructor(private readonly type: 'decimal' | 'number') {}

  reserve(groups: number): void {
    this.sums.reserve(groups)
  }

  add(vector: Numbers, groups: Int32Array): void {
    const { sums } = this
    const { nulls, values, scales } = vector
    for (let row = 0; row < groups.length; row++) {
      if ((row & (PREFETCHED_ROWS - 1)) === 0) sums.prefetch(groups, row)
      if (nulls[row] || sums.add(groups[row], values[row], scales[row])) continue
      sums.addWide(groups[row], decimalAt(vector, row))
    }
  }

  slice(start: number, end: number, wanted?: Wanted): Vector {
    const result = newNumbers(this.type, end - start)
    for (let group = start; group < end; group++) {
      const count = this.sums.countAt(group)
      const sum = this.sums.at(group)
      if (count === 0) result.nulls[group - start] = 1
      else setDecimal(result, group - start, wanted === 'AVG' ? divide(sum, { units: count, scale: 0 }) : sum)
    }
    return result
  }
}

export class FloatSum implements Accumulator<Numbers> {
  /** Pairs of a sum and a count. */
  private totals = new Float64Array(0)

  reserve(groups: number): void {
    this.totals = grown(this.totals, 2 * groups)
  }

  add({ nulls, values }: Numbers, groups: Int32Array): void {
    const { totals } = this
    for (let row = 0; row < groups.length; row++) {
      if (nulls[row]) continue
      totals[2 * groups[row]] += values[row]
      totals[2 * groups[row] + 1]++
    }
  }

  slice(start: number, end: number, wanted?: Wanted): Vector {
    const result = newNumbers('float', end - start)
    for (let group = start; group < end; group++) {
      const count = this.totals[2 * group + 1]
      if (count === 0) result.nulls[group - start] = 1
      else result.values[group - start] = this.totals[2 * group] / (wanted === 'AVG' ? count : 1)
    }
    return result
  }
}
