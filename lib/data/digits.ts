import type { ByteWriter } from './byte-writer.js'

const ZERO = 0x30

export const isDigit = (byte: number): boolean => (byte - ZERO) >>> 0 <= 9

const pairs = Uint16Array.from({ length: 100 }, (_, pair) => (ZERO + pair / 10) | ((ZERO + (pair % 10)) << 8))

const powers = Int32Array.from({ length: 10 }, (_, exponent) => 10 ** exponent)

/** For a 32-bit number that is not negative. 1233 / 4096 is close enough to the digits that each bit is worth. */
function countDigits(value: number): number {
  const estimate = ((32 - Math.clz32(value)) * 1233) >> 12
  return estimate + +((value | 1) >= powers[estimate])
}

/** Appends two digits, in room that has been reserved. */
export function printPair(out: ByteWriter, value: number): void {
  out.view.setUint16(out.length, pairs[value], true)
  out.length += 2
}

/** Appends a 32-bit number that is not negative, with zeros before it up to a width, in room that has been reserved. */
export function printPadded(out: ByteWriter, value: number, width: number): void {
  const { view, length: start } = out
  let rest = value | 0
  let at = (start + Math.max(width, countDigits(rest))) | 0
  out.length = at
  for (; at - start >= 2; at = (at - 2) | 0) {
    const hundreds = (rest / 100) | 0
    view.setUint16(at - 2, pairs[(rest - 100 * hundreds) | 0], true)
    rest = hundreds
  }
  if (at > start) view.setUint8(start, ZERO + rest)
}
