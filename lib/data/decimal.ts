import * as whole from './whole.js'

/** The most digits that a decimal may have on either side of its point. */
export const MAX_DIGITS = 1000

/** Ten to each scale. Past 10^22 a float holds none exactly, and infinity makes sure that no caller trusts it. */
export const floatPowers = new Float64Array(MAX_DIGITS + 1).fill(Number.POSITIVE_INFINITY)
for (let exponent = 0; exponent <= 22; exponent++) floatPowers[exponent] = Number(`1e${exponent}`)

/** An exact number, `units / 10^scale`. As in SQL, each value keeps its own scale: `1.50` stays `1.50`. */
export interface Decimal {
  units: whole.Whole
  scale: number
}

/** The units of `value` at a scale no smaller than its own. */
export const unitsAt = (value: Decimal, scale: number): whole.Whole =>
  scale === value.scale ? value.units : whole.multiply(value.units, whole.powerOfTen(scale - value.scale))

/** Reads digits with an optional sign, point and exponent. Gives nothing past `MAX_DIGITS`. */
export function decimalOf(digits: string): Decimal | undefined {
  const [, integer, fraction, exponent] = /^([^.e]*)\.?([^e]*)e?(.*)$/i.exec(digits) as RegExpExecArray
  return decimalOfParts(integer, fraction, Number(exponent))
}

/** `integer` has the sign. */
export function decimalOfParts(integer: string, fraction: string, exponent: number): Decimal | undefined {
  const scale = fraction.length - exponent
  if (scale > MAX_DIGITS || integer.length + exponent > MAX_DIGITS) return undefined
  const text = integer + fraction
  const units = text.length < 16 ? Number(text) + 0 : whole.narrow(BigInt(text))
  return scale < 0 ? { units: unitsAt({ units, scale }, 0), scale: 0 } : { units, scale }
}

/** Most numbers have few digits, which can be found without printing them. Gives their scale, and -1 for the others. */
export function shortScaleOf(value: number): number {
  if (Number.isSafeInteger(value)) return 0
  for (let scale = 1, power = 10; Math.abs(value) * power < 1e15 && scale <= 6; scale++, power *= 10) {
    if (Math.round(value * power) / power === value) return scale
  }
  return -1
}

/** The shortest decimal that reads back as `value`, which is the number that its author wrote. */
export function decimalOfFloat(value: number): Decimal | undefined {
  const scale = shortScaleOf(value)
  if (scale >= 0) return { units: Math.round(value * floatPowers[scale]) + 0, scale }
  return Number.isFinite(value) ? decimalOf(String(value)) : undefined
}

export function formatDecimal({ units, scale }: Decimal): string {
  if (scale === 0) return String(units)
  const digits = String(units < 0 ? -units : units).padStart(scale + 1, '0')
  return `${units < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`
}

/** The nearest float. */
export function floatOf(value: Decimal): number {
  const power = whole.powerOfTen(value.scale)
  // Both are exact, so the one division rounds correctly.
  if (typeof value.units === 'number' && typeof power === 'number') return value.units / power
  return Number(formatDecimal(value))
}

/** The value as an integer, if it has no fraction. */
export function wholeOf({ units, scale }: Decimal): whole.Whole | undefined {
  if (scale === 0) return units
  const power = whole.powerOfTen(scale)
  return whole.remainder(units, power) === 0 ? whole.quotient(units, power) : undefined
}
