import { isUtf8 } from 'node:buffer'
import type { BadRecord, Chunk, DecodedChunk } from '../../../lib/component/format.js'
import { noColumns } from '../../../lib/data/batch.js'
import { viewOf } from '../../../lib/data/byte-writer.js'
import { Cell } from '../../../lib/data/cell.js'
import { bufferOf } from '../../../lib/data/convert.js'
import type { Problem } from '../../../lib/data/problem.js'
import { allRows } from '../../../lib/data/rows.js'
import { allocate, borrow } from '../../../lib/data/scratch.js'
import type { Spans } from '../../../lib/data/vector.js'
import { addRow, type FieldIndex, indexRegular, startIndex } from './field-index.js'
import { indexLoose } from './index-loose.js'
import { hasQuote, mended, mendInQuotes, withMended } from './mended.js'
import { notUtf8, quoteProblems, wrongWidth } from './problems.js'
import { recordReader } from './reader.js'
import { type CsvRecord, isEmpty } from './record.js'
import { type CsvLayout, SPACE } from './syntax.js'

export function badRecord(bytes: Uint8Array, line: number, problem: Problem): BadRecord {
  if (isUtf8(bytes)) return { line, problem, record: bufferOf(bytes).toString() }
  return { line, problem: notUtf8, record: bufferOf(bytes).toString('base64') }
}

/** Adds a record that the indexer would not take, written again as strict RFC 4180. */
function mend(record: CsvRecord, chunk: Chunk<CsvLayout>, index: FieldIndex): void {
  const { layout } = chunk
  const { bytes } = record
  const view = viewOf(bytes)
  let count = index.rows * (layout.names.length + 1)
  mended.reserve(2 * (record.fields[record.fields.length - 1].end - record.fields[0].start) + 3 * record.fields.length)
  index.bounds[count++] = chunk.bytes.length + mended.length - 1
  for (let column = 0; column < layout.names.length; column++) {
    const { end, quoted } = record.fields[column]
    let { start } = record.fields[column]
    if (layout.padded && column > 0 && bytes[start] === SPACE) start++
    if (!quoted && hasQuote(bytes, start, end)) mendInQuotes(bytes, start, end)
    else mended.copy(bytes, view, start, end)
    index.bounds[count++] = chunk.bytes.length + mended.length
    mended.byte(layout.delimiter)
  }
  addRow(index, record.start, record.end)
}

function indexChunk(chunk: Chunk<CsvLayout>) {
  const { bytes, layout, last } = chunk
  const width = layout.names.length
  const index = startIndex(bytes, layout.delimiter)
  const bad: BadRecord[] = []
  const readRecord = recordReader(layout)
  const isLoose = layout.padded || layout.mostFields > width
  let blank = 0
  mended.length = 0
  for (;;) {
    if (!layout.dialect && !layout.padded) indexRegular(bytes, layout.delimiter, width, index)
    if (!layout.dialect && isLoose) indexLoose(bytes, layout, index)
    const record = index.at < bytes.length && readRecord(bytes, index.at, last)
    if (!record) return { index, bad, blank }

    const { fields, fault } = record
    const filled = fields.findLastIndex((field) => !isEmpty(record.bytes, field)) + 1
    // Where other records have no spare delimiter, one more means that a field has split in two.
    const fits = fields.length >= width && fields.length <= layout.mostFields && filled <= width
    const problem = fault ? quoteProblems[fault] : fits ? undefined : wrongWidth(fields.length, width)
    // Spaces can be a value only in a record of the right width, which is how the indexer sees it too.
    const holdsSpaces = !layout.padded && fields.length === width && fields.some(({ start, end }) => end > start)
    if (filled === 0 && !fault && !holdsSpaces) blank++
    else if (problem) bad.push(badRecord(bytes.subarray(record.start, record.end), index.line, problem))
    else mend(record, chunk, index)
    index.at = record.next
    index.line += record.lines
  }
}

/** A quoted marker is text, which is how a file can still say `"NA"`. */
function markNulls(spans: Spans, size: number, markers: readonly Uint8Array[]): Uint8Array {
  const nulls = allocate(Uint8Array, size).fill(0)
  const cell = new Cell(spans)
  for (const marker of markers) {
    for (let row = 0; row < size; row++) {
      cell.seek(row)
      if (cell.end - cell.start !== marker.length || cell.quoted) continue
      let same = 0
      while (same < marker.length && cell.bytes[cell.start + same] === marker[same]) same++
      if (same === marker.length) nulls[row] = 1
    }
  }
  return nulls
}

/** The columns of an index that has `step` bounds for each. */
export function untypedColumns(
  { names, nullValues }: Pick<CsvLayout, 'names' | 'nullValues'>,
  { bytes, bounds, stride, delimiter }: Pick<Spans, 'bytes' | 'bounds' | 'stride' | 'delimiter'>,
  step: number,
): Map<string, Spans> {
  const markers = nullValues.map((marker) => Buffer.from(marker))
  return new Map(
    names.map((name, column) => {
      const spans: Spans = {
        kind: 'spans',
        type: 'untyped',
        syntax: 'csv',
        bytes,
        bounds,
        stride,
        offset: step * column,
        delimiter,
        nulls: undefined,
        notation: undefined,
      }
      if (markers.length > 0) spans.nulls = markNulls(spans, bounds.length / stride, markers)
      return [name, spans]
    }),
  )
}

export function decode(chunk: Chunk<CsvLayout>): DecodedChunk {
  const { names, delimiter } = chunk.layout
  const { index, bad, blank } = indexChunk(chunk)
  const size = index.rows
  const stride = names.length + 1
  const bytes = withMended(chunk.bytes)
  const bounds = borrow(index.bounds, size * stride)
  const records = borrow(index.records, 2 * size)
  const lines = borrow(index.lines, size)

  let rows = allRows(size)
  if (!isUtf8(bytes.subarray(0, index.at))) {
    rows = rows.filter((row) => {
      const record = bytes.subarray(records[2 * row], records[2 * row + 1])
      return isUtf8(record) || !bad.push(badRecord(record, lines[row], notUtf8))
    })
  }

  const columns = untypedColumns(chunk.layout, { bytes, bounds, stride, delimiter }, 1)
  const origin = {
    source: chunk.source,
    firstLine: 0,
    lines,
    records: { kind: 'bytes', bytes, bounds: records },
  } as const
  return {
    batch: { size, rows, columns, hidden: noColumns, origin },
    bad,
    blank,
    consumed: index.at,
    lines: index.line,
  }
}
