// Records as the Java peer gives and takes them, to and from the codec's byte ranges.

import { buildBatches } from '../../dist/connectors/kafka/codec/build-batches.js'
import { indexRecords } from '../../dist/connectors/kafka/codec/index-records.js'
import { recordCountOf, stamp } from '../../dist/connectors/kafka/codec/layout.js'
import { ByteWriter, joinBytes, viewOf } from '../../dist/lib/data/byte-writer.js'
import { readHeaders, writeHeaders } from '../../dist/lib/data/headers.js'

function rangesOf(items, write) {
  const out = new ByteWriter()
  const bounds = new Int32Array(2 * items.length).fill(-1)
  items.forEach((item, row) => {
    if (item === null || item === undefined) return
    bounds[2 * row] = out.length
    write(out, item)
    bounds[2 * row + 1] = out.length
  })
  return { bytes: new Uint8Array(out.take().buffer), bounds }
}

export function build(records, { compression = 'none', maxBatchBytes = 1_000_000, encoding = 'utf8' } = {}) {
  const column = (name) => records.map((record) => record[name])
  const writeText = (out, text) => {
    out.reserve(Buffer.byteLength(text, encoding))
    out.length += out.bytes.write(text, out.length, encoding)
  }
  const encoded = ([name, value]) => [name, value === null ? null : Buffer.from(value, encoding)]
  const outgoing = {
    count: records.length,
    partitions: Int32Array.from(records, ({ partition = 0 }) => partition),
    timestamps: Float64Array.from(records, ({ timestamp = Date.now() }) => timestamp),
    keys: rangesOf(column('key'), writeText),
    values: rangesOf(column('value'), writeText),
    headers: rangesOf(column('headers'), (out, headers) => writeHeaders(out, headers.map(encoded))),
  }
  return buildBatches(outgoing, { compression, maxBatchBytes })
}

/** Built batches as a fetch would bring them, with offsets that count from 0. */
export function fetchedFrom(batches) {
  const bytes = joinBytes(batches.map((batch) => batch.bytes))
  let [end, next] = [0, 0]
  const parts = batches.map(({ partition, bytes: { length } }) => {
    const [start, first] = [end, next]
    const batch = bytes.subarray(start, start + length)
    viewOf(batch).setBigInt64(0, BigInt(first))
    stamp(batch, { producerId: 1n, epoch: 0, sequence: 0, transactional: false })
    end += length
    next += recordCountOf(batch)
    return { topic: 't', partition, start, end, first, next, aborted: [] }
  })
  return { bytes, parts }
}

export function recordsOf({ bytes, parts }, encoding = 'utf8') {
  const index = indexRecords(bytes, parts)
  const text = (field) => field && Buffer.from(field).toString(encoding)
  const field = ({ bounds }, row) =>
    bounds[2 * row] < 0 ? null : index.bytes.subarray(bounds[2 * row], bounds[2 * row + 1])
  return Array.from(index.offsets, (offset, row) => ({
    partition: parts[index.parts[row]].partition,
    offset,
    timestamp: index.timestamps[row],
    key: text(field(index.keys, row)),
    value: text(field(index.values, row)),
    headers: readHeaders(index.bytes, index.headers.bounds[2 * row], index.headers.bounds[2 * row + 1]).map(
      ([name, value]) => [name, text(value)],
    ),
  }))
}

/** Records whose values are their numbers, dealt out over some partitions. */
export const numbered = (count, { from = 0, partitions = 1 } = {}) =>
  Array.from({ length: count }, (_, i) => ({ partition: (from + i) % partitions, value: String(from + i) }))

/** In order of partition, and otherwise as they were. */
export const byPartition = (records) => records.toSorted((a, b) => a.partition - b.partition)

export const valuesOf = (records) => byPartition(records).map(({ value }) => value)
