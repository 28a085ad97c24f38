import { NULL_BOUND, type Ranges } from '../../../lib/data/messages.js'

/** In the order of the numbers that a batch's attributes give them. */
export const COMPRESSIONS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const
export type Compression = (typeof COMPRESSIONS)[number]

export { NULL_BOUND, type Ranges }

/** Whole record batches of one partition, as they were fetched. */
export interface RecordSet {
  topic: string
  partition: number
  /** Where the batches lie in the bytes that come with them. */
  start: number
  end: number
  /** The offsets that count: from `first`, up to but not including `next`. */
  first: number
  next: number
  /** The base offsets of the batches that belong to aborted transactions. */
  aborted: number[]
}

/** What `indexRecords` finds. The three ranges all lie in `bytes`. */
export interface RecordIndex {
  count: number
  bytes: Uint8Array
  /** Each record's place in the list of parts. */
  parts: Int32Array
  offsets: Float64Array
  /** Milliseconds since 1970, or -1 for none. */
  timestamps: Float64Array
  keys: Ranges
  values: Ranges
  /** Raw headers sections, count included, for `readHeaders` or to pass on as they are. */
  headers: Ranges
}

/** What `buildBatches` takes. Without `keys` every key is null; no `headers`, or an empty range, means none. */
export interface OutgoingRecords {
  count: number
  partitions: Int32Array
  /** Whole milliseconds since 1970. */
  timestamps: Float64Array
  keys?: Ranges
  values: Ranges
  headers?: Ranges
}

export interface BatchLimits {
  compression: Compression
  /** The most that the topic takes in one batch. */
  maxBatchBytes: number
}

/** A record batch that lacks only what `stamp` fills in. */
export interface BuiltBatch {
  partition: number
  bytes: Uint8Array
  /** Its size before compression. */
  plainSize: number
}

export interface BuiltBatches {
  /** In order within each partition. Their bytes come from `allocateOutput`. */
  batches: BuiltBatch[]
  /** The records that were left out because no batch can hold them, in order. */
  tooLarge: number[]
}
