import { readVarInt } from 'hyparquet/src/thrift.js'
import { copyBytes, viewOf } from '../../../../lib/data/byte-writer.js'
import { allocate } from '../../../../lib/data/scratch.js'
import { stepFor } from '../shape.js'
import { endsTooSoon } from './plain.js'

/** Wider values would not fit in a word beside the rest of a byte, and no page has so many. */
export const MOST_BITS = 25

/** Values are read by whole words, and written up to four at a time, so both may run past their end. */
const SPARE = 4

function unpack(view: DataView, start: number, width: number, into: Int32Array, from: number, to: number): void {
  const mask = (1 << width) - 1
  const step = stepFor(width)
  const bitStep = step * width
  const twice = 2 * width
  const thrice = 3 * width
  for (let i = from, bit = start; i < to; i = (i + step) | 0, bit = (bit + bitStep) | 0) {
    const word = view.getInt32(bit >> 3, true) >> (bit & 7)
    into[i] = word & mask
    into[(i + 1) | 0] = (word >> width) & mask
    if (step < 4) continue
    into[(i + 2) | 0] = (word >> twice) & mask
    into[(i + 3) | 0] = (word >> thrice) & mask
  }
}

/**
 * Reads levels or dictionary indices, which are runs of one value and runs of packed ones. The library's own reader
 * takes several times as long, and trusts the lengths that it finds.
 */
export class RunReader {
  private readonly cursor: { view: DataView; offset: number }
  private readonly bits: number
  /** How many values the current run still has. */
  private left = 0
  /** Where the next of them is, or -1 if they are all `value`. */
  private bit = -1
  private value = 0

  constructor(
    bytes: Uint8Array,
    private readonly width: number,
  ) {
    if (width > MOST_BITS) throw new Error(`its indices have ${width} bits`)
    const padded = allocate(Uint8Array, bytes.length + SPARE).fill(0, bytes.length)
    copyBytes(bytes, padded)
    this.cursor = { view: viewOf(padded), offset: 0 }
    this.bits = Math.min(8 * bytes.length, 2 ** 31 - 1)
    if (width === 0) this.left = 1 << MOST_BITS
  }

  take(count: number): Int32Array {
    const into = allocate(Int32Array, count + SPARE)
    for (let filled = 0; filled < count; ) {
      if (this.left === 0) this.startRun()
      const { bit, width } = this
      const end = Math.min(filled + this.left, count)
      if (bit < 0) into.fill(this.value, filled, end)
      else {
        this.bit += (end - filled) * width
        if (this.bit > this.bits) throw endsTooSoon()
        unpack(this.cursor.view, bit, width, into, filled, end)
      }
      this.left -= end - filled
      filled = end
    }
    return into.subarray(0, count)
  }

  private startRun(): void {
    const { cursor, width } = this
    if (8 * cursor.offset >= this.bits) throw endsTooSoon()
    const header = readVarInt(cursor)
    const length = header >>> 1
    const isPacked = (header & 1) === 1
    this.left = isPacked ? 8 * length : length
    this.bit = isPacked ? 8 * cursor.offset : -1
    this.value = cursor.view.getInt32(cursor.offset, true) & ((1 << width) - 1)
    cursor.offset += isPacked ? length * width : (width + 7) >> 3
    // Some writers leave out the padding of the last eight packed values.
    if (!isPacked && 8 * cursor.offset > this.bits) throw endsTooSoon()
  }
}

/** Whether the first run repeats `value` at least `count` times, as the levels of a page with no null do. */
export function isOneRun(bytes: Uint8Array, value: number, count: number): boolean {
  const reader = { view: viewOf(bytes), offset: 0 }
  const header = bytes.length > 0 ? readVarInt(reader) : 1
  return (header & 1) === 0 && header >>> 1 >= count && bytes[reader.offset] === value
}
