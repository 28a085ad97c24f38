import type { Stored } from '../../../../lib/component/schema.js'
import { rowsThatFit } from '../../../../lib/component/stored.js'
import { type ByteWriter, viewOf } from '../../../../lib/data/byte-writer.js'
import { Cell } from '../../../../lib/data/cell.js'
import { formatValue } from '../../../../lib/data/convert.js'
import { floatPowers } from '../../../../lib/data/decimal.js'
import type { Fail } from '../../../../lib/data/problem.js'
import { read } from '../../../../lib/data/read.js'
import { rowsMarked } from '../../../../lib/data/rows.js'
import { isNumeric } from '../../../../lib/data/types.js'
import { type Numbers, type Rows, type Spans, type Vector, valueAt, wholeAt } from '../../../../lib/data/vector.js'
import { writeStored } from '../schema/avsc.js'
import type { Field } from '../schema/schema.js'
import { allowsNull, orMisfit } from '../schema/shape.js'
import type { AsRead } from './as-read.js'
import { writeLong, writeSized } from './binary.js'
import { exactJson } from './exact-json.js'
import { fit, missing } from './fit.js'

/** Appends a row's cell, or throws a `Misfit`. */
export type WriteCell = (out: ByteWriter, row: number) => void

/** The rows to be written, and how to fail one whose cell is not of the field's type. */
export interface Target {
  field: Field
  rows: Rows
  size: number
  fail: Fail
  /** The column's values differ in kind, so its text is a string and never the source of nested data. */
  loose: boolean
  /** What the field's type was derived from. A value that it would change, such as `007` as an int, fails. */
  stored: Stored | undefined
}

/** Copies `count` neighbouring fields as they were read. */
export function copier({ records: { bytes, edges, stride }, field }: AsRead, count: number): WriteCell {
  const view = viewOf(bytes)
  return (out, row) => {
    const start = edges[row * stride + field]
    const end = edges[row * stride + field + count]
    out.reserve(end - start)
    out.copy(bytes, view, start, end)
  }
}

/** Starts a field, and tells whether a value is to follow. */
function begin(out: ByteWriter, { nullBranch }: Field, hasValue: boolean): boolean {
  if (nullBranch < 0) return orMisfit(hasValue || missing)
  out.reserve(1)
  out.byte(2 * (hasValue ? 1 - nullBranch : nullBranch))
  return hasValue
}

/** Any value, through avsc. The writers below are short cuts to the same bytes. */
function anyWriter(vector: Vector, { field: { shape }, rows, size, fail, loose }: Target): WriteCell {
  const isSource = vector.kind === 'spans' && vector.type === 'json'
  const cells = isSource ? exactJson(vector, rows) : read(vector, vector.type, rows, size, fail)
  const isText = vector.type === 'text' || vector.type === 'untyped'
  const blankIsNull = vector.type === 'untyped' && allowsNull(shape)
  const from = loose && isText ? 'json' : vector.type
  return (out, row) => {
    const value = valueAt(cells, row)
    writeStored(out, shape, fit(shape, blankIsNull && value === '' ? null : value, from))
  }
}

/** Writes a decimal whose units at the field's scale are small, and gives false for any other. */
function decimalShortCut({ values, scales }: Numbers, { inner }: Field) {
  const { scale = 0, precision } = inner.json as { scale?: number; precision: number }
  const bound = Math.min(10 ** precision, 2 ** 47)
  return (out: ByteWriter, row: number) => {
    const units = values[row] * floatPowers[scale - scales[row]]
    if (!(Math.abs(units) < bound)) return false
    let length = 1
    for (let limit = 128; units >= limit || units < -limit; limit *= 256) length++
    out.reserve(7)
    out.byte(2 * length)
    out.length += length
    for (let i = 1, rest = units; i <= length; i++, rest = Math.floor(rest / 256)) out.bytes[out.length - i] = rest
    return true
  }
}

function numbersWriter(vector: Numbers, field: Field): WriteCell {
  const { inner } = field
  const { nulls, values } = vector
  const name = inner.leaf?.name
  const writeDecimal = name === 'decimal' && inner.kind === 'bytes' ? decimalShortCut(vector, field) : undefined
  const isLong = name === 'long' || name === 'date' || name === 'timestamp-micros'
  return (out, row) => {
    if (!begin(out, field, nulls[row] === 0)) return
    if (isLong) writeLong(out, wholeAt(vector, row))
    else if (name === 'double') {
      out.reserve(8)
      out.view.setFloat64(out.length, values[row], true)
      out.length += 8
    } else if (!writeDecimal?.(out, row)) writeStored(out, inner, orMisfit(inner.leaf?.toStored(valueAt(vector, row))))
  }
}

/** Copies the content of text cells, or with `asJson` the whole source of JSON cells. */
function spansWriter(spans: Spans, field: Field, asJson: boolean): WriteCell {
  const cell = new Cell(spans)
  const blankIsNull = spans.type === 'untyped' && field.nullBranch >= 0
  return (out, row) => {
    if (!begin(out, field, cell.seek(row) && !(blankIsNull && cell.start >= cell.end))) return
    if (!asJson && cell.isEscaped()) return writeStored(out, field.inner, fit(field.inner, cell.text(), 'text'))
    const quotes = asJson && cell.quoted ? 1 : 0
    const start = cell.start - quotes
    const end = Math.max(start, cell.end + quotes)
    writeLong(out, end - start)
    out.reserve(end - start)
    out.copy(cell.bytes, cell.view, start, end)
  }
}

/** Typed values as JSON text, with every digit that they have. */
function numbersAsJson(vector: Numbers, field: Field): WriteCell {
  const isBare = (row: number) =>
    vector.type === 'float'
      ? Number.isFinite(vector.values[row])
      : vector.type !== 'date' && vector.type !== 'timestamp'
  return (out, row) => {
    if (!begin(out, field, vector.nulls[row] === 0)) return
    const text = formatValue(valueAt(vector, row), vector.type)
    writeSized(out, Buffer.from(isBare(row) ? text : `"${text}"`))
  }
}

export function cellWriterOf(vector: Vector, target: Target): WriteCell {
  const { field, size, fail, stored } = target
  if (vector.kind === 'choice') {
    const { options, picks } = vector
    const { rows } = target
    const writers = options.map((option, i) => cellWriterOf(option, { ...target, rows: rowsMarked(rows, picks, i) }))
    return (out, row) => writers[picks[row]](out, row)
  }
  const rows = stored ? rowsThatFit(vector, stored, target.rows, fail) : target.rows
  const name = field.inner.leaf?.name
  if (isNumeric(field.type)) return numbersWriter(read(vector, field.type, rows, size, fail), field)
  if (vector.kind === 'spans' && name === 'string') return spansWriter(vector, field, false)
  if (vector.kind === 'spans' && name === 'json' && vector.syntax === 'json') return spansWriter(vector, field, true)
  if (vector.kind === 'numbers' && name === 'json') return numbersAsJson(vector, field)
  return anyWriter(vector, { ...target, rows })
}
