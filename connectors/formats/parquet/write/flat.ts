// From a vector to the strip of a column that is not nested.

import type { Stored } from '../../../../lib/component/schema.js'
import { readStored } from '../../../../lib/component/stored.js'
import type { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { Cell } from '../../../../lib/data/cell.js'
import { floatPowers } from '../../../../lib/data/decimal.js'
import type { Fail } from '../../../../lib/data/problem.js'
import { read } from '../../../../lib/data/read.js'
import { type Numbers, type Rows, type Spans, type Vector, valueAt } from '../../../../lib/data/vector.js'
import type { Leaf } from '../leaf.js'
import type { Strip } from './strip.js'

const QUOTE = 0x22

function copyCell(cell: Cell, start: number, end: number, values: ByteWriter): void {
  values.reserve(4 + end - start)
  values.view.setUint32(values.length, end - start, true)
  values.length += 4
  values.copy(cell.bytes, cell.view, start, end)
}

function copyUnescaped({ bytes, start, end }: Cell, values: ByteWriter): void {
  values.reserve(4 + end - start)
  const lengthAt = values.length
  values.length += 4
  for (let at = start; at < end; at++) {
    values.byte(bytes[at])
    if (bytes[at] === QUOTE && bytes[at + 1] === QUOTE) at++
  }
  values.view.setUint32(lengthAt, values.length - lengthAt - 4, true)
}

function addTexts(spans: Spans, rows: Rows, { definitions, values }: Strip): void {
  const cell = new Cell(spans)
  const blankIsNull = spans.type === 'untyped'
  for (let i = 0; i < rows.length; i++) {
    const isNull = !cell.seek(rows[i]) || (blankIsNull && cell.start >= cell.end)
    definitions.byte(isNull ? 0 : 1)
    if (isNull) continue
    if (cell.quoted) copyUnescaped(cell, values)
    else copyCell(cell, cell.start, cell.end, values)
  }
}

/** JSON goes as it came, so that its numbers keep every digit. */
function addJson(spans: Spans, rows: Rows, { definitions, values }: Strip): void {
  const cell = new Cell(spans)
  for (let i = 0; i < rows.length; i++) {
    const isDefined = cell.seek(rows[i])
    const quotes = Number(cell.quoted)
    definitions.byte(Number(isDefined))
    if (isDefined) copyCell(cell, cell.start - quotes, cell.end + quotes, values)
  }
}

function putBigEndian(bytes: Uint8Array, start: number, width: number, value: number): void {
  let rest = value
  for (let at = start + width - 1; at >= start; at--) {
    const higher = Math.floor(rest / 256)
    bytes[at] = rest - 256 * higher
    rest = higher
  }
}

/** Stops at a value that is not plain, and gives its place in `rows`. */
function addIntegers(vector: Numbers, rows: Rows, from: number, { leaf, definitions, values: out }: Strip): number {
  const { min, max, factor } = leaf.plain as NonNullable<Leaf['plain']>
  const { values, nulls, scales } = vector
  const { view, bytes } = out
  const { width } = leaf
  const scale = leaf.decimal?.scale ?? -1
  const isBigEndian = leaf.physical === 'FIXED_LEN_BYTE_ARRAY'
  const levels = definitions.bytes
  let at = out.length | 0
  let i = from | 0
  for (; i < rows.length; i++) {
    const row = rows[i]
    levels[i] = nulls[row] ^ 1
    if (nulls[row] !== 0) continue
    let value = values[row]
    if (scale >= 0 && scales[row] !== scale) {
      if (scales[row] > scale) break
      value *= floatPowers[scale - scales[row]]
    } else if (factor > 1) {
      if (value % factor !== 0) break
      value /= factor
    }
    if (!(value >= min && value <= max)) break
    if (isBigEndian) putBigEndian(bytes, at, width, value)
    else {
      // The upper half of a 32-bit value is written over by the next.
      view.setInt32(at, value, true)
      view.setInt32((at + 4) | 0, Math.floor(value * 2 ** -32), true)
    }
    at = (at + width) | 0
  }
  out.length = at
  definitions.length = i
  return i
}

function addDoubles({ values, nulls }: Numbers, rows: Rows, { definitions, values: out }: Strip): void {
  for (let i = 0; i < rows.length; i++) {
    definitions.byte(1 - nulls[rows[i]])
    out.view.setFloat64(out.length, values[rows[i]], true)
    out.length += 8 - 8 * nulls[rows[i]]
  }
}

/** Fills an empty strip. `stored` is left out for values that come from a field of this very type. */
export function addFlat(
  strip: Strip,
  vector: Vector,
  stored: Stored | undefined,
  rows: Rows,
  size: number,
  fail: Fail,
) {
  const { leaf } = strip
  strip.definitions.reserve(rows.length)
  strip.values.reserve(rows.length * leaf.width)
  if (vector.kind === 'spans' && leaf.isText && (vector.syntax === 'json') === (leaf.type === 'json')) {
    return leaf.type === 'json' ? addJson(vector, rows, strip) : addTexts(vector, rows, strip)
  }
  const typed = stored ? readStored(vector, stored, rows, size, fail) : read(vector, leaf.type, rows, size, fail)
  if (leaf.physical === 'DOUBLE') return addDoubles(typed as Numbers, rows, strip)
  for (let i = 0; i < rows.length; i++) {
    if (leaf.plain) i = addIntegers(typed as Numbers, rows, i, strip)
    if (i === rows.length) break
    const scalar = valueAt(typed, rows[i])
    const problem = scalar === null ? undefined : strip.addScalar(scalar)
    if (problem) fail(rows[i], problem)
    strip.definitions.byte(scalar === null ? 0 : 1)
  }
}
