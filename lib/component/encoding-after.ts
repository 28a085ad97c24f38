import type { Batch } from '../data/batch.js'
import type { Fail } from '../data/problem.js'
import type { Encoder } from './format.js'

/** An encoder that gets each batch as `change` leaves it. */
export function encodingAfter(encoder: Encoder, change: (batch: Batch, fail: Fail) => Batch): Encoder {
  const encodeRecords = encoder.encodeRecords?.bind(encoder)
  // A member that is not passed on could lose rows, so a new one must not compile until it is.
  return {
    parallel: encoder.parallel,
    separator: encoder.separator,
    head: encoder.head?.bind(encoder),
    tail: encoder.tail?.bind(encoder),
    assemble: encoder.assemble?.bind(encoder),
    endOfRow: encoder.endOfRow?.bind(encoder),
    encode: (batch, fail) => encoder.encode(change(batch, fail), fail),
    encodeRecords: encodeRecords && ((batch, fail) => encodeRecords(change(batch, fail), fail)),
  } satisfies { [Member in keyof Required<Encoder>]: Encoder[Member] }
}
