import { isUtf8 } from 'node:buffer'
import { grown } from '../../../lib/data/arrays.js'
import { viewOf } from '../../../lib/data/byte-writer.js'
import { Problem } from '../../../lib/data/problem.js'
import { allocate } from '../../../lib/data/scratch.js'
import { hasQuote, mended, mendInQuotes } from '../csv/mended.js'
import { notUtf8 } from '../csv/problems.js'
import { CR, LF, QUOTE } from '../csv/syntax.js'
import type { Totals } from '../csv/totals.js'
import { isBlank, type Trim, trimField } from './spaces.js'

/** What every thread needs to decode the chunks of one fixed-width input. */
export interface FixedLayout {
  names: string[]
  /** For each field: its first character, and the one after its last. */
  places: number[]
  trims: Trim[]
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

const isInsideCharacter = (byte: number) => (byte & 0xc0) === 0x80

/** Sets the top bit of each byte that is a control character, a quote or not ASCII. The xor swaps quote and space. */
const specialsIn = (word: number) => (((word ^ 0x02020202) - 0x21212121) | word) & 0x80808080

/** The first such byte from `from`, or else the length. */
function nextSpecial(view: DataView, from: number, length: number): number {
  let at = from
  for (const last = (length - 8) | 0; at <= last; at = (at + 8) | 0) {
    const low = specialsIn(view.getInt32(at, true))
    const high = specialsIn(view.getInt32((at + 4) | 0, true))
    if ((low | high) === 0) continue
    const marks = (low >>> 7) | (high >>> 3)
    const bits = Math.imul(marks, 0x01020408) >>> 24
    return (at + 31 - Math.clz32(bits & -bits)) | 0
  }
  while (at < length && (specialsIn(view.getUint8(at)) & 0x80) === 0) at++
  return at
}

/** Reads one line after another into the bounds of their fields. */
export class LineIndexer {
  rows = 0
  private bounds: Int32Array
  private readonly rowsWithQuotes: number[] = []
  private readonly places: Int32Array
  private readonly view: DataView
  /** Spares each line a check of its own. */
  private readonly isAllUtf8: boolean

  /** For each byte of the current line that continues a character: the number of characters up to that one. */
  private readonly continuations: Int32Array
  private continuationCount = 0
  private isAscii = true
  private hasQuote = false

  constructor(
    private readonly bytes: Uint8Array,
    private readonly layout: FixedLayout,
  ) {
    this.places = Int32Array.from(layout.places)
    this.view = viewOf(bytes)
    this.isAllUtf8 = isUtf8(bytes)
    this.continuations = allocate(Int32Array, 3 * layout.width + 1)
    this.bounds = allocate(Int32Array, 2 * layout.names.length * (Math.ceil(bytes.length / (layout.width + 1)) + 1))
  }

  endOfLine(start: number): number {
    const { bytes, view, continuations } = this
    let [at, count] = [start, 0]
    this.isAscii = true
    this.hasQuote = false
    for (; ; at++) {
      at = nextSpecial(view, at, bytes.length)
      if (at === bytes.length || bytes[at] === LF || bytes[at] === CR) break
      if (bytes[at] === QUOTE) this.hasQuote = true
      if (bytes[at] >= 0x80) this.isAscii = false
      if (!isInsideCharacter(bytes[at])) continue
      if (count < continuations.length) continuations[count] = at - start - count
      count++
    }
    this.continuationCount = this.layout.countsBytes ? 0 : count
    return at
  }

  /** Adds the line that `endOfLine` has just found. */
  add(start: number, end: number): Problem | undefined {
    const { bytes, layout, isAscii } = this
    const { width } = layout
    if (!isAscii && !this.isAllUtf8 && !isUtf8(bytes.subarray(start, end))) return notUtf8
    const length = end - start - this.continuationCount
    const isShort = length < layout.shortest && length !== layout.lastStart
    const isLong = length > width && !isBlank(bytes, start + this.bytesBefore(width), end)
    if (isShort || isLong) return wrongLength(length, end - start, layout)
    if (!isAscii && layout.countsBytes && this.splitsCharacter(start, end)) return splitCharacter
    this.addBounds(start, end, length)
    if (this.hasQuote) this.rowsWithQuotes.push(this.rows)
    this.rows++
    return undefined
  }

  /** The bytes that the line's first characters take. */
  private bytesBefore(place: number): number {
    const { continuations } = this
    let [low, high] = [0, Math.min(this.continuationCount, continuations.length)]
    while (low < high) {
      const middle = (low + high) >> 1
      if (continuations[middle] <= place) low = middle + 1
      else high = middle
    }
    return place + low
  }

  private splitsCharacter(start: number, end: number): boolean {
    return this.places.some((place) => start + place < end && isInsideCharacter(this.bytes[start + place]))
  }

  private addBounds(start: number, end: number, length: number): void {
    const { places } = this
    const slot = Math.imul(this.rows, places.length)
    if (slot + places.length > this.bounds.length) this.bounds = grown(this.bounds, 2 * this.bounds.length)
    const { bounds } = this
    if (this.continuationCount === 0 && length >= this.layout.width) {
      for (let i = 0; i < places.length; i++) bounds[(slot + i) | 0] = (start + places[i]) | 0
    } else for (let i = 0; i < places.length; i++) bounds[slot + i] = Math.min(end, start + this.bytesBefore(places[i]))
  }

  /** Trims the cells, and gives their bounds as a `Spans` has them. One field at a time, branches are foreseeable. */
  finish(): Int32Array {
    const stride = this.places.length
    const bounds = this.bounds.subarray(0, this.rows * stride)
    for (const [field, trim] of this.layout.trims.entries()) trimField(this.view, bounds, 2 * field, stride, trim)
    for (const row of this.rowsWithQuotes) mendQuotes(this.bytes, bounds, row * stride, (row + 1) * stride)
    return bounds
  }
}

/** The cells are read as those of CSV, where a quote stands only inside quotes. */
function mendQuotes(bytes: Uint8Array, bounds: Int32Array, from: number, to: number): void {
  for (let slot = from; slot < to; slot += 2) {
    const start = bounds[slot] + 1
    const end = bounds[slot + 1]
    if (!hasQuote(bytes, start, end)) continue
    bounds[slot] = bytes.length + mended.length - 1
    mendInQuotes(bytes, start, end)
    bounds[slot + 1] = bytes.length + mended.length
  }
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
