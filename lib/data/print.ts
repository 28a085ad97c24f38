import type { ByteWriter } from './byte-writer.js'
import { formatValue } from './convert.js'
import { NOT_A_DAY } from './day-digits.js'
import { isScaled } from './types.js'
import { type Numbers, valueAt } from './vector.js'

const ZERO = 0x30
const REMEMBERED_DATES = 1 << 14

/** Appends a row's non-null value as `formatValue` spells it, and leaves room for one more byte. */
export type Print = (out: ByteWriter, row: number) => void

export function printerOf(vector: Numbers): Print {
  const { type, values, scales } = vector
  const printAny: Print = (out, row) => out.text(formatValue(valueAt(vector, row), type))
  if (type === 'date') return (out, row) => printDate(out, values[row] | 0)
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

function printDigits(out: ByteWriter, units: number, scale: number): void {
  out.reserve(scale + 20)
  if (units < 0) out.byte(0x2d)
  let rest = Math.abs(units)
  let digits = 1
  for (let power = 10; power <= rest; power *= 10) digits++
  digits = Math.max(digits, scale + 1)
  const { bytes } = out
  out.length += scale > 0 ? digits + 1 : digits
  for (let i = 0, at = out.length; i < digits; i++) {
    if (i === scale && scale > 0) bytes[--at] = 0x2e
    const tens = rest <= 0x7fffffff ? ((rest | 0) / 10) | 0 : (rest - (rest % 10)) / 10
    bytes[--at] = ZERO + (rest - tens * 10)
    rest = tens
  }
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
