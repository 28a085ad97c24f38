// Copies for a digest, which reach the main thread through memory that the threads share. In each, the item of `rows[i]`
// is at `i`. They last only until the digest has been absorbed.

import { copyBytes } from '../../lib/data/byte-writer.js'
import { type Keys, packKeys } from '../../lib/data/keys/key.js'
import { KEY_WORDS } from '../../lib/data/keys/key-words.js'
import { allocateOutput, lasts } from '../../lib/data/scratch.js'
import { takeVector } from '../../lib/data/take.js'
import type { Numbers, Rows, Spans, Vector } from '../../lib/data/vector.js'

type Items = Uint8Array | Uint16Array | Int32Array | Float64Array

interface ArrayKind<T> {
  BYTES_PER_ELEMENT: number
  new (buffer: ArrayBufferLike, offset: number, length: number): T
}

/** Its contents are arbitrary until written. */
export function lastingArray<T>(Kind: ArrayKind<T>, length: number): T {
  const { buffer, byteOffset } = allocateOutput(length * Kind.BYTES_PER_ELEMENT + 7)
  return new Kind(buffer, Math.ceil(byteOffset / 8) * 8, length)
}

const bytesOf = ({ buffer, byteOffset, byteLength }: Items) => new Uint8Array(buffer, byteOffset, byteLength)

/** A copy of the first items of an array. */
export function lastingCopy<T extends Items>(array: T, length = array.length): T {
  const first = array.subarray(0, length)
  const copy = lastingArray(array.constructor as unknown as ArrayKind<T>, first.length)
  copyBytes(bytesOf(first), bytesOf(copy))
  return copy
}

/** Such rows can be copied in one go. */
const areFirst = (rows: Rows) => rows.at(-1) === rows.length - 1

export function lastingKeys(keys: Keys, rows: Rows): Keys {
  if (!areFirst(rows) || !lasts(keys.bytes)) return packKeys(keys, rows)
  const { length } = rows
  return {
    bytes: keys.bytes,
    starts: lastingCopy(keys.starts, length),
    ends: lastingCopy(keys.ends, length),
    words: lastingCopy(keys.words, KEY_WORDS * length),
    nulls: lastingCopy(keys.nulls, length),
  }
}

export function lastingVector(vector: Vector, rows: Rows): Vector {
  if (vector.kind === 'numbers' && areFirst(rows)) return lastingNumbers(vector, rows.length)
  const canPoint = vector.kind === 'spans' && lasts(vector.bytes) && !vector.sparse && !vector.nulls
  if (!canPoint) return takeVector(vector, rows)
  return { ...vector, bounds: boundsOf(vector, rows, lastingArray(Int32Array, 2 * rows.length)), stride: 2, offset: 0 }
}

const lastingNumbers = (vector: Numbers, length: number): Numbers => ({
  ...vector,
  nulls: lastingCopy(vector.nulls, length),
  values: lastingCopy(vector.values, length),
  scales: lastingCopy(vector.scales, length),
  spelled: undefined,
})

function boundsOf({ bounds, stride, offset }: Spans, rows: Rows, into: Int32Array): Int32Array {
  for (let i = 0; i < rows.length; i++) {
    const at = Math.imul(rows[i], stride) + offset
    into[2 * i] = bounds[at]
    into[2 * i + 1] = bounds[at + 1]
  }
  return into
}
