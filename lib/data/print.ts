import type { ByteWriter } from './byte-writer.js'
import { formatValue } from './convert.js'
import { isScaled } from './types.js'
import { type Numbers, valueAt } from './vector.js'

const ZERO = 0x30
const MOST_REMEMBERED_DATES = 10_000

/** Appends a row's non-null value as `formatValue` spells it, and leaves room for one more byte. */
export type Print = (out: ByteWriter, row: number) => void

export function printerOf(vector: Numbers): Print {
  const { type, values, scales } = vector
  const printAny: Print = (out, row) => out.text(formatValue(valueAt(vector, row), type))
  if (type === 'date') return (out, row) => out.text(dateText(values[row]))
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
    if (dateTexts.size > MOST_REMEMBERED_DATES) dateTexts.clear()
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
