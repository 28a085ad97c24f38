import type { Encoder } from '../../../lib/component/format.js'
import type { Input } from '../../../lib/component/operator.js'
import type { Batch } from '../../../lib/data/batch.js'
import { partitionOfKey } from '../../../lib/data/keys/murmur2.js'
import { NULL_BOUND, type Ranges } from '../../../lib/data/messages.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { rowsMarked } from '../../../lib/data/rows.js'
import { allocate } from '../../../lib/data/scratch.js'
import type { Rows } from '../../../lib/data/vector.js'
import { buildBatches } from '../codec/build-batches.js'
import { type Destination, FACT, nowhere, packBatches } from '../outgoing.js'
import { areErrorRows, deadLetters } from './dead-letters.js'
import { type EnvelopeOptions, envelopeWriter } from './envelope.js'
import { inOrderOf, rangesOf } from './ranges.js'

/** How one format writes a batch's values, by row number. */
export type EncodeValues = (batch: Batch, fail: Fail) => Ranges

const keyless = new Problem(
  'no_key',
  'a deletion has no columns to make the key from; make it from _key, or leave key out',
)

/** A keyed record goes where the Java client would send it. Others stay together, and so in order. */
function partitionsOf(
  { origin: { messages } }: Batch,
  rows: Rows,
  keys: Ranges | undefined,
  count: number,
): Int32Array {
  const partitions = allocate(Int32Array, rows.length)
  const any = Math.floor(Math.random() * count)
  for (let i = 0; i < rows.length; i++) {
    const start = keys ? keys.bounds[2 * i] : NULL_BOUND
    if (keys && start !== NULL_BOUND) partitions[i] = partitionOfKey(keys.bytes, start, keys.bounds[2 * i + 1], count)
    else partitions[i] = messages ? messages.places[messages.parts[rows[i]]].partition % count : any
  }
  return partitions
}

function timestampsOf({ origin: { messages } }: Batch, rows: Rows): Float64Array {
  const timestamps = allocate(Float64Array, rows.length).fill(Date.now())
  for (let i = 0; messages && i < rows.length; i++) {
    if (messages.timestamps[rows[i]] >= 0) timestamps[i] = messages.timestamps[rows[i]]
  }
  return timestamps
}

/** Turns rows into record batches. `valueEncoder` is not called for error rows, which are written as they came. */
export function topicEncoder(
  options: EnvelopeOptions,
  input: Input,
  { facts }: Destination = nowhere(),
  valueEncoder: () => EncodeValues,
): Encoder {
  const areDead = areErrorRows(input.schema)
  // Until its columns are settled, a sink is bound for deletions alone.
  let encodeValues = areDead || input.schema.openAt ? undefined : valueEncoder()
  const envelopeOf = envelopeWriter(options, input)

  function recordsOf(batch: Batch, fail: Fail): { values: Ranges; keys?: Ranges; headers?: Ranges } {
    if (areDead) return deadLetters(batch, facts[FACT.maxBatchBytes])
    const envelope = envelopeOf(batch, fail)
    if (!batch.tombstones) {
      encodeValues ??= valueEncoder()
      return { ...envelope, values: encodeValues(batch, fail) }
    }
    for (const row of options.key ? batch.rows : [])
      if (envelope.keys?.bounds[2 * row] === NULL_BOUND) fail(row, keyless)
    return { ...envelope, values: rangesOf(batch, () => false) }
  }

  return {
    parallel: true,
    encode(batch, fail) {
      const failed = allocate(Uint8Array, batch.size).fill(0)
      const records = recordsOf(batch, (row, problem) => {
        failed[row] = 1
        fail(row, problem)
      })
      const rows = rowsMarked(batch.rows, failed, 0)
      const [keys, headers] = [records.keys, records.headers].map((ranges) => ranges && inOrderOf(rows, ranges))
      const maxBatchBytes = facts[FACT.maxBatchBytes]
      const { batches, tooLarge } = buildBatches(
        {
          count: rows.length,
          partitions: partitionsOf(batch, rows, keys, facts[FACT.partitions]),
          timestamps: timestampsOf(batch, rows),
          keys,
          headers,
          values: inOrderOf(rows, records.values),
        },
        { compression: options.compression, maxBatchBytes },
      )
      for (const i of tooLarge) {
        fail(
          rows[i],
          new Problem('too_large', `the record is larger than the topic's max.message.bytes of ${maxBatchBytes}`),
        )
      }
      return packBatches(batches)
    },
  }
}
