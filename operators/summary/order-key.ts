// Spells values as bytes that compare as the values do. No spelling is the start of another, so they can be joined.

import type { ByteWriter } from '../../lib/data/byte-writer.js'
import { Cell } from '../../lib/data/cell.js'
import { bufferOf, scalarOfJs, typeOfJs } from '../../lib/data/convert.js'
import { type Decimal, decimalOf, decimalOfFloat, floatOf, floatPowers, MAX_DIGITS } from '../../lib/data/decimal.js'
import { formatJson, parseJson } from '../../lib/data/json.js'
import { printWholeText } from '../../lib/data/keys/key-text.js'
import type { Fail } from '../../lib/data/problem.js'
import { jsReader, read } from '../../lib/data/read.js'
import { rowsMarked } from '../../lib/data/rows.js'
import { isScaled, type NumericType } from '../../lib/data/types.js'
import {
  type Numbers,
  type Rows,
  type Spans,
  type Values,
  type Vector,
  valuesOf,
  wholeAt,
} from '../../lib/data/vector.js'
import type { Whole } from '../../lib/data/whole.js'
import { compareDecimals } from '../../lib/expression/kernels/order.js'

/** The first byte, which orders the kinds of value in a column that has several. 0 and 255 are left for null. */
const Kind = { bool: 1, number: 2, moment: 3, text: 4, bytes: 5, nested: 6 }

/** How a number stands to the shortest decimal that has the same float. */
const [BELOW, SAME, ABOVE] = [0, 1, 2]
/** No two numbers with fewer units share a float. */
const SHORT_UNITS = 1e15

/** Appends a row's value. Gives false, and appends nothing, if it is null or blank. */
export type PrintOrder = (out: ByteWriter, row: number) => boolean

export interface Ordering {
  rows: Rows
  size: number
  /** What untyped cells are read as, unless it is text. */
  untypedAs: NumericType | undefined
  /** Dates may meet timestamps. */
  mixed: boolean
  fail: Fail
}

export function orderPrinterOf(vector: Vector, ordering: Ordering): PrintOrder {
  const { rows, size, untypedAs, mixed, fail } = ordering
  if (vector.kind === 'choice') {
    const printers = vector.options.map((option, pick) =>
      orderPrinterOf(option, { ...ordering, rows: rowsMarked(rows, vector.picks, pick) }),
    )
    return (out, row) => printers[vector.picks[row]](out, row)
  }
  const type = vector.kind === 'numbers' ? vector.type : vector.type === 'untyped' ? untypedAs : undefined
  if (type) return numberPrinter(read(vector, mixed && type === 'date' ? 'timestamp' : type, rows, size, fail))
  const print = vector.kind === 'spans' ? spanPrinter(vector) : valuePrinter(vector as Values)
  return untypedAs && vector.type === 'json' ? withStringsRead(vector, print, ordering) : print
}

/** JSON and JavaScript have only strings for dates and exact numbers, so those rank among the cells beside them. */
function withStringsRead(vector: Vector, print: PrintOrder, ordering: Ordering): PrintOrder {
  const readCell = jsReader(vector)
  const strings = new Array<string>(ordering.size)
  for (const row of ordering.rows) {
    const value = readCell(row)
    if (typeof value === 'string') strings[row] = value
  }
  const printRead = orderPrinterOf(valuesOf('untyped', strings), { ...ordering, fail() {} })
  return (out, row) => printRead(out, row) || print(out, row)
}

/** Turns round the order of what was written since `start`. */
export function invert({ bytes, length }: ByteWriter, start: number): void {
  for (let at = start; at < length; at++) bytes[at] ^= 0xff
}

function printFloat(out: ByteWriter, kind: number, value: number, standing = SAME): void {
  out.reserve(10)
  const { view, length } = out
  view.setUint8(length, kind)
  // Adding zero turns -0 into 0. As in PostgreSQL, NaN is above every number.
  view.setFloat64(length + 1, value + 0)
  const high = Number.isNaN(value) ? 0x7ff80000 : view.getInt32(length + 1)
  view.setInt32(length + 1, high ^ ((high >> 31) | 0x80000000))
  view.setInt32(length + 5, Number.isNaN(value) ? 0 : view.getInt32(length + 5) ^ (high >> 31))
  view.setUint8(length + 9, standing)
  out.length = length + 10
}

/** The nearest float, and then the digits if another number has that float too. */
function printDecimal(out: ByteWriter, kind: number, value: Decimal): void {
  const float = floatOf(value)
  const shortest = decimalOfFloat(float)
  const standing = SAME + (shortest ? compareDecimals(value, shortest) : -Math.sign(float))
  printFloat(out, kind, float, standing)
  if (standing !== BELOW && standing !== ABOVE) return
  const digits = String(value.units).replace('-', '')
  const start = out.length
  const exponent = String(digits.length - value.scale + MAX_DIGITS).padStart(4, '0')
  out.text(`${exponent}${digits.replace(/0+$/, '')}\0`)
  if (value.units < 0) invert(out, start)
}

/** UTF-8 is in the order of code points, and has no byte 255, so adding one to each frees 0 to end it. */
function printUtf8(out: ByteWriter, kind: number, from: Uint8Array, start: number, end: number): void {
  out.reserve(end - start + 2)
  const { bytes } = out
  let { length } = out
  bytes[length++] = kind
  for (let at = start; at < end; at++) bytes[length++] = from[at] + 1
  bytes[length++] = 0
  out.length = length
}

function printText(out: ByteWriter, kind: number, text: string): void {
  const start = out.length + 1
  out.reserve(1)
  out.byte(kind)
  printWholeText(out, text)
  for (let at = start; at < out.length; at++) out.bytes[at]++
  out.byte(0)
}

function printJs(out: ByteWriter, value: unknown): void {
  const type = typeOfJs(value)
  if (typeof value === 'string') printText(out, Kind.text, value)
  else if (typeof value === 'number') printFloat(out, Kind.number, value)
  else if (type === 'bool') printFloat(out, Kind.bool, Number(value))
  else if (type === 'number') printDecimal(out, Kind.number, scalarOfJs(value) as Decimal)
  else if (type === 'timestamp') printDecimal(out, Kind.moment, { units: scalarOfJs(value) as Whole, scale: 0 })
  else if (type === 'bytes') printText(out, Kind.bytes, bufferOf(value as Uint8Array).toString('hex'))
  else printText(out, Kind.nested, formatJson(value))
}

function numberPrinter(vector: Numbers): PrintOrder {
  const { type, nulls, values, scales } = vector
  const kind = type === 'bool' ? Kind.bool : type === 'date' || type === 'timestamp' ? Kind.moment : Kind.number
  const scaled = isScaled(type)
  const isFloat = type === 'float'
  return (out, row) => {
    if (nulls[row]) return false
    const units = values[row]
    const scale = scaled ? scales[row] : 0
    const isShort = scale === 0 ? !Number.isNaN(units) : Math.abs(units) < SHORT_UNITS && scale <= 22
    if (isShort || isFloat) printFloat(out, kind, units / floatPowers[scale])
    else printDecimal(out, kind, { units: wholeAt(vector, row), scale })
    return true
  }
}

function printJsonSource(out: ByteWriter, source: string): void {
  if (source.length <= 15 && /^-?[\d.]+$/.test(source)) printFloat(out, Kind.number, Number(source))
  else {
    // Going by the source keeps every digit of a long number.
    const exact = /^[-\d]/.test(source) && decimalOf(source)
    if (exact) printDecimal(out, Kind.number, exact)
    else printJs(out, parseJson(source))
  }
}

function spanPrinter(spans: Spans): PrintOrder {
  const cell = new Cell(spans)
  const blankIsNull = spans.type === 'untyped'
  const isJson = spans.type === 'json'
  return (out, row) => {
    if (!cell.seek(row) || (blankIsNull && cell.start >= cell.end)) return false
    if (isJson && !cell.quoted) printJsonSource(out, cell.text())
    else if (cell.isEscaped()) printText(out, Kind.text, cell.text())
    else printUtf8(out, Kind.text, cell.bytes, cell.start, cell.end)
    return true
  }
}

function valuePrinter({ type, values }: Values): PrintOrder {
  return (out, row) => {
    const value = values[row]
    if (value === null || value === undefined || (value === '' && type === 'untyped')) return false
    printJs(out, value)
    return true
  }
}
