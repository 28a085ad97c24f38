// The aggregates that pick one of a group's values. Of equal ones, MIN and MAX keep the first.

import { bufferOf } from '../../lib/data/convert.js'
import { floatPowers } from '../../lib/data/decimal.js'
import { grown } from '../../lib/data/key-arrays.js'
import { isScaled, type NumericType, type Type } from '../../lib/data/types.js'
import { type Numbers, newNumbers, type Vector, valueAt } from '../../lib/data/vector.js'
import { comparatorOf } from '../../lib/expression/kernels/order.js'
import { PREFETCHED_ROWS, prefetch } from '../summary/prefetch.js'
import type { Accumulator } from './accumulator.js'
import { HeldCells } from './held-cells.js'
import type { Ranked } from './operands.js'

const MOST_EXACT_POWER = 22

/** -1 for MIN, and 1 for MAX. */
export type Direction = -1 | 1

export class First extends HeldCells implements Accumulator<Vector> {
  private filled = 0

  add(vector: Vector, groups: Int32Array): void {
    const hold = this.holderOf(vector)
    // Groups are numbered as they appear.
    for (let row = 0; row < groups.length; row++) if (groups[row] === this.filled) hold(this.filled++, row)
  }
}

export class Last extends HeldCells implements Accumulator<Vector> {
  private batches = 0
  /** For each group, the last batch that gave it a cell. */
  private marks = new Float64Array(0)

  override reserve(groups: number): void {
    super.reserve(groups)
    this.marks = grown(this.marks, groups)
  }

  add(vector: Vector, groups: Int32Array): void {
    const hold = this.holderOf(vector)
    const batch = ++this.batches
    for (let row = groups.length - 1; row >= 0; row--) {
      if (this.marks[groups[row]] !== batch) hold(groups[row], row)
      this.marks[groups[row]] = batch
    }
  }
}

export class NumberExtreme implements Accumulator<Numbers> {
  private readonly best: Numbers
  /** The float nearest to each group's best, or NaN. Most rows are turned away by it alone. */
  private bars = new Float64Array(0)

  constructor(
    type: NumericType,
    private readonly direction: Direction,
  ) {
    this.best = newNumbers(type, 0)
  }

  reserve(groups: number): void {
    const { best } = this
    this.bars = grown(this.bars, groups, Number.NaN)
    best.nulls = grown(best.nulls, groups, 1)
    best.values = grown(best.values, groups)
    if (isScaled(best.type)) best.scales = grown(best.scales, groups)
  }

  add(vector: Numbers, groups: Int32Array): void {
    const { best, bars, direction } = this
    const { nulls, values, scales, wide } = vector
    const scaled = isScaled(best.type)
    for (let row = 0; row < groups.length; row++) {
      if ((row & (PREFETCHED_ROWS - 1)) === 0) prefetch(bars, 1, groups, row)
      if (nulls[row]) continue
      const group = groups[row]
      const scale = scaled ? scales[row] : 0
      const float = scale > MOST_EXACT_POWER ? Number.NaN : values[row] / floatPowers[scale]
      const gap = (float - bars[group]) * direction
      if (gap < 0 || !(gap > 0 || this.beats(vector, row, group))) continue
      bars[group] = float
      best.nulls[group] = 0
      best.values[group] = values[row]
      if (scaled) best.scales[group] = scale
      if (wide.length > 0) best.wide[group] = wide[row]
    }
  }

  private beats(vector: Numbers, row: number, group: number): boolean {
    const { best } = this
    if (best.nulls[group]) return true
    const sameScale = best.scales.length === 0 || vector.scales[row] === best.scales[group]
    if (sameScale && vector.values[row] === best.values[group]) return false
    return comparatorOf(best.type)(valueAt(vector, row) as never, valueAt(best, group) as never) * this.direction > 0
  }

  slice(start: number, end: number): Vector {
    const { best } = this
    const [nulls, values] = [best.nulls.slice(start, end), best.values.slice(start, end)]
    return { ...best, nulls, values, scales: best.scales.slice(start, end), wide: best.wide.slice(start, end) }
  }
}

/** MIN or MAX of text, bytes, or values of several kinds. */
export class RankedExtreme extends HeldCells implements Accumulator<Ranked> {
  /** Each group's best bytes, one to a character, as a string takes far less room than a Buffer. */
  private readonly ranks: string[] = []

  constructor(
    type: Type,
    private readonly direction: Direction,
  ) {
    super(type)
  }

  override reserve(groups: number): void {
    super.reserve(groups)
    while (this.ranks.length < groups) this.ranks.push('')
  }

  add({ cells, bytes, bounds }: Ranked, groups: Int32Array): void {
    const hold = this.holderOf(cells)
    const buffer = bufferOf(bytes)
    for (let row = 0; row < groups.length; row++) {
      const [start, end] = [bounds[row], bounds[row + 1]]
      const rank = this.ranks[groups[row]]
      let gap = 0
      for (let i = 0; gap === 0 && i < rank.length && start + i < end; i++) gap = bytes[start + i] - rank.charCodeAt(i)
      if (start === end || (rank !== '' && gap * this.direction <= 0)) continue
      this.ranks[groups[row]] = buffer.toString('latin1', start, end)
      hold(groups[row], row)
    }
  }
}
