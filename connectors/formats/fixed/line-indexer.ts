import { isUtf8 } from 'node:buffer'
import { ByteWriter, joinBytes, viewOf } from '../../../lib/data/byte-writer.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { Problem } from '../../../lib/data/problem.js'
import { allocate } from '../../../lib/data/scratch.js'
import { notUtf8 } from '../csv/problems.js'
import { CR, inQuotes, LF, QUOTE, SPACE } from '../csv/syntax.js'
import type { Totals } from '../csv/totals.js'

/** What every thread needs to decode the chunks of one fixed-width input. */
export interface FixedLayout {
  names: string[]
  /** For each field: its first character, the one after its last, and whether spaces go from its left and its right. */
  places: number[]
  /** Places and lengths are in bytes of UTF-8, and not in characters. */
  countsBytes: boolean
  /** The characters in a whole line, and the fewest that a line may have. */
  width: number
  shortest: number
  /** Where the last field starts. A line that ends there has only lost a blank. */
  lastStart: number
  nullValues: string[]
  totals: Totals
}

/** Old DOS programs end a file with it. */
const END_OF_FILE = 0x1a

/** Cells that were written again, in quotes. They follow the chunk in its batch's bytes. */
const mended = new ByteWriter(256)

const isInsideCharacter = (byte: number) => (byte & 0xc0) === 0x80

/** The first byte from `from` that is a control character, a quote or not ASCII, or else the length. */
function nextSpecial(bytes: Uint8Array, view: DataView, from: number): number {
  let at = from
  for (; at + 4 <= bytes.length; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    // The xor swaps the quote with the space.
    if (((((word ^ 0x02020202) - 0x21212121) | word) & 0x80808080) !== 0) break
  }
  while (at < bytes.length && bytes[at] >= SPACE && bytes[at] < 0x80 && bytes[at] !== QUOTE) at++
  return at
}

/** Reads one line after another into the bounds of their fields. */
export class LineIndexer {
  rows = 0
  bounds: Int32Array
  private readonly places: Int32Array
  private readonly view: DataView
  /** Where each character of a line that is not ASCII starts. */
  private readonly offsets: Int32Array
  private isAscii = true
  private hasQuote = false

  constructor(
    private readonly bytes: Uint8Array,
    private readonly layout: FixedLayout,
  ) {
    this.places = Int32Array.from(layout.places)
    this.view = viewOf(bytes)
    this.offsets = allocate(Int32Array, layout.width + 1)
    this.bounds = allocate(Int32Array, 2 * layout.names.length * (Math.ceil(bytes.length / (layout.width + 1)) + 1))
    mended.length = 0
  }

  endOfLine(start: number): number {
    const { bytes, view } = this
    this.isAscii = true
    this.hasQuote = false
    for (let at = nextSpecial(bytes, view, start); ; at = nextSpecial(bytes, view, at + 1)) {
      if (at >= bytes.length || bytes[at] === LF || bytes[at] === CR) return Math.min(at, bytes.length)
      if (bytes[at] === QUOTE) this.hasQuote = true
      if (bytes[at] >= 0x80) this.isAscii = false
    }
  }

  /** Adds the line that `endOfLine` has just found. */
  add(start: number, end: number): Problem | undefined {
    const { bytes, layout, offsets, isAscii } = this
    const { width, countsBytes } = layout
    if (!isAscii && !isUtf8(bytes.subarray(start, end))) return notUtf8
    const byBytes = isAscii || countsBytes
    const length = byBytes ? end - start : this.placeCharacters(start, end)
    const isShort = length < layout.shortest && length !== layout.lastStart
    const isLong = length > width && !isBlank(bytes, byBytes ? start + width : offsets[width], end)
    if (isShort || isLong) return wrongLength(length, end - start, layout)
    if (!isAscii && countsBytes && this.splitsCharacter(start, end)) return splitCharacter
    this.addBounds(start, end, length, byBytes)
    return undefined
  }

  /** What the bounds are places in. */
  allBytes(): Uint8Array {
    return mended.length > 0 ? joinBytes([this.bytes, mended.bytes.subarray(0, mended.length)]) : this.bytes
  }

  private splitsCharacter(start: number, end: number): boolean {
    return this.places.some(
      (place, i) => i % 4 < 2 && start + place < end && isInsideCharacter(this.bytes[start + place]),
    )
  }

  private placeCharacters(start: number, end: number): number {
    const { bytes, offsets } = this
    let count = 0
    for (let at = start; at < end; at++) {
      if (isInsideCharacter(bytes[at])) continue
      if (count < offsets.length) offsets[count] = at
      count++
    }
    return count
  }

  private addBounds(start: number, end: number, length: number, byBytes: boolean): void {
    const { bytes, places, offsets, hasQuote } = this
    const stride = places.length >> 1
    let slot = Math.imul(this.rows++, stride)
    if (slot + stride > this.bounds.length) this.bounds = doubled(this.bounds)
    const { bounds } = this
    for (let i = 0; i < places.length; i += 4) {
      let first = places[i] >= length ? end : byBytes ? start + places[i] : offsets[places[i]]
      let last = places[i + 1] >= length ? end : byBytes ? start + places[i + 1] : offsets[places[i + 1]]
      if (places[i + 3] === 1) while (first < last && bytes[last - 1] === SPACE) last--
      if (places[i + 2] === 1) while (first < last && bytes[first] === SPACE) first++
      if (hasQuote && bytes.subarray(first, last).includes(QUOTE)) {
        const text = inQuotes(bufferOf(bytes).toString('utf8', first, last))
        first = bytes.length + mended.length
        mended.text(text)
        last = bytes.length + mended.length
      }
      bounds[slot++] = first - 1
      bounds[slot++] = last
    }
  }
}

function doubled(array: Int32Array): Int32Array {
  const larger = new Int32Array(2 * array.length)
  larger.set(array)
  return larger
}

export function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] !== SPACE && bytes[at] !== END_OF_FILE) return false
  return true
}

const splitCharacter = new Problem('bad_encoding', 'a field ends inside a character; check the lengths, and lengthsIn')

function wrongLength(length: number, byteLength: number, { width, countsBytes }: FixedLayout): Problem {
  const unit = `${countsBytes ? 'byte' : 'character'}${length === 1 ? '' : 's'}`
  const problem = (code: string, fix: string) =>
    new Problem(code, `the line has ${length} ${unit} where there should be ${width}; ${fix}`)
  if (length > width) return problem('long_line', 'check the lengths and the encoding, or add a field for the rest')
  if (byteLength === width) return problem('short_line', 'it has that many bytes, so lengthsIn may need to be bytes')
  return problem('short_line', 'if it has only lost its last spaces, set shortLines to pad')
}
