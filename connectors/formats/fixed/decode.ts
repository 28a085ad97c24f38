import type { BadRecord, Chunk, DecodedChunk } from '../../../lib/component/format.js'
import { noColumns } from '../../../lib/data/batch.js'
import { allRows } from '../../../lib/data/rows.js'
import { allocate } from '../../../lib/data/scratch.js'
import { badRecord, untypedColumns } from '../csv/decode.js'
import { afterLineEnd, LF } from '../csv/syntax.js'
import { type FixedLayout, isBlank, LineIndexer } from './line-indexer.js'

export function decode({ bytes: chunk, layout, last, source }: Chunk<FixedLayout>): DecodedChunk {
  const indexer = new LineIndexer(chunk, layout)
  const records = allocate(Int32Array, chunk.length + 2)
  const lines = allocate(Int32Array, (chunk.length >> 1) + 1)
  const bad: BadRecord[] = []
  let [at, line, blank] = [0, 0, 0]
  for (; at < chunk.length; line++) {
    const end = indexer.endOfLine(at)
    const next = afterLineEnd(chunk, end, last)
    if (next === undefined) break
    records[2 * indexer.rows] = at
    records[2 * indexer.rows + 1] = end
    lines[indexer.rows] = line
    // A whole line of spaces is a row of blanks, which is how one is written.
    if (end - at !== layout.width && isBlank(chunk, at, end)) blank++
    else {
      const problem = indexer.add(at, end)
      if (problem) bad.push(badRecord(chunk.subarray(at, end), line, problem))
    }
    at = next
  }

  const { rows: size } = indexer
  const bytes = indexer.allBytes()
  const stride = 2 * layout.names.length
  const cells = { bytes, bounds: indexer.bounds.subarray(0, size * stride), stride, delimiter: LF }
  const columns = untypedColumns(layout, cells, 2)
  const asRead = { kind: 'bytes', bytes, bounds: records.subarray(0, 2 * size) } as const
  const origin = { source, firstLine: 0, lines: lines.subarray(0, size), records: asRead }
  return {
    batch: { size, rows: allRows(size), columns, hidden: noColumns, origin },
    bad,
    blank,
    consumed: at,
    lines: line,
  }
}
