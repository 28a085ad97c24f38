import { type Decimal, unitsAt } from '../../lib/data/decimal.js'
import { add } from '../../lib/data/whole.js'

export const ZERO: Decimal = { units: 0, scale: 0 }

/** Unlike `+` in an expression, it has no limit of digits. */
export function sumOf(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale)
  return { units: add(unitsAt(a, scale), unitsAt(b, scale)), scale }
}
