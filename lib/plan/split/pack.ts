// The encoded rows of a batch travel to a sink that splits as one run of bytes, however many outputs they are for:
// for each output, the lengths of its key and of its rows in four bytes each, then the key, then the rows.

import type { SplitValues } from '../../component/split.js'
import { copyBytes, viewOf } from '../../data/byte-writer.js'
import { bufferOf } from '../../data/convert.js'
import { allocateOutput } from '../../data/scratch.js'

export interface Packed {
  /** An output's values as text, with a character for each byte. */
  key: string
  bytes: Uint8Array
}

export const keyOfTexts = (texts: readonly (string | null)[]): string => JSON.stringify(texts)

export const keyOfValues = (values: SplitValues): string =>
  keyOfTexts(values.map((value) => value && bufferOf(value).toString('latin1')))

export const valuesOfKey = (key: string): SplitValues =>
  (JSON.parse(key) as (string | null)[]).map((value) => (value === null ? null : Buffer.from(value, 'latin1')))

export function pack(entries: readonly Packed[]): Uint8Array {
  const packed = allocateOutput(entries.reduce((sum, { key, bytes }) => sum + 8 + key.length + bytes.length, 0))
  const view = viewOf(packed)
  let at = 0
  for (const { key, bytes } of entries) {
    view.setUint32(at, key.length, true)
    view.setUint32(at + 4, bytes.length, true)
    at += 8
    for (let i = 0; i < key.length; i++) packed[at++] = key.charCodeAt(i)
    copyBytes(bytes, packed, at)
    at += bytes.length
  }
  return packed
}

export function* unpack(packed: Uint8Array): Generator<Packed> {
  const buffer = bufferOf(packed)
  for (let at = 0; at < packed.length; ) {
    const start = at + 8 + buffer.readUInt32LE(at)
    const end = start + buffer.readUInt32LE(at + 4)
    yield { key: buffer.toString('latin1', at + 8, start), bytes: packed.subarray(start, end) }
    at = end
  }
}
