import { joinBytes, viewOf } from '../../../lib/data/byte-writer.js'
import { withScratch } from '../../../lib/data/scratch.js'
import { buildBatches } from './build-batches.js'
import { indexRecords } from './index-records.js'
import { AT, ATTRIBUTE } from './layout.js'
import { type BuiltBatch, COMPRESSIONS } from './types.js'

/** Rebuilds unstamped batches of one partition, each of which fits before compression, into as few as fit. */
export function mergeBatches(batches: readonly BuiltBatch[], maxBatchBytes: number): BuiltBatch[] {
  const [{ partition, bytes: first }] = batches
  const compression = COMPRESSIONS[viewOf(first).getInt16(AT.attributes) & ATTRIBUTE.compression]
  const bytes = joinBytes(batches.map((batch) => batch.bytes))
  const all = { topic: '', partition, start: 0, end: bytes.length, first: 0, next: Infinity, aborted: [] }
  return withScratch(() => {
    const index = indexRecords(bytes, [all], { unstamped: true })
    return buildBatches({ ...index, partitions: index.parts.fill(partition) }, { compression, maxBatchBytes }).batches
  })
}
