import { isUtf8 } from 'node:buffer'
import { type ByteWriter, copyBytes, viewOf } from '../../../../lib/data/byte-writer.js'
import { bufferOf } from '../../../../lib/data/convert.js'
import { Problem } from '../../../../lib/data/problem.js'
import { allocate } from '../../../../lib/data/scratch.js'
import { narrow, type Whole } from '../../../../lib/data/whole.js'

/** Bytes that cannot be what their schema says, so that nothing after them can be trusted either. */
export class Damage extends Error {}

/** The bytes end before the value does. */
export class Overrun extends Damage {
  override message = 'a value runs past the end of the data'
}

/** The values would take more memory than the cursor has room for. */
export class Overflow extends Damage {
  override message = 'the data holds too many values for its size'
}

export const notUtf8 = new Problem('bad_encoding', 'a string is not UTF-8')

/** Apart from its callers, which stay small enough to be inlined. */
function refuse(value: Whole, why: string): never {
  throw new Damage(`${value} ${why}`)
}

/** Reads Avro's binary encoding, and trusts none of it. */
export class Cursor {
  readonly view: DataView
  readonly buffer: Buffer
  at = 0
  end: number
  /** Roughly the memory that decoded values may still take. */
  room = Number.POSITIVE_INFINITY
  /** The record being read. */
  row = 0
  /** The first problem of each record that is whole, but holds a value that cannot be used. */
  readonly problems = new Map<number, Problem>()

  constructor(readonly bytes: Uint8Array) {
    this.view = viewOf(bytes)
    this.buffer = bufferOf(bytes)
    this.end = bytes.length
  }

  fail(problem: Problem, column: string): void {
    if (!this.problems.has(this.row)) this.problems.set(this.row, problem.in(column))
  }

  spend(room: number): void {
    this.room -= room
    if (this.room < 0) throw new Overflow()
  }

  long(): Whole {
    const { at } = this
    if (at >= this.end) throw new Overrun()
    const byte = this.bytes[at]
    if (byte >= 0x80) return this.longerLong()
    this.at = at + 1
    return (byte >> 1) ^ -(byte & 1)
  }

  private longerLong(): Whole {
    const { bytes, end } = this
    let { at } = this
    let low = 0
    for (let shift = 0; shift < 28; shift += 7) {
      if (at >= end) throw new Overrun()
      const byte = bytes[at++]
      low |= (byte & 0x7f) << shift
      if (byte < 0x80) {
        this.at = at
        return (low >> 1) ^ -(low & 1)
      }
    }
    this.at = at
    return this.longAbove(low)
  }

  /** The rest of a long, after its lowest 28 bits. */
  private longAbove(low: number): Whole {
    let high = 0
    for (let weight = 1, byte = 0x80; byte >= 0x80; weight *= 128) {
      byte = this.bytes[this.take(1)]
      if (weight === 2 ** 35 && byte > 1) throw new Damage('a number has more than 64 bits')
      high += (byte & 0x7f) * weight
    }
    if (high < 2 ** 25) {
      const half = high * 2 ** 27 + (low >> 1)
      return low & 1 ? -half - 1 : half
    }
    const half = (BigInt(high) << 27n) + BigInt(low >> 1)
    return narrow(low & 1 ? -half - 1n : half)
  }

  int(): number {
    const value = this.long()
    return typeof value === 'number' && (value | 0) === value ? value : refuse(value, 'is too large for an int')
  }

  boolean(): number {
    const byte = this.bytes[this.take(1)]
    return byte <= 1 ? byte : refuse(byte, 'is not a boolean')
  }

  /** Which of `count` branches or symbols follows. */
  choice(count: number): number {
    const index = this.long()
    return index >= 0 && index < count ? (index as number) : refuse(index, 'is no member of its union or enum')
  }

  /** Steps over some bytes, and gives where they start. */
  take(count: number): number {
    const start = this.at
    if (count > this.end - start) throw new Overrun()
    this.at = start + count
    return start
  }

  /** Steps over a length and that many bytes, and gives where those start. */
  sized(): number {
    const length = this.long()
    return typeof length === 'number' && length >= 0 ? this.take(length) : refuse(length, 'is not a length')
  }

  /** How many items of an array or a map come next. */
  count(): number {
    const count = Number(this.long())
    // A negative count is followed by the size of its items, for readers that skip them.
    if (count < 0) this.long()
    return Math.abs(count)
  }

  /** Fails the record unless the bytes from `start` up to the cursor are UTF-8. */
  checkText(start: number, column: string): void {
    const { bytes, at: end } = this
    let at = start
    // A call into Node costs more than a short string does, so the commonest characters are passed here.
    for (; at < end; at++) {
      if (bytes[at] < 0x80) continue
      if (bytes[at] < 0xc2 || bytes[at] > 0xdf || at + 1 === end || bytes[at + 1] >> 6 !== 2) break
      at++
    }
    if (at < end && !isUtf8(bytes.subarray(at, end))) this.fail(notUtf8, column)
  }
}

/** As `joinBytes`, for bytes that live only as long as their batch. */
export function joinInScratch(parts: readonly Uint8Array[]): Uint8Array {
  const length = parts.reduce((sum, part) => sum + part.length, 0)
  const joined = allocate(Uint8Array, length)
  for (let i = 0, at = 0; i < parts.length; at += parts[i++].length) copyBytes(parts[i], joined, at)
  return joined
}

const LONGEST_LONG = 10

/** Appends a long, and makes its own room. */
export function writeLong(out: ByteWriter, value: Whole): void {
  out.reserve(LONGEST_LONG)
  if (typeof value === 'bigint') {
    let rest = (value << 1n) ^ (value >> 63n)
    for (; rest >= 128n; rest >>= 7n) out.byte(Number(rest & 127n) | 0x80)
    out.byte(Number(rest))
    return
  }
  // The sign goes into the first byte by itself, as twice the value may not be exact.
  const half = value < 0 ? -value - 1 : value
  let byte = ((half & 63) << 1) | (value < 0 ? 1 : 0)
  for (let rest = Math.floor(half / 64); rest > 0; rest = Math.floor(rest / 128)) {
    out.byte(byte | 0x80)
    byte = rest & 0x7f
  }
  out.byte(byte)
}

export function writeBytes(out: ByteWriter, bytes: Uint8Array): void {
  out.reserve(bytes.length)
  copyBytes(bytes, out.bytes, out.length)
  out.length += bytes.length
}

export function writeSized(out: ByteWriter, bytes: Uint8Array): void {
  writeLong(out, bytes.length)
  writeBytes(out, bytes)
}
