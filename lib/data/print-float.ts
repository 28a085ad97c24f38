// `String(value)` makes a string by way of the runtime, which takes several times as long as this arithmetic.

import type { ByteWriter } from './byte-writer.js'
import { floatPowers } from './decimal.js'
import { printPadded } from './digits.js'

const MINUS = 0x2d
const POINT = 0x2e
const ZERO = 0x30

/** Far more than the rounding errors below, in units of the 17th digit. */
const DOUBT = 1e-6

const bits = new DataView(new ArrayBuffer(8))

const LEAST_EXPONENT = -17

/** Half the way from a float to the next, by its binary exponent. */
const halfSteps = Float64Array.from({ length: 67 }, (_, index) => 1 / 2 ** (53 - LEAST_EXPONENT - index))

/** The first 26 bits of a float, so that products of such halves are exact. */
function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1)
  return spread - (spread - value)
}

/** What rounding takes from `a * b`, exactly. The method is Dekker's. */
function errorOfProduct(a: number, b: number): number {
  const upperA = upperHalf(a)
  const upperB = upperHalf(b)
  return upperA * upperB - a * b + upperA * (b - upperB) + (a - upperA) * upperB + (a - upperA) * (b - upperB)
}

/** The multiple of 100, or else of 10 or 1, that is nearest to a value and within reach. NaN if it is too close to call. */
function roundest(value: number, reach: number): number {
  for (let step = 100; step >= 1; step /= 10) {
    const nearest = Math.floor(value / step + 0.5) * step
    const gap = Math.abs(nearest - value)
    if (gap < reach + DOUBT) return gap < Math.min(reach, step / 2) - DOUBT ? nearest : Number.NaN
  }
  return Number.NaN
}

/** Appends `(high * 10^8 + low) / 10^scale`, without the zeros at the end of its fraction. */
function printScaled(out: ByteWriter, high: number, low: number, scale: number): void {
  const { bytes, length: start } = out
  out.length++
  printPadded(out, high, scale - 7)
  printPadded(out, low, 8)
  const point = out.length - scale - 1
  for (let at = start; at < point; at++) bytes[at] = bytes[at + 1]
  bytes[point] = POINT
  let end = out.length
  while (bytes[end - 1] === ZERO) end--
  out.length = bytes[end - 1] === POINT ? end - 1 : end
}

/**
 * Appends the fewest digits that read back as a float, as `String` does. It writes nothing and gives false for a float
 * that is very small or large, or whose digits are in doubt.
 */
export function printFloat(out: ByteWriter, value: number): boolean {
  const size = Math.abs(value)
  if (!(size >= 1e-5 && size < 1e15)) return false
  bits.setFloat64(0, size)
  const exponent = (bits.getUint16(0) >> 4) - 1023
  // The scale at which the float has 17 digits before its point. 1233 / 4096 is about log10(2).
  let scale = 16 - ((exponent * 1233) >> 12)
  if (size * floatPowers[scale] >= 1e17) scale--
  const power = floatPowers[scale]
  const high = Math.floor((size * power) / 1e8)
  const rest = size * power - high * 1e8 + errorOfProduct(size, power)
  const low = roundest(rest, halfSteps[exponent - LEAST_EXPONENT] * power)
  if (Number.isNaN(low)) return false
  const carry = Math.floor(low / 1e8)
  out.reserve(26)
  if (value < 0) out.byte(MINUS)
  printScaled(out, (high + carry) | 0, (low - carry * 1e8) | 0, scale)
  return true
}
