import { viewOf } from '../../../lib/data/byte-writer.js'
import { onDemand } from '../../../lib/data/on-demand.js'

/** Where each field lies in the header of a record batch (format 2, the only one since Kafka 0.11). */
export const AT = {
  baseOffset: 0,
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  checksum: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  sequence: 53,
  count: 57,
  records: 61,
} as const

export const MAGIC = 2

export const ATTRIBUTE = { compression: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 } as const

const WORD = 2 ** 32

export const getLong = (view: DataView, at: number): number => view.getInt32(at) * WORD + view.getUint32(at + 4)

export function setLong(view: DataView, at: number, value: number): void {
  view.setInt32(at, Math.floor(value / WORD))
  view.setUint32(at + 4, value)
}

/** Where the batch that starts `at` says that it ends. */
export const endOfBatch = (view: DataView, at: number): number => at + AT.leaderEpoch + view.getInt32(at + AT.length)

const checksums = onDemand<typeof import('@node-rs/crc32')>('@node-rs/crc32')

export const checksumOf = (bytes: Uint8Array, start: number, end: number): number =>
  checksums().crc32c(bytes.subarray(start + AT.attributes, end))

export const recordCountOf = (batch: Uint8Array): number => viewOf(batch).getInt32(AT.count)

export interface Stamp {
  producerId: bigint
  epoch: number
  sequence: number
  transactional: boolean
}

/** Finishes a built batch in place: who wrote it, its place in their sequence, and its checksum. */
export function stamp(batch: Uint8Array, { producerId, epoch, sequence, transactional }: Stamp): void {
  const view = viewOf(batch)
  const attributes = view.getInt16(AT.attributes) & ~ATTRIBUTE.transactional
  view.setInt16(AT.attributes, transactional ? attributes | ATTRIBUTE.transactional : attributes)
  view.setBigInt64(AT.producerId, producerId)
  view.setInt16(AT.producerEpoch, epoch)
  view.setInt32(AT.sequence, sequence)
  view.setUint32(AT.checksum, checksumOf(batch, 0, batch.length))
}
