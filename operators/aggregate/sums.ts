// SUM and AVG of one argument share an accumulator.

import { decimalAt, type Numbers, newNumbers, setDecimal, type Vector } from '../../lib/data/vector.js'
import { divide } from '../../lib/expression/functions/exact.js'
import type { Accumulator, Wanted } from './accumulator.js'
import { ExactSums } from './exact-sums.js'
import type { Ledger } from './ledger.js'

export class ExactSum implements Accumulator<Numbers> {
  private readonly sums: ExactSums

  constructor(
    ledger: Ledger,
    private readonly type: 'decimal' | 'number',
  ) {
    this.sums = new ExactSums(ledger)
  }

  post(vector: Numbers, groups: Int32Array, from: number, to: number): void {
    const { sums } = this
    const { nulls, values, scales } = vector
    for (let row = from; row < to; row++) {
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
  /** The field of the sum, which that of the count follows. */
  private readonly field: number

  constructor(private readonly ledger: Ledger) {
    this.field = ledger.claim(2)
  }

  post({ nulls, values }: Numbers, groups: Int32Array, from: number, to: number): void {
    const { fields, width } = this.ledger
    for (let row = from; row < to; row++) {
      if (nulls[row]) continue
      const at = groups[row] * width + this.field
      fields[at] += values[row]
      fields[at + 1]++
    }
  }

  slice(start: number, end: number, wanted?: Wanted): Vector {
    const { fields, width } = this.ledger
    const result = newNumbers('float', end - start)
    for (let group = start; group < end; group++) {
      const at = group * width + this.field
      const count = fields[at + 1]
      if (count === 0) result.nulls[group - start] = 1
      else result.values[group - start] = fields[at] / (wanted === 'AVG' ? count : 1)
    }
    return result
  }
}
