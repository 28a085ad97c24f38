import type { BadRecord, Chunk, DecodedChunk } from '../../../lib/component/format.js'
import { noColumns } from '../../../lib/data/batch.js'
import { allRows } from '../../../lib/data/rows.js'
import { allocate } from '../../../lib/data/scratch.js'
import { badRecord, untypedColumns } from '../csv/decode.js'
import { mended, withMended } from '../csv/mended.js'
import { afterLineEnd, LF } from '../csv/syntax.js'
import { type FixedLayout, LineIndexer } from './line-indexer.js'
import { isBlank } from './spaces.js'

function indexChunk({ bytes, layout, last }: Chunk<FixedLayout>) {
  const indexer = new LineIndexer(bytes, layout)
  const mostRows = Math.floor(bytes.length / (Math.min(layout.shortest, layout.lastStart) + 1)) + 1
  const records = allocate(Int32Array, 2 * mostRows)
  const lines = allocate(Int32Array, mostRows)
  const bad: BadRecord[] = []
  let [at, line, blank] = [0, 0, 0]
  mended.length = 0
  for (; at < bytes.length; line++) {
    const end = indexer.endOfLine(at)
    const next = afterLineEnd(bytes, end, last)
    if (next === undefined) break
    records[2 * indexer.rows] = at
    records[2 * indexer.rows + 1] = end
    lines[indexer.rows] = line
    // A whole line of spaces is a row of blanks, which is how one is written.
    if (end - at !== layout.width && isBlank(bytes, at, end)) blank++
    else {
      const problem = indexer.add(at, end)
      if (problem) bad.push(badRecord(bytes.subarray(at, end), line, problem))
    }
    at = next
  }
  return { indexer, records, lines, bad, blank, at, line }
}

export function decode(chunk: Chunk<FixedLayout>): DecodedChunk {
  const { indexer, records, lines, bad, blank, at, line } = indexChunk(chunk)
  const { layout, source } = chunk
  const size = indexer.rows
  const bounds = indexer.finish()
  const bytes = withMended(chunk.bytes)
  const stride = 2 * layout.names.length
  const columns = untypedColumns(layout, { bytes, bounds, stride, delimiter: LF }, 2)
  const asRead = { kind: 'bytes', bytes, bounds: records.subarray(0, 2 * size) } as const
  const origin = { source, firstLine: 0, lines: lines.subarray(0, size), records: asRead }
  const batch = { size, rows: allRows(size), columns, hidden: noColumns, origin }
  return { batch, bad, blank, consumed: at, lines: line }
}
