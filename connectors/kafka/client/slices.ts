import { Fault } from '../../../lib/component/errors.js'
import { copyBytes, viewOf } from '../../../lib/data/byte-writer.js'
import { allocateOutput } from '../../../lib/data/scratch.js'
import { AT, ATTRIBUTE, endOfBatch, getLong, MAGIC } from '../codec/layout.js'
import { placeOf } from './errors.js'
import type { Fetched, Offset, Part } from './types.js'

const CHUNK_WEIGHT = 1 << 20
/** Each chunk has a fixed cost, which a megabyte of large records does not repay. So few records may weigh more. */
const FEW_RECORDS = 1024
const HEAVY_CHUNK_WEIGHT = 4 << 20
/** What a compressed batch is taken to expand to: this many times its size, and this much for each record. */
const EXPANSION = 4
const RECORD_WEIGHT = 64
/** Keeps down the number of batches in a chunk, since any one may expand far more than that. */
const LEAST_COMPRESSED_WEIGHT = 8 << 10
/** For the objects that describe a slice. */
const SLICE_WEIGHT = 256

/** Neighbouring batches of one partition, still in the answer that brought them. */
export interface Slice extends Offset {
  bytes: Uint8Array
  first: number
  aborted: number[]
  /** About the bytes that it will take once expanded. */
  weight: number
  /** The part of a chunk that it fills. */
  share: number
}

export const emptySlice = ({ topic, partition, next }: Offset): Slice => {
  const load = { weight: SLICE_WEIGHT, share: SLICE_WEIGHT / CHUNK_WEIGHT }
  return { topic, partition, first: next, next, bytes: new Uint8Array(0), aborted: [], ...load }
}

interface Answer {
  records: Uint8Array
  aborted: { producerId: bigint; firstOffset: number }[]
}

/** Follows aborted transactions through a partition's batches, which must be shown to it in order. */
function abortedBatches(view: DataView, transactions: Answer['aborted']) {
  const ahead = transactions.toSorted((a, b) => b.firstOffset - a.firstOffset)
  const open = new Set<bigint>()
  return (at: number, next: number): boolean => {
    while (ahead.length > 0 && ahead[ahead.length - 1].firstOffset < next) {
      open.add(ahead[ahead.length - 1].producerId)
      ahead.pop()
    }
    const attributes = view.getInt16(at + AT.attributes)
    if (open.size === 0 || !(attributes & ATTRIBUTE.transactional)) return false
    const producerId = view.getBigInt64(at + AT.producerId)
    // A producer has one transaction at a time, so its next marker ends this one.
    if (attributes & ATTRIBUTE.control) open.delete(producerId)
    return open.has(producerId)
  }
}

function loadOf(view: DataView, at: number, size: number): Pick<Slice, 'weight' | 'share'> {
  const count = view.getInt32(at + AT.count)
  if (view.getInt16(at + AT.attributes) & ATTRIBUTE.compression) {
    const weight = Math.max(EXPANSION * size, RECORD_WEIGHT * count, LEAST_COMPRESSED_WEIGHT)
    return { weight, share: weight / CHUNK_WEIGHT }
  }
  const share = Math.max(size / HEAVY_CHUNK_WEIGHT, Math.min(size / CHUNK_WEIGHT, count / FEW_RECORDS))
  return { weight: size, share }
}

/** Cuts a partition's answer into slices that cover `from` up to at most `until`, judging by batch headers alone. */
export function sliceAnswer({ records, aborted }: Answer, from: Offset, until: number): Slice[] {
  const view = viewOf(records)
  const isAborted = abortedBatches(view, aborted)
  const slices: Slice[] = []
  let [slice, start, at] = [emptySlice(from), 0, 0]
  const cut = () => {
    if (slice.next > slice.first) slices.push({ ...slice, bytes: records.subarray(start, at) })
    slice = emptySlice(slice)
    start = at
  }
  // The broker cuts the last batch short where the size limit falls.
  while (slice.next < until && at + AT.magic < records.length && endOfBatch(view, at) <= records.length) {
    const size = endOfBatch(view, at) - at
    if (view.getInt8(at + AT.magic) !== MAGIC || size < AT.records) {
      const place = `${placeOf(from)}, offset ${slice.next}`
      throw new Fault(`${place}: the records are damaged, or in a format from before Kafka 0.11`)
    }
    const { weight, share } = loadOf(view, at, size)
    if (slice.share + share > 1) cut()
    const baseOffset = getLong(view, at)
    const next = baseOffset + view.getInt32(at + AT.lastOffsetDelta) + 1
    if (isAborted(at, next)) slice.aborted.push(baseOffset)
    slice.next = Math.max(slice.next, Math.min(next, until))
    slice.weight += weight
    slice.share += share
    at += size
  }
  cut()
  return slices
}

/** Takes a chunk's worth of slices from the front of a queue. */
export function takeSlices(queue: Slice[]): Slice[] {
  let count = 1
  for (let { share } = queue[0]; count < queue.length; count++) {
    share += queue[count].share
    if (share > 1) break
  }
  return queue.splice(0, count)
}

export function packSlices(slices: readonly Slice[], term: number, allocate = allocateOutput): Fetched {
  const bytes = allocate(slices.reduce((size, each) => size + each.bytes.length, 0))
  let end = 0
  const parts = slices.map(({ topic, partition, first, next, aborted, bytes: batches }): Part => {
    copyBytes(batches, bytes, end)
    end += batches.length
    return { topic, partition, term, first, next, aborted, start: end - batches.length, end }
  })
  return { kind: 'records', bytes, parts }
}
