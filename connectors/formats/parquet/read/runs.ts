import { readVarInt } from 'hyparquet/src/thrift.js'
import { joinBytes, viewOf } from '../../../../lib/data/byte-writer.js'

function unpack(view: DataView, start: number, width: number, into: Int32Array, from: number, to: number): void {
  const mask = (1 << width) - 1
  for (let i = from, bit = 0; i < to; i++, bit = (bit + width) | 0) {
    into[i] = (view.getInt32((start + (bit >> 3)) | 0, true) >> (bit & 7)) & mask
  }
}

/** Wider values would not fit in a word beside the rest of a byte, and no page has so many. */
export const MOST_BITS = 25

/**
 * Reads levels or dictionary indices, which are runs of one value and runs of packed ones. The library's own reader
 * takes several times as long, and trusts the lengths that it finds.
 */
export function readRuns(bytes: Uint8Array, width: number, into: Int32Array): Int32Array {
  if (width === 0) return into.fill(0)
  if (width > MOST_BITS) throw new Error(`its indices have ${width} bits`)
  // Whole words are read, so the last may run past the end.
  const reader = { view: viewOf(joinBytes([bytes, new Uint8Array(4)])), offset: 0 }
  for (let filled = 0; filled < into.length; ) {
    const header = readVarInt(reader) >>> 0
    const isPacked = (header & 1) === 1
    const count = Math.min((header >>> 1) * (isPacked ? 8 : 1), into.length - filled)
    const start = reader.offset
    reader.offset += ((isPacked ? count * width : width) + 7) >>> 3
    if (reader.offset > bytes.length) throw new Error('a page ends too soon')
    unpack(reader.view, start, width, into, filled, filled + (isPacked ? count : Math.min(count, 1)))
    if (!isPacked) into.fill(into[filled], filled, filled + count)
    filled += count
  }
  return into
}

/** Whether the first run repeats `value` at least `count` times, as the levels of a page with no null do. */
export function isOneRun(bytes: Uint8Array, value: number, count: number): boolean {
  const reader = { view: viewOf(bytes), offset: 0 }
  const header = bytes.length > 0 ? readVarInt(reader) : 1
  return (header & 1) === 0 && header >>> 1 >= count && bytes[reader.offset] === value
}
