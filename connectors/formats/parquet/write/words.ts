// Finding one's way among plain values. A `width` of 0 means that each has its length before it.

import { ByteWriter, viewOf } from '../../../../lib/data/byte-writer.js'

export const writtenTo = ({ bytes, length }: ByteWriter): Uint8Array => new Uint8Array(bytes.buffer, 0, length)

export const bytesOf = ({ buffer, byteOffset, byteLength }: Int32Array): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength)

/** The length of the value at `at`. */
export const lengthAt = (view: DataView, at: number, width: number): number => width || 4 + view.getInt32(at, true)

export function endOfValues(values: Uint8Array, count: number, width: number): number {
  const view = viewOf(values)
  let end = count * width
  for (let i = 0; width === 0 && i < count; i++) end += lengthAt(view, end, 0)
  return end
}

export function countValues(values: Uint8Array, width: number): number {
  if (width > 0) return values.length / width
  const view = viewOf(values)
  let count = 0
  for (let at = 0; at < values.length; at += lengthAt(view, at, 0)) count++
  return count
}

function copyPicked(words: Uint8Array, starts: Int32Array, picks: DataView, out: ByteWriter): void {
  const view = viewOf(words)
  for (let at = 0, end = picks.byteLength; at < end; at += 4) {
    const word = picks.getInt32(at, true)
    out.reserve(starts[word + 1] - starts[word])
    out.copy(words, view, starts[word], starts[word + 1])
  }
}

/** The word at each of some 32-bit indices. */
export function spelledOut(words: Uint8Array, picks: Uint8Array, width: number): Uint8Array {
  // Copies go by whole words, and take a slow way at the end of their bytes.
  const padded = new Uint8Array(words.length + 8)
  padded.set(words)
  const view = viewOf(padded)
  const starts = new Int32Array(countValues(words, width) + 1)
  for (let i = 1; i < starts.length; i++) starts[i] = starts[i - 1] + lengthAt(view, starts[i - 1], width)
  const out = new ByteWriter(2 * picks.length + 8)
  copyPicked(padded, starts, viewOf(picks), out)
  return writtenTo(out)
}
