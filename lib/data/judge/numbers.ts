import type { Cell } from '../cell.js'
import { bufferOf } from '../convert.js'
import type { Decimal } from '../decimal.js'
import { numberWith } from '../parse-number.js'
import type { Rows } from '../vector.js'
import { fitsInt64 } from '../whole.js'
import { type Evidence, GROUPS, noteDigits, Seen } from './evidence.js'

const ZERO = 0x30
const MINUS = 0x2d
const POINT = 0x2e
const COMMA = 0x2c
/** Any whole number of this many digits fits in 64 bits. */
const INT_DIGITS = 18
/** A float holds any number of this many digits. */
const FLOAT_DIGITS = 15

/** Adds a number that is spelled as it would be written, but for its mark. Gives false for anything else. */
export function addPlainNumber(evidence: Evidence, bytes: Uint8Array, start: number, end: number): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start
  let at = first
  while (at < end && (bytes[at] - ZERO) >>> 0 <= 9) at++
  const digits = at - first
  const belowOne = bytes[first] === ZERO
  if (digits === 0 || (belowOne && digits > 1)) return false

  let kinds: number = Seen.int
  let scale = 0
  if (at < end) {
    const mark = bytes[at++]
    scale = end - at
    while (at < end && (bytes[at] - ZERO) >>> 0 <= 9) at++
    if (at < end || scale === 0 || (mark !== POINT && mark !== COMMA)) return false
    if (scale === 3 && digits <= 3 && !belowOne) kinds = mark === POINT ? Seen.pointOrGroup : Seen.commaOrGroup
    else kinds = mark === POINT ? Seen.point : Seen.comma
  } else if (digits > INT_DIGITS && !isInt64(bytes, start, end)) kinds = Seen.point
  if (belowOne && first > start && isZero(bytes, end - scale, end)) return false
  evidence.kinds |= digits + scale > FLOAT_DIGITS ? kinds | Seen.long : kinds
  noteDigits(evidence, digits, scale)
  return true
}

/** No plus sign or leading zero, which codes have. */
const groupedShape = /^-?(0|[1-9]\d*(?:([.,'’\s])\d+)?(?:\2\d+)*)(?:[.,]\d+)?$/
/** As programs write it, which the codes 1E5 and 12E-3 are not. */
const exponentShape = /^-?(?:(?:0|[1-9]\d{0,2})[.,]\d+e[-+]?|[1-9]e[-+])\d+$/i
const LONGEST_DRESSED = 64

/** The one way to read a dressed number, and the kind that this shows. */
function readingOf(text: string): { number?: Decimal; kind: number } {
  const [withPoint, withComma] = [numberWith('.', text), numberWith(',', text)]
  // Nobody writes both groups and an exponent.
  if (exponentShape.test(text)) {
    if (text.includes(',')) return { number: withComma, kind: Seen.comma }
    return { number: withPoint, kind: text.includes('.') ? Seen.point : Seen.bareExponent }
  }
  if (!groupedShape.test(text)) return { kind: Seen.text }
  if (withPoint && withComma) return { number: withPoint, kind: Seen.spaceGroups }
  if (withPoint) return { number: withPoint, kind: text.includes('.') ? Seen.point : Seen.commaGroups }
  return { number: withComma, kind: text.includes(',') ? Seen.comma : Seen.pointGroups }
}

function addGroupsOrExponent(evidence: Evidence, text: string): boolean {
  if (text.length > LONGEST_DRESSED) return false
  const { number, kind } = readingOf(text)
  if (!number || (number.units === 0 && text.startsWith('-'))) return false
  if (kind & GROUPS && !fitsInt64(number.units)) return false
  const digits = String(number.units).replace('-', '').length
  evidence.kinds |= digits > FLOAT_DIGITS ? kind | Seen.long : kind
  noteDigits(evidence, Math.max(1, digits - number.scale), number.scale)
  return true
}

/** Adds a number that only padding, groups, an exponent or a typeset minus set apart from a plain one, or gives false. */
export function addDressedNumber(evidence: Evidence, spelled: string): boolean {
  const text = spelled.trim().replace('−', '-')
  const bytes = new Uint8Array(Buffer.from(text))
  const isAdded = text === '' || addPlainNumber(evidence, bytes, 0, bytes.length) || addGroupsOrExponent(evidence, text)
  if (isAdded) evidence.kinds |= Seen.dressed
  return isAdded
}

const isInt64 = (bytes: Uint8Array, start: number, end: number) =>
  end - start <= INT_DIGITS + 2 && fitsInt64(BigInt(bufferOf(bytes).toString('latin1', start, end)))

const isZero = (bytes: Uint8Array, start: number, end: number) =>
  bytes.subarray(start, end).every((byte) => byte === ZERO)

/** A bit for each of a word's bytes that is no digit. Those above a byte beyond ASCII may be set wrongly. */
function nonDigitsIn(word: number): number {
  const values = word ^ 0x30303030
  return Math.imul((((values + 0x76767676) | 0 | values) & 0x80808080) >>> 7, 0x10204080) >>> 28
}

/** What short numbers have shown: a bit for each place of a point, and for each count of bytes from there on. */
const short = { points: 0, tails: 0 }

/** Unsigned numbers of up to eight bytes are told with no branch that depends on their length, and left in `short`. */
function addCells(evidence: Evidence, cell: Cell, rows: Rows): number {
  const { bytes, view } = cell
  for (let i = 0; i < rows.length; i++) {
    if (!cell.seek(rows[i]) || cell.start === cell.end) continue
    const { start, end } = cell
    const length = (end - start) | 0
    if (length <= 8 && ((start + 8) | 0) < bytes.length) {
      const low = view.getInt32(start, true)
      const others = (nonDigitsIn(low) | (nonDigitsIn(view.getInt32((start + 4) | 0, true)) << 4)) & ~(-1 << length)
      const stops = others | (1 << length)
      const point = 31 - Math.clz32(stops & (0 - stops))
      const tail = 1 << (length - point)
      const isNoPoint = (bytes[(start + point) | 0] ^ POINT) & ((0 - others) >> 31)
      const hasLeadingZero = ((((low & 0xff) ^ ZERO) - 1) & (1 - point)) >>> 31
      // A bare point at either end is odd, and three digits after one could be thousands.
      if (((others & (others - 1)) | isNoPoint | hasLeadingZero | (others & 1) | (tail & 0b10010)) === 0) {
        short.points |= 1 << point
        short.tails |= tail
        continue
      }
    }
    if (!addPlainNumber(evidence, bytes, start, end)) return i
  }
  return rows.length
}

/** Adds the leading cells that are blank or plain numbers, and counts them. */
export function addPlainNumbers(evidence: Evidence, cell: Cell, rows: Rows): number {
  const count = addCells(evidence, cell, rows)
  const { points, tails } = short
  evidence.kinds |= (tails & 1 ? Seen.int : 0) | (tails > 1 ? Seen.point : 0)
  noteDigits(evidence, 31 - Math.clz32(points), 30 - Math.clz32(tails))
  short.points = 0
  short.tails = 0
  return count
}
