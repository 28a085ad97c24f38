import { copyBytes, viewOf } from '../../../lib/data/byte-writer.js'
import { allocate, allocateOutput } from '../../../lib/data/scratch.js'
import { putVarint, varintSize } from '../../../lib/data/varint.js'
import { codecs } from './compressions.js'
import { AT, MAGIC, setLong } from './layout.js'
import {
  type BatchLimits,
  type BuiltBatch,
  type BuiltBatches,
  COMPRESSIONS,
  type OutgoingRecords,
  type Ranges,
} from './types.js'

/** From this many bytes on, a call to `set` is faster than a loop over words, in spite of the view that it needs. */
const LONG_COPY = 256

/** A batch being laid out, and then being filled. */
interface Draft {
  partition: number
  size: number
  count: number
  baseTime: number
  maxTime: number
  /** Its first record. */
  row: number
  /** Where its next record goes, and how many have gone before. */
  at: number
  written: number
}

/** One of a record's three stretches of bytes, for all records. */
class Field {
  private readonly bytes: Uint8Array
  private readonly view: DataView
  private readonly bounds: Int32Array

  constructor(ranges: Ranges | undefined, count: number) {
    this.bytes = ranges?.bytes ?? new Uint8Array(0)
    this.view = viewOf(this.bytes)
    this.bounds = ranges?.bounds ?? allocate(Int32Array, 2 * count).fill(-1)
  }

  /** -1 for null. */
  length(row: number): number {
    const start = this.bounds[2 * row]
    return start < 0 ? -1 : this.bounds[2 * row + 1] - start
  }

  sizeWithLength(row: number): number {
    const length = this.length(row)
    return length < 0 ? 1 : varintSize(length) + length
  }

  /** Returns where the copy ends. */
  copy(row: number, target: Uint8Array, targetView: DataView, at: number): number {
    const { bytes, view } = this
    const start = this.bounds[2 * row]
    const length = this.bounds[2 * row + 1] - start
    if (length >= LONG_COPY) copyBytes(bytes.subarray(start, start + length), target, at)
    else {
      let i = 0
      for (; i + 8 <= length; i += 8) {
        targetView.setInt32(at + i, view.getInt32(start + i, true), true)
        targetView.setInt32(at + i + 4, view.getInt32(start + i + 4, true), true)
      }
      for (; i < length; i++) target[at + i] = bytes[start + i]
    }
    return at + length
  }
}

/** Sizes every batch first, so that each record is copied once, straight to its place. */
class Builder {
  readonly drafts: Draft[] = []
  private readonly keys: Field
  private readonly values: Field
  private readonly headers: Field
  private readonly draftOf: Int32Array
  private readonly lengths: Int32Array

  constructor(private readonly records: OutgoingRecords) {
    const { count } = records
    this.keys = new Field(records.keys, count)
    this.values = new Field(records.values, count)
    this.headers = new Field(records.headers, count)
    this.draftOf = allocate(Int32Array, count)
    this.lengths = allocate(Int32Array, count)
  }

  /** A record that is too large gets a batch to itself, since compression may yet make it fit. */
  layOut(maxBatchBytes: number): void {
    const { drafts, keys, values, headers, draftOf, lengths } = this
    const { count, partitions, timestamps } = this.records
    const newest: number[] = []
    for (let row = 0; row < count; row++) {
      const partition = partitions[row]
      const time = timestamps[row]
      const fixed = 1 + keys.sizeWithLength(row) + values.sizeWithLength(row) + Math.max(headers.length(row), 1)
      newest[partition] ??= this.addDraft(row)
      let draft = drafts[newest[partition]]
      let length = fixed + varintSize(time - draft.baseTime) + varintSize(draft.count)
      if (draft.count > 0 && draft.size + varintSize(length) + length > maxBatchBytes) {
        newest[partition] = this.addDraft(row)
        draft = drafts[newest[partition]]
        length = fixed + 2
      }
      draft.size += varintSize(length) + length
      draft.count++
      if (time > draft.maxTime) draft.maxTime = time
      draftOf[row] = newest[partition]
      lengths[row] = length
    }
  }

  private addDraft(row: number): number {
    const [partition, time] = [this.records.partitions[row], this.records.timestamps[row]]
    if (!(partition >= 0)) throw new RangeError(`record ${row} has no partition`)
    const draft = { partition, size: AT.records, count: 0, baseTime: time, maxTime: time, row, at: 0, written: 0 }
    return this.drafts.push(draft) - 1
  }

  /** Gives one batch for each draft. */
  fill(): BuiltBatch[] {
    const { drafts, keys, values, headers, draftOf, lengths } = this
    const { count, timestamps } = this.records
    const batches = allot(drafts.map(({ size }) => size)).map((bytes, i) => start(drafts[i], bytes))
    if (count === 0) return batches
    const out = new Uint8Array(batches[0].bytes.buffer)
    const view = viewOf(out)
    for (let row = 0; row < count; row++) {
      const draft = drafts[draftOf[row]]
      let at = putVarint(out, draft.at, lengths[row])
      out[at++] = 0
      at = putVarint(out, at, timestamps[row] - draft.baseTime)
      at = putVarint(out, at, draft.written++)
      at = keys.copy(row, out, view, putVarint(out, at, keys.length(row)))
      at = values.copy(row, out, view, putVarint(out, at, values.length(row)))
      draft.at = headers.length(row) > 0 ? headers.copy(row, out, view, at) : putVarint(out, at, 0)
    }
    return batches
  }
}

/** Stretches of one buffer. It is not cleared, so every byte must be written. */
function allot(sizes: number[]): Uint8Array[] {
  const all = allocateOutput(sizes.reduce((sum, size) => sum + size, 0))
  let end = 0
  return sizes.map((size) => {
    end += size
    return all.subarray(end - size, end)
  })
}

function start(draft: Draft, bytes: Uint8Array): BuiltBatch {
  const view = viewOf(bytes.fill(0, 0, AT.records))
  view.setInt32(AT.length, draft.size - AT.leaderEpoch)
  view.setInt32(AT.leaderEpoch, -1)
  view.setInt8(AT.magic, MAGIC)
  view.setInt32(AT.lastOffsetDelta, draft.count - 1)
  setLong(view, AT.baseTimestamp, draft.baseTime)
  setLong(view, AT.maxTimestamp, draft.maxTime)
  view.setInt32(AT.count, draft.count)
  draft.at = bytes.byteOffset + AT.records
  return { partition: draft.partition, bytes, plainSize: draft.size }
}

function compressAll(batches: BuiltBatch[], { compression, maxBatchBytes }: BatchLimits): BuiltBatch[] {
  if (compression === 'none') return batches
  const bodies = batches.map(({ bytes }) => {
    const plain = bytes.subarray(AT.records)
    const packed = codecs[compression].compress(plain)
    // Bytes that do not compress grow a little, which must not take a batch over the limit.
    return AT.records + packed.length <= maxBatchBytes ? { body: packed, as: compression } : { body: plain }
  })
  return allot(bodies.map(({ body }) => AT.records + body.length)).map((bytes, i) => {
    bytes.set(batches[i].bytes.subarray(0, AT.records))
    bytes.set(bodies[i].body, AT.records)
    viewOf(bytes).setInt32(AT.length, bytes.length - AT.leaderEpoch)
    viewOf(bytes).setInt16(AT.attributes, COMPRESSIONS.indexOf(bodies[i].as ?? 'none'))
    return { ...batches[i], bytes }
  })
}

/** Sorts records into batches for their partitions, keeping their order within each. */
export function buildBatches(records: OutgoingRecords, limits: BatchLimits): BuiltBatches {
  const builder = new Builder(records)
  builder.layOut(limits.maxBatchBytes)
  const built: BuiltBatches = { batches: [], tooLarge: [] }
  compressAll(builder.fill(), limits).forEach((batch, i) => {
    if (batch.bytes.length <= limits.maxBatchBytes) built.batches.push(batch)
    else built.tooLarge.push(builder.drafts[i].row)
  })
  return built
}
