import type { ByteWriter } from './byte-writer.js'
import { splitTimestamp } from './calendar.js'
import { formatValue } from './convert.js'
import { NOT_A_DAY } from './day-digits.js'
import { floatPowers } from './decimal.js'
import { isScaled } from './types.js'
import { type Numbers, valueAt, wholeAt } from './vector.js'
import type { Whole } from './whole.js'

const ZERO = 0x30
const REMEMBERED_DATES = 1 << 14

/** Appends a row's non-null value as `formatValue` spells it, and leaves room for one more byte. */
export type Print = (out: ByteWriter, row: number) => void

export function printerOf(vector: Numbers): Print {
  const { type, values, scales } = vector
  const printAny: Print = (out, row) => out.text(formatValue(valueAt(vector, row), type))
  if (type === 'date') return (out, row) => printDate(out, values[row] | 0)
  if (type === 'timestamp') return (out, row) => printTimestamp(out, wholeAt(vector, row))
  if (type !== 'int' && !isScaled(type)) return printAny
  return (out, row) => {
    const units = values[row]
    if (type === 'int' && units >= 0 && units < 100) printSmall(out, units | 0)
    else if (Number.isNaN(units)) printWide(out, vector.wide[row], type === 'int' ? 0 : scales[row])
    else printDigits(out, units, type === 'int' ? 0 : scales[row])
  }
}

/** Counts and flags are mostly below 100, and need none of the arithmetic on floats. */
function printSmall(out: ByteWriter, value: number): void {
  out.reserve(3)
  if (value >= 10) out.byte(ZERO + ((value / 10) | 0))
  out.byte(ZERO + (value % 10))
}

const dateTexts = new Map<number, string>()

export function dateText(days: number): string {
  let text = dateTexts.get(days)
  if (text === undefined) {
    if (dateTexts.size > REMEMBERED_DATES) dateTexts.clear()
    text = formatValue(days, 'date')
    dateTexts.set(days, text)
  }
  return text
}

/** Most quotients are this long, so their digits are copied without cutting and joining strings. */
function printWide(out: ByteWriter, units: bigint, scale: number): void {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0')
  out.reserve(digits.length + 3)
  if (units < 0n) out.byte(0x2d)
  for (let i = 0, point = digits.length - scale; i < digits.length; i++) {
    if (i === point) out.byte(0x2e)
    out.byte(digits.charCodeAt(i))
  }
}

/** Writes the last `count` digits of a 32-bit number, so that they end just before `end`. */
function putDigits(bytes: Uint8Array, end: number, value: number, count: number): void {
  for (let at = end - 1, rest = value | 0; at >= end - count; at--) {
    const tens = (rest / 10) | 0
    bytes[at] = ZERO + rest - tens * 10
    rest = tens
  }
}

function printDigits(out: ByteWriter, units: number, scale: number): void {
  out.reserve(scale + 20)
  if (units < 0) out.byte(0x2d)
  const size = Math.abs(units)
  let digits = scale + 1
  while (size >= floatPowers[digits]) digits++
  const { bytes } = out
  const end = out.length + digits
  const high = Math.floor(size / 1e9)
  putDigits(bytes, end, size - high * 1e9, Math.min(digits, 9))
  if (digits > 9) putDigits(bytes, end - 9, high, digits - 9)
  out.length = end
  if (scale === 0) return
  for (let at = end; at > end - scale; at--) bytes[at] = bytes[at - 1]
  bytes[end - scale] = 0x2e
  out.length++
}

/** For each slot: a day, and its ten characters as three words. Looking them up beats working them out. */
const dateWords = new Int32Array(4 * REMEMBERED_DATES).fill(NOT_A_DAY)

function remember(days: number, slot: number): void {
  dateWords[slot] = days
  Buffer.from(dateWords.buffer).write(formatValue(days, 'date'), 4 * slot + 4, 'latin1')
}

function printDate(out: ByteWriter, days: number): void {
  const slot = (days & (REMEMBERED_DATES - 1)) << 2
  if (dateWords[slot] !== days) remember(days, slot)
  out.reserve(12)
  const { view, length } = out
  view.setInt32(length, dateWords[slot + 1], true)
  view.setInt32(length + 4, dateWords[slot + 2], true)
  view.setInt32(length + 8, dateWords[slot + 3], true)
  out.length = length + 10
}

function printPart(out: ByteWriter, mark: number, value: number, digits: number): void {
  out.byte(mark)
  out.length += digits
  putDigits(out.bytes, out.length, value, digits)
}

function printTimestamp(out: ByteWriter, timestamp: Whole): void {
  const { days, micros } = splitTimestamp(timestamp)
  const seconds = (micros / 1e6) | 0
  const fraction = (micros - seconds * 1e6) | 0
  printDate(out, days | 0)
  out.reserve(18)
  printPart(out, 0x54, seconds / 3600, 2)
  printPart(out, 0x3a, ((seconds / 60) | 0) % 60, 2)
  printPart(out, 0x3a, seconds % 60, 2)
  if (fraction % 1000 !== 0) printPart(out, 0x2e, fraction, 6)
  else if (fraction > 0) printPart(out, 0x2e, fraction / 1000, 3)
  out.byte(0x5a)
}
