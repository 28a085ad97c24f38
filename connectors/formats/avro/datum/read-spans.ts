import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { Problem } from '../../../../lib/data/problem.js'
import { allocate } from '../../../../lib/data/scratch.js'
import { appendQuoted } from '../../../../lib/data/text-cells.js'
import type { Spans } from '../../../../lib/data/vector.js'
import { hasQuote } from '../../csv/mended.js'
import { type Cursor, joinInScratch } from './binary.js'
import type { CellReader, Filling, ReadCell } from './cell-reader.js'

/** Cells that had to be spelled anew. They go after the records. */
const respelled = new ByteWriter(256)

function setBounds({ bounds }: Spans, row: number, start: number, end: number): void {
  bounds[2 * row] = start - 1
  bounds[2 * row + 1] = end
}

/** Whether some bytes are ASCII with no quote, four at a time. It looks at up to three bytes past their end. */
export function isPlain(view: DataView, start: number, end: number): boolean {
  let marks = 0
  for (let at = start; at < end; at += 4) {
    const word = view.getInt32(at, true)
    const inside = end - at < 4 ? (1 << (8 * (end - at))) - 1 : -1
    marks |= (word | ((word ^ 0x22222222) - 0x01010101)) & inside
  }
  return (marks & 0x80808080) === 0
}

/** Strings stay where they are, as cells of CSV. There, one with a quote in it must be quoted itself. */
const readText: ReadCell<Spans> = (cursor, spans, row, { column }) => {
  const start = cursor.sized()
  const { bytes, at: end } = cursor
  setBounds(spans, row, start, end)
  if (end + 4 <= bytes.length && isPlain(cursor.view, start, end)) return
  cursor.checkText(start, column)
  if (!hasQuote(bytes, start, end)) return
  const first = bytes.length + respelled.length
  appendQuoted(respelled, bytes, start, end)
  setBounds(spans, row, first, bytes.length + respelled.length)
}

/** JSON stays text too, which keeps every digit of its numbers. A cell has no line ends, and no space around it. */
const readJson: ReadCell<Spans> = (cursor, spans, row, { inner, column }) => {
  const start = cursor.sized()
  cursor.checkText(start, column)
  const text = cursor.buffer.toString('utf8', start, cursor.at)
  const value = inner.leaf?.toScalar(text)
  if (value instanceof Problem) cursor.fail(value, column)
  const first = cursor.bytes.length + respelled.length
  respelled.text(text.trim().replace(/[\r\n]/g, ' '))
  setBounds(spans, row, first, cursor.bytes.length + respelled.length)
}

const noBytes = new Uint8Array(0)

const undecoded = (type: 'text' | 'json', read: ReadCell<Spans>): CellReader => ({
  create: ({ nullBranch }, size) => ({
    kind: 'spans',
    type,
    syntax: type === 'json' ? 'json' : 'csv',
    bytes: noBytes,
    bounds: allocate(Int32Array, 2 * size),
    stride: 2,
    offset: 0,
    delimiter: -1,
    nulls: nullBranch < 0 || type === 'json' ? undefined : allocate(Uint8Array, size).fill(0),
    notation: undefined,
  }),
  read,
  readNull(cursor, spans: Spans, row) {
    const first = cursor.bytes.length + respelled.length
    if (spans.nulls) spans.nulls[row] = 1
    else respelled.text('null')
    setBounds(spans, row, first, cursor.bytes.length + respelled.length)
  },
})

/** Runs `fill`, then gives the undecoded vectors their bytes. */
export function filling(cursor: Cursor, vectors: Filling[], fill: () => void): void {
  respelled.length = 0
  fill()
  const tail = respelled.bytes.subarray(0, respelled.length)
  const bytes = tail.length > 0 ? joinInScratch([cursor.bytes, tail]) : cursor.bytes
  for (const vector of vectors) if (vector.kind === 'spans') vector.bytes = bytes
}

export const textReader = undecoded('text', readText)
export const jsonReader = undecoded('json', readJson)
