import { ByteWriter } from '../../lib/data/byte-writer.js'
import type { Fail } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { allocate } from '../../lib/data/scratch.js'
import type { Type } from '../../lib/data/types.js'
import { type Rows, type Spans, type Vector, valuesOf } from '../../lib/data/vector.js'
import { COMMA } from './stored-cells.js'

export const PAGE_BITS = 12
export const PAGE_ROWS = 1 << PAGE_BITS

/** Stored rows are numbered from 1. Number 0 is null in every column, and is what a miss gets. */
export const NO_ROW = 0

/** The line of a row from a topic, which has none. */
export const NO_LINE = 0

/** What follows a null cell, where any other has a comma. */
export const AFTER_NULL = 0

export interface Page {
  bytes: Uint8Array
  view: DataView
  /** Where each cell starts, row after row. */
  starts: Int32Array
  lines: Int32Array
}

/** The rows of a reference, as plain data. Pages keep memory close to the size of the cells, with nothing to regrow. */
export interface StoredRows {
  types: readonly Type[]
  pages: Page[]
  /** The next row's number. */
  count: number
  /** The first row from each input. */
  sources: { row: number; name: string }[]
  /** By column and then by row: values that only the main thread can have. */
  kept: Map<number, Map<number, unknown>>
}

/** Some neighbouring columns. */
export interface Slice {
  from: number
  count: number
}

export const sourceOf = ({ sources }: StoredRows, row: number): string =>
  sources.findLast((each) => each.row <= row)?.name ?? ''

export const storedLineOf = ({ pages }: StoredRows, row: number): number =>
  pages[row >> PAGE_BITS].lines[row % PAGE_ROWS]

export function placeOf(stored: StoredRows, row: number): string {
  const line = storedLineOf(stored, row)
  return line === NO_LINE ? sourceOf(stored, row) : `${sourceOf(stored, row)}:${line}`
}

const writer = new ByteWriter()

const neverFails: Fail = (_row, problem) => {
  throw new Error(`a stored value cannot be read back: ${problem.message}`)
}

/**
 * Vectors in which each of `rows` has the cells of the stored row `picked[row]`. The cells stay undecoded, but are
 * copied side by side: readers of spans cache by their bytes, and would keep a decoded reference on every thread.
 */
export function gather(stored: StoredRows, slice: Slice, picked: Int32Array, rows: Rows, size: number): Vector[] {
  const stride = slice.count + 1
  const bounds = allocate(Int32Array, size * stride)
  copyCells(stored, slice, picked, rows, bounds)
  const bytes = allocate(Uint8Array, writer.length)
  bytes.set(writer.bytes.subarray(0, writer.length))

  return stored.types.slice(slice.from, slice.from + slice.count).map((type, offset) => {
    const isJson = type === 'json'
    const spans: Spans = {
      kind: 'spans',
      type: isJson || type === 'untyped' ? type : 'text',
      syntax: isJson ? 'json' : 'csv',
      bytes,
      bounds,
      stride,
      offset,
      delimiter: COMMA,
      nulls: undefined,
      notation: undefined,
    }
    if (!isJson) spans.nulls = nullsOf(spans, rows, size)
    const kept = stored.kept.get(slice.from + offset)
    if (kept) return withKept(spans, kept, picked, rows, size)
    return spans.type === type ? spans : read(spans, type, rows, size, neverFails)
  })
}

function copyCells(stored: StoredRows, { from, count }: Slice, picked: Int32Array, rows: Rows, bounds: Int32Array) {
  const { pages } = stored
  const width = stored.types.length
  writer.length = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const { bytes, view, starts } = pages[picked[row] >> PAGE_BITS]
    const first = (picked[row] & (PAGE_ROWS - 1)) * width + from
    const shift = writer.length - starts[first] - 1
    for (let cell = 0; cell <= count; cell++) bounds[row * (count + 1) + cell] = starts[first + cell] + shift
    writer.reserve(starts[first + count] - starts[first])
    writer.copy(bytes, view, starts[first], starts[first + count])
  }
}

function nullsOf({ bytes, bounds, stride, offset }: Spans, rows: Rows, size: number): Uint8Array | undefined {
  const nulls = allocate(Uint8Array, size)
  let any = 0
  for (let i = 0; i < rows.length; i++) {
    const isNull = +(bytes[bounds[rows[i] * stride + offset + 1]] === AFTER_NULL)
    nulls[rows[i]] = isNull
    any |= isNull
  }
  return any ? nulls : undefined
}

function withKept(spans: Spans, kept: Map<number, unknown>, picked: Int32Array, rows: Rows, size: number): Vector {
  const values = valuesOf('json', new Array(size))
  const picks = new Uint16Array(size)
  for (const row of rows) {
    values.values[row] = kept.get(picked[row])
    picks[row] = +kept.has(picked[row])
  }
  return { kind: 'choice', type: 'json', picks, options: [spans, values] }
}
