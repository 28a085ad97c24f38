// The aggregates that pick one of a group's values. Of equal ones, MIN and MAX keep the first.

import { grown } from '../../lib/data/arrays.js'
import { bufferOf } from '../../lib/data/convert.js'
import { floatPowers } from '../../lib/data/decimal.js'
import { isScaled, type NumericType, type Type } from '../../lib/data/types.js'
import { type Numbers, newNumbers, type Vector, valueAt } from '../../lib/data/vector.js'
import { comparatorOf } from '../../lib/expression/kernels/order.js'
import type { Accumulator } from './accumulator.js'
import { HeldCells } from './held-cells.js'
import type { Ledger } from './ledger.js'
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

/** The float nearest to a group's best, by which most rows are turned away. */
const BAR = 0
/** NaN for a value that is held as a bigint. */
const UNITS = 1
/** One more than the scale, or 0 while there is no best. */
const PLACES = 2

export class NumberExtreme implements Accumulator<Numbers> {
  private readonly field: number
  private readonly wide: bigint[] = []

  constructor(
    private readonly ledger: Ledger,
    private readonly type: NumericType,
    private readonly direction: Direction,
  ) {
    this.field = ledger.claim(3)
  }

  post(vector: Numbers, groups: Int32Array, from: number, to: number): void {
    const { field, direction } = this
    const { fields, width } = this.ledger
    const { nulls, values, scales, wide } = vector
    const scaled = scales.length > 0
    for (let row = from; row < to; row++) {
      if (nulls[row]) continue
      const at = groups[row] * width + field
      const scale = scaled ? scales[row] : 0
      const float = scale === 0 ? values[row] : scale > MOST_EXACT_POWER ? Number.NaN : values[row] / floatPowers[scale]
      if (fields[at + PLACES] !== 0) {
        const gap = (float - fields[at + BAR]) * direction
        if (gap < 0 || (values[row] === fields[at + UNITS] && scale + 1 === fields[at + PLACES])) continue
        if (!(gap > 0 || this.beats(vector, row, groups[row]))) continue
      }
      fields[at + BAR] = float
      fields[at + UNITS] = values[row]
      fields[at + PLACES] = scale + 1
      if (wide.length > 0) this.wide[groups[row]] = wide[row]
    }
  }

  private beats(vector: Numbers, row: number, group: number): boolean {
    const { fields, width } = this.ledger
    const at = group * width + this.field
    const units = Number.isNaN(fields[at + UNITS]) && this.type !== 'float' ? this.wide[group] : fields[at + UNITS]
    const best = isScaled(this.type) ? { units, scale: fields[at + PLACES] - 1 } : units
    return comparatorOf(this.type)(valueAt(vector, row) as never, best as never) * this.direction > 0
  }

  slice(start: number, end: number): Numbers {
    const { fields, width } = this.ledger
    const result = newNumbers(this.type, end - start)
    result.wide = this.wide.slice(start, end)
    for (let row = 0; row < end - start; row++) {
      const at = (start + row) * width + this.field
      if (fields[at + PLACES] === 0) result.nulls[row] = 1
      else if (isScaled(this.type)) result.scales[row] = fields[at + PLACES] - 1
      result.values[row] = fields[at + UNITS]
    }
    return result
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
