import type { ByteWriter } from './byte-writer.js'
import { formatDate, printDate, printTimestamp } from './calendar.js'
import { floatPowers } from './decimal.js'
import { printPadded } from './digits.js'
import { printFloat } from './print-float.js'
import { type Numbers, wholeAt } from './vector.js'

const MINUS = 0x2d
const POINT = 0x2e
const REMEMBERED_DATES = 1 << 14

/** Appends a row's non-null value as `formatValue` spells it, and leaves room for one more byte. */
export type Print = (out: ByteWriter, row: number) => void

export function printerOf(vector: Numbers): Print {
  const { type, values, scales, wide } = vector
  switch (type) {
    case 'bool':
      return (out, row) => printBool(out, values[row] | 0)
    case 'date':
      return (out, row) => printDate(out, values[row] | 0)
    case 'timestamp':
      return (out, row) => printTimestamp(out, wholeAt(vector, row))
    case 'float':
      return (out, row) => {
        if (!printFloat(out, values[row])) out.text(String(values[row]))
      }
    default:
      return (out, row) => {
        const scale = type === 'int' ? 0 : scales[row]
        if (Number.isNaN(values[row])) printWide(out, wide[row], scale)
        else printDecimal(out, values[row], scale)
      }
  }
}

/** `fals` and `true` as words, so that choosing one takes no branch. */
const boolWords = Int32Array.of(0x736c6166, 0x65757274)

function printBool(out: ByteWriter, truth: number): void {
  out.reserve(6)
  out.view.setInt32(out.length, boolWords[truth], true)
  out.view.setUint8(out.length + 4, 0x65)
  out.length += 5 - truth
}

const dateTexts = new Map<number, string>()

export function dateText(days: number): string {
  let text = dateTexts.get(days)
  if (text === undefined) {
    if (dateTexts.size > REMEMBERED_DATES) dateTexts.clear()
    text = formatDate(days)
    dateTexts.set(days, text)
  }
  return text
}

/** Most quotients are this long, so their digits are copied without cutting and joining strings. */
function printWide(out: ByteWriter, units: bigint, scale: number): void {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0')
  out.reserve(digits.length + 3)
  if (units < 0n) out.byte(MINUS)
  for (let i = 0, point = digits.length - scale; i < digits.length; i++) {
    if (i === point) out.byte(POINT)
    out.byte(digits.charCodeAt(i))
  }
}

/** `printPadded` for any safe integer that is not negative. */
function printSafe(out: ByteWriter, value: number, width: number): void {
  if (value < 1e9) printPadded(out, value | 0, width)
  else {
    const high = Math.floor(value / 1e9)
    printPadded(out, high | 0, width - 9)
    printPadded(out, (value - high * 1e9) | 0, 9)
  }
}

function printDecimal(out: ByteWriter, units: number, scale: number): void {
  out.reserve(scale + 20)
  if (units < 0) out.byte(MINUS)
  const size = Math.abs(units)
  // No safe integer reaches 10^16.
  const power = floatPowers[Math.min(scale, 16)]
  const integer = Math.floor(size / power)
  printSafe(out, integer, 1)
  if (scale === 0) return
  out.byte(POINT)
  printSafe(out, size - integer * power, scale)
}
