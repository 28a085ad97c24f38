import { ByteWriter, copyBytes } from '../../../lib/data/byte-writer.js'
import { allocate } from '../../../lib/data/scratch.js'
import { appendQuoted } from '../../../lib/data/text-cells.js'
import { QUOTE } from './syntax.js'

/** What had to be written again as strict RFC 4180. It follows the chunk in its batch's bytes. */
export const mended = new ByteWriter(256)

export const mendInQuotes = (bytes: Uint8Array, start: number, end: number): void =>
  appendQuoted(mended, bytes, start, end)

export function withMended(chunk: Uint8Array): Uint8Array {
  if (mended.length === 0) return chunk
  const bytes = allocate(Uint8Array, chunk.length + mended.length)
  copyBytes(chunk, bytes)
  copyBytes(mended.bytes.subarray(0, mended.length), bytes, chunk.length)
  return bytes
}

export function hasQuote(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === QUOTE) return true
  return false
}
