import { decimalAt, type Numbers, newNumbers, setDecimal, type Vector } from '../../lib/data/vector.js'
import { divide } from '../../lib/expression/functions/exact.js'
import { ExactSums } from '../summary/exact-sums.js'
import { grown } from '../summary/grown.js'
import type { Accumulator } from './accumulator.js'

/** SUM, or with `averages` AVG, of decimals. */
export class ExactSum implements Accumulator<Numbers> {
  private readonly sums = new ExactSums()
  private counts = new Float64Array(0)

  constructor(
    private readonly type: 'decimal' | 'number',
    private readonly averages: boolean,
  ) {}

  reserve(groups: number): void {
    this.sums.reserve(groups)
    this.counts = grown(this.counts, groups)
  }

  add(vector: Numbers, groups: Int32Array): void {
    const { sums, counts } = this
    const { nulls, values, scales } = vector
    for (let row = 0; row < groups.length; row++) {
      if (nulls[row]) continue
      const group = groups[row]
      counts[group]++
      if (!sums.add(group, values[row], scales[row])) sums.carry(group, decimalAt(vector, row))
    }
  }

  slice(start: number, end: number): Vector {
    const result = newNumbers(this.type, end - start)
    for (let group = start; group < end; group++) {
      const count = this.counts[group]
      const sum = this.sums.at(group)
      if (count === 0) result.nulls[group - start] = 1
      else setDecimal(result, group - start, this.averages ? divide(sum, { units: count, scale: 0 }) : sum)
    }
    return result
  }
}

/** SUM, or with `averages` AVG, of floats. */
export class FloatSum implements Accumulator<Numbers> {
  private sums = new Float64Array(0)
  private counts = new Float64Array(0)

  constructor(private readonly averages: boolean) {}

  reserve(groups: number): void {
    this.sums = grown(this.sums, groups)
    this.counts = grown(this.counts, groups)
  }

  add({ nulls, values }: Numbers, groups: Int32Array): void {
    const { sums, counts } = this
    for (let row = 0; row < groups.length; row++) {
      if (nulls[row]) continue
      counts[groups[row]]++
      sums[groups[row]] += values[row]
    }
  }

  slice(start: number, end: number): Vector {
    const result = newNumbers('float', end - start)
    for (let group = start; group < end; group++) {
      const count = this.counts[group]
      if (count === 0) result.nulls[group - start] = 1
      else result.values[group - start] = this.sums[group] / (this.averages ? count : 1)
    }
    return result
  }
}
