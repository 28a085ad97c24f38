import type { Batch } from '../data/batch.js'
import type { Fail } from '../data/problem.js'
import type { Encoder } from './format.js'

/** An encoder that gets each batch as `change` leaves it. */
export const encodingAfter = (encoder: Encoder, change: (batch: Batch, fail: Fail) => Batch): Encoder => ({
  parallel: encoder.parallel,
  separator: encoder.separator,
  head: encoder.head?.bind(encoder),
  tail: encoder.tail?.bind(encoder),
  encode: (batch, fail) => encoder.encode(change(batch, fail), fail),
})
