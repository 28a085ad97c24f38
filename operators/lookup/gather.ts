import { ByteWriter } from '../../lib/data/byte-writer.js'
import type { Fail } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { allocate } from '../../lib/data/scratch.js'
import { type Rows, type Spans, type Vector, valuesOf } from '../../lib/data/vector.js'
import { COMMA } from './stored-cells.js'
import { AFTER_NULL, type Cells, PAGE_BITS, PAGE_ROWS, type Slice, type StoredRows } from './stored-rows.js'

const BLOCK_ROWS = 256
const fetched = new Int32Array(BLOCK_ROWS)
const writer = new ByteWriter()

const neverFails: Fail = (_row, problem) => {
  throw new Error(`a stored value cannot be read back: ${problem.message}`)
}

/** Vectors in which each of `rows` has the cells of the stored row `picked[row]`. Text and JSON stay undecoded. */
export function gather(stored: StoredRows, slice: Slice, picked: Int32Array, rows: Rows, size: number): Vector[] {
  const stride = strideOf(slice)
  const bounds = allocate(Int32Array, size * stride)
  const { whole } = stored
  const bytes = whole
    ? pointAtCells(whole, stored.types.length, slice, picked, rows, bounds)
    : copyCells(stored, slice, picked, rows, bounds)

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

/** With one bound to spare, no writer takes the cells for whole records that follow each other in their bytes. */
const strideOf = ({ count }: Slice) => count + 2

function pointAtCells(cells: Cells, width: number, slice: Slice, picked: Int32Array, rows: Rows, bounds: Int32Array) {
  const { bytes, starts } = cells
  const stride = strideOf(slice)
  for (let cell = 0; cell <= slice.count; cell++) {
    const column = slice.from + cell
    for (let i = 0; i < rows.length; i++) bounds[rows[i] * stride + cell] = starts[picked[rows[i]] * width + column] - 1
  }
  return bytes
}

/** Readers of spans keep the text that they decode by its bytes, which must therefore be neither large nor changing. */
function copyCells(stored: StoredRows, slice: Slice, picked: Int32Array, rows: Rows, bounds: Int32Array) {
  const { pages } = stored
  const { from, count } = slice
  const [width, stride] = [stored.types.length, strideOf(slice)]
  writer.length = 0
  for (let i = 0; i < rows.length; i++) {
    if (i % BLOCK_ROWS === 0) fetchBlock(stored, from, picked, rows, i)
    const row = rows[i]
    const page = pages[picked[row] >> PAGE_BITS]
    const { starts } = page
    const first = (picked[row] & (PAGE_ROWS - 1)) * width + from
    const shift = writer.length - starts[first] - 1
    for (let cell = 0; cell <= count; cell++) bounds[row * stride + cell] = starts[first + cell] + shift
    writer.reserve(starts[first + count] - starts[first])
    writer.copy(page.bytes, page.view, starts[first], starts[first + count])
  }
  const bytes = allocate(Uint8Array, writer.length)
  bytes.set(writer.bytes.subarray(0, writer.length))
  return bytes
}

/** Reads ahead as `KeyTable` does, so that the processor waits for many rows at once. */
function fetchBlock({ pages, types }: StoredRows, column: number, picked: Int32Array, rows: Rows, from: number): void {
  const count = Math.min(BLOCK_ROWS, rows.length - from)
  for (let i = 0; i < count; i++) {
    const row = picked[rows[from + i]]
    fetched[i] = pages[row >> PAGE_BITS].starts[(row & (PAGE_ROWS - 1)) * types.length + column]
  }
  for (let i = 0; i < count; i++) fetched[i] = pages[picked[rows[from + i]] >> PAGE_BITS].bytes[fetched[i]]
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
