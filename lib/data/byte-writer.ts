import { allocateOutput } from './scratch.js'

/** Below this many bytes, a loop over words is faster than a call into Node. */
const LONG_COPY = 256
/** The same for characters. */
const LONG_TEXT = 24

/** `into.set(from, at)`, which V8 does a byte at a time when either is shared between threads. */
export function copyBytes(from: Uint8Array, into: Uint8Array, at = 0): void {
  if (from.length > 0) Buffer.prototype.fill.call(into, from, at, at + from.length)
}

/** A growing buffer for encoders. `byte` and `copy` write only into room that `reserve` has made. */
export class ByteWriter {
  bytes: Buffer
  view: DataView
  length = 0

  constructor(capacity = 1 << 16) {
    this.bytes = Buffer.allocUnsafeSlow(capacity)
    this.view = new DataView(this.bytes.buffer)
  }

  reserve(count: number): void {
    // Copies go by whole words, so they may run a little past their end.
    if (this.length + count + 8 > this.bytes.length) this.grow(count + 8)
  }

  private grow(count: number): void {
    const bytes = Buffer.allocUnsafeSlow(Math.max(2 * this.bytes.length, this.length + count))
    this.bytes.copy(bytes, 0, 0, this.length)
    this.bytes = bytes
    this.view = new DataView(bytes.buffer)
  }

  byte(value: number): void {
    this.bytes[this.length++] = value
  }

  /** Appends part of `from`. `view` is a view of the same bytes. */
  copy(from: Uint8Array, view: DataView, start: number, end: number): void {
    const count = end - start
    const { view: target, length } = this
    if (count > LONG_COPY || end + 8 > from.length) copyBytes(from.subarray(start, end), this.bytes, length)
    else {
      for (let i = 0; i < count; i += 8) {
        target.setInt32(length + i, view.getInt32(start + i, true), true)
        target.setInt32(length + i + 4, view.getInt32(start + i + 4, true), true)
      }
    }
    this.length = length + count
  }

  /** Appends text as UTF-8, and makes its own room for that and for one more byte. */
  text(text: string): void {
    this.reserve(3 * text.length + 1)
    if (text.length > LONG_TEXT || !this.shortText(text)) this.length += this.bytes.write(text, this.length)
  }

  /** Gives up at a surrogate. */
  private shortText(text: string): boolean {
    const { bytes } = this
    let at = this.length
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i)
      if (unit < 0x80) bytes[at++] = unit
      else if (unit >> 11 === 0xd800 >> 11) return false
      else {
        if (unit >= 0x800) bytes[at++] = 0xe0 | (unit >> 12)
        bytes[at++] = (unit >= 0x800 ? 0x80 : 0xc0) | ((unit >> 6) & 0x3f)
        bytes[at++] = 0x80 | (unit & 0x3f)
      }
    }
    this.length = at
    return true
  }

  /** Gives a copy of what was written, and starts again. */
  take(): Uint8Array {
    const taken = allocateOutput(this.length)
    copyBytes(this.bytes.subarray(0, this.length), taken)
    this.length = 0
    return taken
  }
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length)

/** `Buffer.concat`, but as a plain `Uint8Array`, since a second class of bytes would slow every loop that sees both. */
export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0))
  let at = 0
  for (const part of parts) {
    copyBytes(part, joined, at)
    at += part.length
  }
  return joined
}

const spelling = new ByteWriter(64)

/** What `print` appends for a value, as a string. */
export function textOf<Value>(print: (out: ByteWriter, value: Value) => void, value: Value): string {
  spelling.length = 0
  print(spelling, value)
  return spelling.bytes.toString('utf8', 0, spelling.length)
}
