import { type Decimal, floatPowers, unitsAt } from '../../lib/data/decimal.js'
import { add } from '../../lib/data/whole.js'
import { grown } from './grown.js'

const SAFE = Number.MAX_SAFE_INTEGER

/** Unlike `+` in an expression, it has no limit of digits. */
export function sumOf(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale)
  return { units: add(unitsAt(a, scale), unitsAt(b, scale)), scale }
}

/** Numbered sums of decimals. Each runs in a float while that is exact, and carries the rest over as a bigint. */
export class ExactSums {
  private units = new Float64Array(1)
  private scales = new Uint16Array(1)
  private readonly carried: Decimal[] = []

  reserve(count: number): void {
    this.units = grown(this.units, count)
    this.scales = grown(this.scales, count)
  }

  /** Gives false, and adds nothing, if `units` is not a safe integer. */
  add(index: number, units: number, scale: number): boolean {
    const ours = this.scales[index]
    const sum = scale > ours ? this.units[index] * floatPowers[scale - ours] : this.units[index]
    const addend = scale < ours ? units * floatPowers[ours - scale] : units
    if (Math.abs(sum) + Math.abs(addend) <= SAFE) this.units[index] = sum + addend
    else if (Math.abs(units) <= SAFE) {
      this.carry(index, { units: this.units[index], scale: ours })
      this.units[index] = units
      this.scales[index] = scale
    } else return false
    if (scale > ours) this.scales[index] = scale
    return true
  }

  /** Adds any decimal, more slowly. */
  carry(index: number, value: Decimal): void {
    this.carried[index] = sumOf(this.carried[index] ?? { units: 0, scale: 0 }, value)
  }

  /** It has the most places that any addend had. */
  at(index: number): Decimal {
    const running = { units: this.units[index], scale: this.scales[index] }
    return this.carried[index] ? sumOf(this.carried[index], running) : running
  }
}
