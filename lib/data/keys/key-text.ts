// How one cell is spelled in a key: text as it is, and other values so that equal ones are spelled alike.

import { type ByteWriter, viewOf } from '../byte-writer.js'
import { Cell } from '../cell.js'
import { formatValue, scalarOfJs, typeOfJs } from '../convert.js'
import { type Decimal, decimalOf, decimalOfFloat, formatDecimal } from '../decimal.js'
import { formatJson, parseJson } from '../json.js'
import { isRow } from '../objects.js'
import { printerOf } from '../print.js'
import { isScaled, type Type } from '../types.js'
import { type Numbers, type Spans, type Values, type Vector, valueAt } from '../vector.js'

const ZERO = 0x30
const MINUS = 0x2d
const POINT = 0x2e

/** Appends a row's cell. Gives false, and appends nothing, if it is null or blank. */
type PrintKey = (out: ByteWriter, row: number) => boolean

export function keyPrinterOf(vector: Vector): PrintKey {
  switch (vector.kind) {
    case 'spans':
      return spanPrinter(vector)
    case 'numbers':
      return numberPrinter(vector)
    case 'values':
      return valuePrinter(vector)
    case 'choice': {
      const printers = vector.options.map(keyPrinterOf)
      return (out, row) => printers[vector.picks[row]](out, row)
    }
  }
}

const loneSurrogates = /(\p{Surrogate})/u

/** As `out.text`, but half a surrogate pair is encoded like any other code point, where UTF-8 has one mark for all. */
export function printWholeText(out: ByteWriter, text: string): void {
  const start = out.length
  out.text(text)
  if (out.length - start === text.length || !loneSurrogates.test(text)) return
  out.length = start
  for (const [index, part] of text.split(loneSurrogates).entries()) {
    if (index % 2 === 0) out.text(part)
    else {
      const unit = part.charCodeAt(0)
      for (const byte of [0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)]) out.byte(byte)
    }
  }
}

/** Whether the bytes of the current cell, which is not null, are its key as they stand. */
export function isPlainKey(cell: Cell, spans: Spans): boolean {
  if (cell.quoted || spans.syntax === 'csv' || spans.type !== 'json') return !cell.isEscaped()
  // Of JSON's other values, only an integer has just one spelling, and then not `-0`.
  const { bytes, start, end } = cell
  const first = bytes[start] === MINUS && bytes[start + 1] !== ZERO ? start + 1 : start
  for (let at = first; at < end; at++) if ((bytes[at] - ZERO) >>> 0 > 9) return false
  return true
}

function spanPrinter(spans: Spans): PrintKey {
  const cell = new Cell(spans)
  return (out, row) => {
    if (!cell.seek(row)) return false
    if (cell.start >= cell.end) return spans.type !== 'untyped'
    if (isPlainKey(cell, spans)) {
      out.reserve(cell.end - cell.start)
      out.copy(cell.bytes, cell.view, cell.start, cell.end)
    } else printWholeText(out, cell.quoted ? cell.text() : textOfJson(cell.text()))
    return true
  }
}

function textOfJson(source: string): string {
  if (!/^[-\d]/.test(source)) return textOf(parseJson(source), 'json')
  // Going by the source keeps every digit of a long number.
  const exact = decimalOf(source)
  return exact ? textOf(exact, 'decimal') : source
}

function numberPrinter(vector: Numbers): PrintKey {
  const { type, nulls, scales } = vector
  const print = printerOf(vector)
  const scaled = isScaled(type)
  return (out, row) => {
    if (nulls[row]) return false
    if (type === 'float') out.text(textOf(valueAt(vector, row), type))
    else print(out, row)
    if (scaled && scales[row] > 0) {
      while (out.bytes[out.length - 1] === ZERO) out.length--
      if (out.bytes[out.length - 1] === POINT) out.length--
    }
    return true
  }
}

function valuePrinter({ type, values }: Values): PrintKey {
  return (out, row) => {
    const value = values[row]
    if (value === null || value === undefined || (value === '' && type === 'untyped')) return false
    if (value instanceof Uint8Array) {
      out.reserve(value.length)
      out.copy(value, viewOf(value), 0, value.length)
    } else printWholeText(out, typeof value === 'string' ? value : textOf(value, type))
    return true
  }
}

function textOf(value: unknown, type: Type): string {
  if (isScaled(type)) {
    const text = formatDecimal(value as Decimal)
    return (value as Decimal).scale > 0 ? text.replace(/\.?0*$/, '') : text
  }
  if (typeof value === 'number') {
    const exact = decimalOfFloat(value)
    return exact ? textOf(exact, 'decimal') : String(value)
  }
  const actual = typeOfJs(value)
  return actual === 'json' ? formatJson(withSortedFields(value)) : formatValue(scalarOfJs(value), actual)
}

function withSortedFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedFields)
  if (!isRow(value) || 'toJSON' in value) return value
  const names = Object.keys(value).sort()
  return new Map(names.map((name) => [name, withSortedFields(value[name])]))
}
