import { type Decimal, floatPowers } from '../../lib/data/decimal.js'
import { sumOf, ZERO } from '../summary/sum-of.js'
import type { Ledger } from './ledger.js'

const SAFE = Number.MAX_SAFE_INTEGER

const UNITS = 0
const SCALE = 1
const COUNT = 2
const FIELDS = 3

/** Numbered sums of decimals. Each runs in a float while that is exact, and carries the rest over as a bigint. */
export class ExactSums {
  private readonly carried: Decimal[] = []
  private readonly first: number

  constructor(private readonly ledger: Ledger) {
    this.first = ledger.claim(FIELDS)
  }

  /** Gives false, and adds nothing, if `units` is not a safe integer. */
  add(index: number, units: number, scale: number): boolean {
    const { fields } = this.ledger
    const at = this.placeOf(index)
    const sum = fields[at + UNITS]
    if (scale !== fields[at + SCALE] || !(Math.abs(sum) + Math.abs(units) <= SAFE))
      return this.align(index, units, scale)
    fields[at + UNITS] = sum + units
    fields[at + COUNT]++
    return true
  }

  /** Adds any decimal, more slowly. */
  addWide(index: number, value: Decimal): void {
    this.carry(index, value)
    this.ledger.fields[this.placeOf(index) + COUNT]++
  }

  countAt(index: number): number {
    return this.ledger.fields[this.placeOf(index) + COUNT]
  }

  /** It has the most places that any addend had. */
  at(index: number): Decimal {
    const running = this.runningAt(index)
    return this.carried[index] ? sumOf(this.carried[index], running) : running
  }

  private placeOf(index: number): number {
    return index * this.ledger.width + this.first
  }

  /** `add`, for another scale or a sum that is near its limit. */
  private align(index: number, units: number, scale: number): boolean {
    if (!(Math.abs(units) <= SAFE)) return false
    const { fields } = this.ledger
    const at = this.placeOf(index)
    const common = Math.max(scale, fields[at + SCALE])
    const sum = fields[at + UNITS] * floatPowers[(common - fields[at + SCALE]) | 0]
    const addend = units * floatPowers[(common - scale) | 0]
    const fits = Math.abs(sum) + Math.abs(addend) <= SAFE
    if (!fits) this.carry(index, this.runningAt(index))
    fields[at + UNITS] = fits ? sum + addend : units
    fields[at + SCALE] = fits ? common : scale
    fields[at + COUNT]++
    return true
  }

  private runningAt(index: number): Decimal {
    const { fields } = this.ledger
    const at = this.placeOf(index)
    return { units: fields[at + UNITS], scale: fields[at + SCALE] | 0 }
  }

  private carry(index: number, value: Decimal): void {
    this.carried[index] = sumOf(this.carried[index] ?? ZERO, value)
  }
}
