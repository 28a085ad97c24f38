// Arithmetic on decimals, with the scales and rounding of PostgreSQL's numeric.

import { type Decimal, decimalOfFloat, floatOf, floatPowers, MAX_DIGITS, unitsAt, wholeOf } from '../../data/decimal.js'
import { Problem } from '../../data/problem.js'
import * as whole from '../../data/whole.js'

export const divisionByZero = () => new Problem('division_by_zero', 'division by zero')

const tooLarge = () => new Problem('out_of_range', `the result has more than ${MAX_DIGITS} digits before its point`)

export function int64(value: whole.Whole): whole.Whole {
  if (whole.fitsInt64(value)) return value
  throw new Problem('out_of_range', 'the result does not fit in 64 bits; CAST an operand to decimal')
}

export const negate = (value: whole.Whole): whole.Whole => whole.subtract(0, value)

export const magnitude = (value: whole.Whole): whole.Whole => (value < 0 ? negate(value) : value)

/** Keeps a result within the digits that a decimal may have. */
function bounded(value: Decimal): Decimal {
  if (magnitude(value.units) >= whole.powerOfTen(MAX_DIGITS + value.scale)) throw tooLarge()
  return value.scale > MAX_DIGITS ? rescale(value, MAX_DIGITS) : value
}

/** Anything below this is within bounds, and it is far quicker to compare with than a thousand digits. */
const SURELY_SMALL = 1e300

function decimal(units: whole.Whole, scale: number): Decimal {
  const small = typeof units === 'number' || Math.abs(Number(units)) < SURELY_SMALL
  return small && scale <= MAX_DIGITS ? { units, scale } : bounded({ units, scale })
}

export function add(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale)
  return decimal(whole.add(unitsAt(a, scale), unitsAt(b, scale)), scale)
}

export function subtract(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale)
  return decimal(whole.subtract(unitsAt(a, scale), unitsAt(b, scale)), scale)
}

export const multiply = (a: Decimal, b: Decimal): Decimal =>
  decimal(whole.multiply(a.units, b.units), a.scale + b.scale)

export function remainder(a: Decimal, b: Decimal): Decimal {
  if (b.units === 0) throw divisionByZero()
  const scale = Math.max(a.scale, b.scale)
  return { units: whole.remainder(unitsAt(a, scale), unitsAt(b, scale)), scale }
}

/** The whole part of the quotient. */
export function quotient(a: Decimal, b: Decimal): Decimal {
  if (b.units === 0) throw divisionByZero()
  const scale = Math.max(a.scale, b.scale)
  return decimal(whole.quotient(unitsAt(a, scale), unitsAt(b, scale)), 0)
}

/** Gives the step, of -1, 0 or 1, to take from a quotient that was cut toward zero and left this much. */
export type Rounding = (left: whole.Whole, divisor: whole.Whole) => number

const halfAway: Rounding = (left, divisor) => {
  const twice = whole.add(left, left)
  return +(twice >= divisor) - +(-twice >= divisor)
}
export const towardZero: Rounding = () => 0
export const down: Rounding = (left) => (left < 0 ? -1 : 0)
export const up: Rounding = (left) => +(left > 0)

/** The divisor is positive. */
function divideRounding(dividend: whole.Whole, divisor: whole.Whole, rounding: Rounding): whole.Whole {
  const cut = whole.quotient(dividend, divisor)
  return whole.add(cut, rounding(whole.subtract(dividend, whole.multiply(cut, divisor)), divisor))
}

/** The value with exactly so many places. A negative number of them rounds to tens, hundreds and so on. */
export function rescale(value: Decimal, wanted: number, rounding = halfAway): Decimal {
  const places = Math.max(-MAX_DIGITS - 1, Math.min(wanted, MAX_DIGITS))
  const units =
    places >= value.scale
      ? unitsAt(value, places)
      : divideRounding(value.units, whole.powerOfTen(value.scale - places), rounding)
  return { units: places < 0 ? whole.multiply(units, whole.powerOfTen(-places)) : units, scale: Math.max(places, 0) }
}

/** How floats are rounded, so that ties do not drift upward. */
export function roundHalfEven(value: number): number {
  const rounded = Math.round(value)
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded
}

/** Drops the zeros at the end of a fraction, but keeps `least` places. */
export function trimZeros({ units, scale }: Decimal, least: number): Decimal {
  for (; scale > least && whole.remainder(units, 10) === 0; scale--) units = whole.quotient(units, 10)
  return { units, scale }
}

/** PostgreSQL holds numbers in groups of four digits. This is the position and the value of the first group. */
function leadingGroup({ units, scale }: Decimal): { weight: number; group: number } {
  const size = magnitude(units)
  let digits = 1
  if (typeof size === 'number') while (size >= floatPowers[digits]) digits++
  else digits = String(size).length
  const exponent = digits - 1 - scale
  const spare = digits - (exponent & 3) - 1
  const group =
    spare < 0 ? whole.multiply(size, whole.powerOfTen(-spare)) : whole.quotient(size, whole.powerOfTen(spare))
  return { weight: units === 0 ? 0 : exponent >> 2, group: Number(group) }
}

const SIGNIFICANT_DIGITS = 16

function quotientScale(a: Decimal, b: Decimal): number {
  const [dividend, divisor] = [leadingGroup(a), leadingGroup(b)]
  const weight = dividend.weight - divisor.weight - +(dividend.group <= divisor.group)
  return Math.min(Math.max(SIGNIFICANT_DIGITS - 4 * weight, a.scale, b.scale), MAX_DIGITS)
}

/** The quotient, if it ends within the digits that a float holds exactly. */
function shortQuotient(a: number, b: number, scale: number): Decimal | undefined {
  for (let units = a, places = scale; Math.abs(units) < 1e15 && places <= MAX_DIGITS; units *= 10, places++) {
    if (places >= 0 && Number.isInteger(units / b)) return { units: units / b + 0, scale: places }
  }
  return undefined
}

/** Half away from zero. At 16 digits and more, trying floats first would only cost time. */
function roundedQuotient(dividend: bigint, divisor: bigint): whole.Whole {
  const half = divisor / 2n
  return whole.narrow((dividend < 0n === divisor < 0n ? dividend + half : dividend - half) / divisor)
}

/** At least 16 significant digits, less the zeros at the end: 7 / 2 is 3.5, and 10.00 / 2 is 5.00. */
export function divide(a: Decimal, b: Decimal): Decimal {
  if (b.units === 0) throw divisionByZero()
  const plain = typeof a.units === 'number' && typeof b.units === 'number'
  const short = plain && shortQuotient(a.units as number, b.units as number, a.scale - b.scale)
  if (short) return short
  const scale = quotientScale(a, b)
  const units = roundedQuotient(BigInt(a.units) * BigInt(whole.powerOfTen(scale + b.scale - a.scale)), BigInt(b.units))
  return trimZeros(decimal(units, scale), Math.max(a.scale - b.scale, 0))
}

/**
 * Rounds as `divide` does to so many places or fewer. It has one place more, and then a digit that says only whether
 * anything is left. Within 15 digits, no quotient is so near that place that `divide` would round it across.
 */
export function divideToRound(a: Decimal, b: Decimal, places: number): Decimal {
  const shift = places + 1 + b.scale - a.scale
  if (typeof a.units !== 'number' || typeof b.units !== 'number' || Math.abs(shift) > 15) return divide(a, b)
  const dividend = a.units * floatPowers[Math.max(shift, 0)]
  const divisor = b.units * floatPowers[Math.max(-shift, 0)]
  if (Math.max(Math.abs(dividend), Math.abs(divisor)) >= 1e14 || divisor === 0) return divide(a, b)
  const cut = Math.trunc(dividend / divisor)
  return { units: 10 * cut + Math.sign(dividend / divisor - cut) + 0, scale: places + 2 }
}

export function floatPower(base: number, exponent: number): number {
  if (base === 0 && exponent < 0) throw divisionByZero()
  if (base < 0 && Number.isFinite(exponent) && !Number.isInteger(exponent)) {
    throw new Problem('out_of_range', 'a negative number has no fractional power')
  }
  return base === 1 ? 1 : finite(base ** exponent, base, exponent)
}

/** A float that finite operands took to infinity is an error, as in PostgreSQL. */
export function finite(result: number, a: number, b = 0): number {
  if (Number.isFinite(result) || !Number.isFinite(a) || !Number.isFinite(b)) return result
  throw new Problem('out_of_range', 'the result is too large for a float')
}

/** Exact for a whole exponent whose result has room, and otherwise as close as a float comes. */
export function power(base: Decimal, exponent: Decimal): Decimal {
  const times = Number(wholeOf(exponent) ?? Number.NaN)
  const digits = Math.max(Math.log10(Number(magnitude(base.units))), base.scale, 0.1) * Math.abs(times)
  if (!(digits <= MAX_DIGITS)) {
    const nearest = decimalOfFloat(floatPower(floatOf(base), floatOf(exponent)))
    if (nearest) return nearest
    throw tooLarge()
  }
  const product = decimal(whole.narrow(BigInt(base.units) ** BigInt(Math.abs(times))), base.scale * Math.abs(times))
  return times < 0 ? divide({ units: 1, scale: 0 }, product) : product
}
