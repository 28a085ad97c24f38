import { joinBytes } from './byte-writer.js'

/** One stretch of `bytes` for each record: record `i` runs from `bounds[2 * i]` up to `bounds[2 * i + 1]`. */
export interface Ranges {
  bytes: Uint8Array
  bounds: Int32Array
}

/** Both bounds of a null key or value. */
export const NULL_BOUND = -1

/** What the records of a topic have besides their values, by row. Nothing of it is decoded until it is used. */
export interface Messages {
  places: readonly { topic: string; partition: number }[]
  /** Each row's index into `places`. */
  parts: Int32Array
  offsets: Float64Array
  /** Milliseconds since 1970, or -1 for none. */
  timestamps: Float64Array
  keys: Ranges
  /** Each is a headers section as Kafka stores it. */
  headers: Ranges
}

/** One record of a topic, copied out of its batch. */
export interface Message {
  topic: string
  partition: number
  offset: number
  timestamp: number
  key: Uint8Array | null
  value: Uint8Array | null
  headers: Uint8Array
}

/** The hidden column of error rows that holds each one's `Message`, or null if it came from no topic. */
export const ORIGINAL_MESSAGE = '_original'

export const rangeAt = ({ bytes, bounds }: Ranges, row: number): Uint8Array | null =>
  bounds[2 * row] === NULL_BOUND ? null : bytes.subarray(bounds[2 * row], bounds[2 * row + 1])

export function messageAt(messages: Messages, values: Ranges, row: number): Message {
  const copied = (ranges: Ranges) => {
    const bytes = rangeAt(ranges, row)
    return bytes && joinBytes([bytes])
  }
  const { topic, partition } = messages.places[messages.parts[row]]
  const [offset, timestamp] = [messages.offsets[row], messages.timestamps[row]]
  const headers = copied(messages.headers) ?? new Uint8Array(0)
  return { topic, partition, offset, timestamp, key: copied(messages.keys), value: copied(values), headers }
}
