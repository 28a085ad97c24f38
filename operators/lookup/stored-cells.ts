// A stored cell is text in the syntax of CSV, or of JSON in a json column, so that it can be handed on as a span.

import type { ByteWriter } from '../../lib/data/byte-writer.js'
import { Cell } from '../../lib/data/cell.js'
import { formatValue } from '../../lib/data/convert.js'
import { printerOf } from '../../lib/data/print.js'
import { jsReader } from '../../lib/data/read.js'
import { type Spans, type Values, type Vector, valueAt } from '../../lib/data/vector.js'

export const COMMA = 0x2c
const QUOTE = 0x22
const BACKSLASH = 0x5c
const CR = 0x0d
const DEEPEST_JSON = 100

/** Appends a row's cell. Gives false, and appends nothing, if it is null. */
export type StoreCell = (out: ByteWriter, row: number) => boolean

/** `vector` is of its column's type. A cell is quoted only if it must be, however it came. */
export function csvStorer(vector: Vector): StoreCell {
  if (vector.kind === 'spans') return spanStorer(vector)
  if (vector.kind === 'numbers') {
    const print = printerOf(vector)
    return (out, row) => {
      if (!vector.nulls[row]) print(out, row)
      return !vector.nulls[row]
    }
  }
  return (out, row) => {
    const value = valueAt(vector as Values, row)
    if (value !== null) out.text(csvOf(formatValue(value, vector.type)))
    return value !== null
  }
}

const csvOf = (text: string) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)

function spanStorer(spans: Spans): StoreCell {
  const cell = new Cell(spans)
  const { bytes, view } = cell
  return (out, row) => {
    if (!cell.seek(row)) return false
    const { start, end } = cell
    let at = start
    while (at < end && bytes[at] > CR && bytes[at] !== COMMA && bytes[at] !== QUOTE && bytes[at] !== BACKSLASH) at++
    if (at < end) out.text(csvOf(cell.text()))
    else if (start < end) {
      out.reserve(end - start)
      out.copy(bytes, view, start, end)
    }
    return true
  }
}

/** `keep` gets the values that JSON would change, such as a Date, and they are stored as null. */
export function jsonStorer(vector: Vector, keep: (row: number, value: unknown) => void): StoreCell {
  if (vector.kind === 'spans' && vector.syntax === 'json') {
    const cell = new Cell(vector)
    return (out, row) => {
      if (!cell.seek(row)) return false
      const quotes = cell.quoted ? 1 : 0
      out.reserve(cell.end - cell.start + 2)
      out.copy(cell.bytes, cell.view, cell.start - quotes, cell.end + quotes)
      return true
    }
  }
  if (vector.kind === 'choice') {
    const storers = vector.options.map((option) => jsonStorer(option, keep))
    return (out, row) => storers[vector.picks[row]](out, row)
  }
  const valueAt = jsReader(vector)
  return (out, row) => {
    const value = valueAt(row) ?? null
    if (value === null) return false
    const isPlain = survivesJson(value, 0)
    if (isPlain) out.text(JSON.stringify(value))
    else keep(row, value)
    return isPlain
  }
}

function survivesJson(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER
  if (typeof value !== 'object' || value === null) return value === null || /^(string|boolean)$/.test(typeof value)
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype
  return isPlain && depth < DEEPEST_JSON && Object.values(value).every((item) => survivesJson(item, depth + 1))
}
