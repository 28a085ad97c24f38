import type { Encoder } from '../../component/format.js'
import type { Batch } from '../../data/batch.js'
import { ByteWriter, viewOf } from '../../data/byte-writer.js'
import { Casualties } from '../../data/casualties.js'
import type { Fail } from '../../data/problem.js'
import { allocate } from '../../data/scratch.js'
import type { Rows } from '../../data/vector.js'
import type { Output } from './batch.js'
import type { Packed } from './pack.js'

const out = new ByteWriter()

/** Where each row starts and ends, by its number. Any other than `rows` is empty. */
function boundsOf(encoded: Uint8Array, endOfRow: Required<Encoder>['endOfRow'], rows: Rows, size: number): Int32Array {
  const bounds = allocate(Int32Array, 2 * size).fill(0)
  for (let i = 0, at = 0; i < rows.length; i++) {
    bounds[2 * rows[i]] = at
    at = endOfRow(encoded, at)
    bounds[2 * rows[i] + 1] = at
  }
  return bounds
}

/**
 * Encodes a batch in one go and deals its rows out, which spares setting the encoder up for each of many outputs.
 * Gives nothing if the format cannot tell its rows apart. The bytes last until the next call.
 */
export function dealRows(batch: Batch, outputs: readonly Output[], encoder: Encoder, fail: Fail): Packed[] | undefined {
  if (!encoder.endOfRow) return undefined
  const casualties = new Casualties(batch, fail)
  const encoded = encoder.encode(batch, casualties.fail) as Uint8Array
  const bounds = boundsOf(encoded, encoder.endOfRow, casualties.survivors, batch.size)
  const view = viewOf(encoded)
  out.length = 0
  out.reserve(encoded.length)
  const dealt = new Uint8Array(out.bytes.buffer)
  return outputs.map(({ key, rows }) => {
    const start = out.length
    for (let i = 0; i < rows.length; i++) out.copy(encoded, view, bounds[2 * rows[i]], bounds[2 * rows[i] + 1])
    return { key, bytes: dealt.subarray(start, out.length) }
  })
}
