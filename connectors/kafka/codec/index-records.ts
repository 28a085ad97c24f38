import { Fault, messageOf } from '../../../lib/component/errors.js'
import { joinBytes, viewOf } from '../../../lib/data/byte-writer.js'
import { checkHeaders } from '../../../lib/data/headers.js'
import { allocate } from '../../../lib/data/scratch.js'
import { VarintReader } from '../../../lib/data/varint.js'
import { TooLarge } from '../../compression.js'
import { codecs } from './compressions.js'
import { AT, ATTRIBUTE, checksumOf, endOfBatch, getLong, MAGIC } from './layout.js'
import { COMPRESSIONS, NULL_BOUND, type RecordIndex, type RecordSet } from './types.js'

const MOST_EXPANDED = 128 << 20
const SMALLEST_RECORD = 7
const INDEX_BYTES_PER_RECORD = 44

export interface IndexOptions {
  /** The most bytes that compressed batches may expand to, in all, their index included. */
  limit?: number
  /** For batches of our own making, which have no checksum yet. */
  unstamped?: boolean
}

/** A batch whose records count. */
interface OpenBatch {
  part: number
  /** Where its header lies in the fetched bytes. */
  at: number
  count: number
  records: Uint8Array
  wasCompressed: boolean
}

/** Checks fetched batches and finds their records, but for markers, aborted ones and those out of range. */
export function indexRecords(bytes: Uint8Array, parts: readonly RecordSet[], options: IndexOptions = {}): RecordIndex {
  const view = viewOf(bytes)
  const batches = openBatches(bytes, parts, options)
  const isInPlace = !batches.some((batch) => batch.wasCompressed)
  const capacity = batches.reduce((sum, batch) => sum + batch.count, 0)
  const index = emptyIndex(isInPlace ? bytes : joinBytes(batches.map((batch) => batch.records)), capacity)
  const reader = new VarintReader(index.bytes)
  for (const batch of batches) {
    if (isInPlace) reader.at = batch.at + AT.records
    try {
      indexBatch(index, reader, view, batch, parts[batch.part])
    } catch (error) {
      throw unreadable(parts[batch.part], view, batch.at, error)
    }
  }
  return index.count === capacity ? index : trimmed(index)
}

function openBatches(bytes: Uint8Array, parts: readonly RecordSet[], options: IndexOptions): OpenBatch[] {
  const view = viewOf(bytes)
  const batches: OpenBatch[] = []
  let room = options.limit ?? MOST_EXPANDED
  parts.forEach((set, part) => {
    const aborted = new Set(set.aborted)
    for (let at = set.start; at < set.end; at = endOfBatch(view, at)) {
      try {
        const end = checkedEnd(view, at, set.end)
        if (!options.unstamped && checksumOf(bytes, at, end) !== view.getUint32(at + AT.checksum)) {
          throw new Error('its checksum is wrong')
        }
        const attributes = view.getInt16(at + AT.attributes)
        const count = view.getInt32(at + AT.count)
        if (attributes & ATTRIBUTE.control || aborted.has(getLong(view, at))) continue
        const stored = bytes.subarray(at + AT.records, end)
        if (count === 0 && stored.length === 0) continue
        const compression = COMPRESSIONS[attributes & ATTRIBUTE.compression]
        if (!compression) throw new Error('its compression is unknown')
        const wasCompressed = compression !== 'none'
        const records = wasCompressed ? codecs[compression].expand(stored, room) : stored
        if (count < 0 || count * SMALLEST_RECORD > records.length) throw new Error(`it cannot hold ${count} records`)
        if (wasCompressed) room -= records.length + count * INDEX_BYTES_PER_RECORD
        if (room < 0) throw new TooLarge(room)
        batches.push({ part, at, count, records, wasCompressed })
      } catch (error) {
        throw unreadable(
          set,
          view,
          at,
          error instanceof TooLarge ? new TooLarge(options.limit ?? MOST_EXPANDED) : error,
        )
      }
    }
  })
  return batches
}

function checkedEnd(view: DataView, at: number, limit: number): number {
  const magic = at + AT.magic < limit ? view.getInt8(at + AT.magic) : MAGIC
  if (magic !== MAGIC) throw new Error(`it is in format ${magic}, and only format 2 (Kafka 0.11 and later) is read`)
  const end = at + AT.records <= limit ? endOfBatch(view, at) : at
  if (end < at + AT.records || end > limit) throw new Error('it is cut short')
  return end
}

function indexBatch(index: RecordIndex, reader: VarintReader, view: DataView, batch: OpenBatch, set: RecordSet): void {
  const { parts, offsets, timestamps } = index
  const [keys, values, headers] = [index.keys.bounds, index.values.bounds, index.headers.bounds]
  const { first, next } = set
  const baseOffset = getLong(view, batch.at)
  const hasOneTime = (view.getInt16(batch.at + AT.attributes) & ATTRIBUTE.logAppendTime) !== 0
  const baseTime = getLong(view, batch.at + (hasOneTime ? AT.maxTimestamp : AT.baseTimestamp))
  const batchEnd = reader.at + batch.records.length
  let row = index.count
  for (let left = batch.count; left > 0; left--) {
    const length = reader.next()
    if (length < 0 || length > batchEnd - reader.at) throw new Error('a record runs past its end')
    const end = (reader.at + length) | 0
    reader.at++ // The attributes, of which none is defined.
    const delay = reader.next()
    const offset = baseOffset + reader.next()
    indexField(reader, end, keys, row)
    indexField(reader, end, values, row)
    headers[2 * row] = reader.at
    headers[2 * row + 1] = end
    checkHeaders(reader, end)
    parts[row] = batch.part
    offsets[row] = offset
    timestamps[row] = hasOneTime ? baseTime : baseTime + delay
    if (offset >= first && offset < next) row++
  }
  if (reader.at !== batchEnd) throw new Error('it holds more than the records that it counts')
  index.count = row
}

function indexField(reader: VarintReader, end: number, bounds: Int32Array, row: number): void {
  const length = reader.skipField(end)
  bounds[2 * row] = length < 0 ? NULL_BOUND : reader.at - length
  bounds[2 * row + 1] = length < 0 ? NULL_BOUND : reader.at
}

function emptyIndex(bytes: Uint8Array, capacity: number): RecordIndex {
  const ranges = () => ({ bytes, bounds: allocate(Int32Array, 2 * capacity) })
  return {
    count: 0,
    bytes,
    parts: allocate(Int32Array, capacity),
    offsets: allocate(Float64Array, capacity),
    timestamps: allocate(Float64Array, capacity),
    keys: ranges(),
    values: ranges(),
    headers: ranges(),
  }
}

function trimmed(index: RecordIndex): RecordIndex {
  index.parts = index.parts.subarray(0, index.count)
  index.offsets = index.offsets.subarray(0, index.count)
  index.timestamps = index.timestamps.subarray(0, index.count)
  for (const ranges of [index.keys, index.values, index.headers]) {
    ranges.bounds = ranges.bounds.subarray(0, 2 * index.count)
  }
  return index
}

function unreadable({ topic, partition, first, end }: RecordSet, view: DataView, at: number, cause: unknown): Fault {
  const offset = at + AT.length <= end ? getLong(view, at) : first
  const place = `topic ${topic}, partition ${partition}, offset ${offset}`
  const reason = cause instanceof RangeError ? 'it is cut short' : messageOf(cause)
  const hint = 'To go on without its records, move the group past it with kafka-consumer-groups --reset-offsets.'
  return new Fault(`${place}: cannot read the record batch: ${reason}`, { hint, cause })
}
