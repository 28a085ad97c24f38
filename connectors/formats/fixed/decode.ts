import { isUtf8 } from 'node:buffer'
import type { BadRecord, Chunk, DecodedChunk } from '../../../lib/component/format.js'
import { noColumns } from '../../../lib/data/batch.js'
import { ByteWriter, joinBytes, viewOf } from '../../../lib/data/byte-writer.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { Problem } from '../../../lib/data/problem.js'
import { allRows } from '../../../lib/data/rows.js'
import { allocate } from '../../../lib/data/scratch.js'
import type { Spans } from '../../../lib/data/vector.js'
import { badRecord, markNulls } from '../csv/decode.js'
import { notUtf8 } from '../csv/problems.js'
import { afterLineEnd, CR, inQuotes, LF, QUOTE, SPACE, type Totals } from '../csv/syntax.js'

/** What every thread needs to decode the chunks of one fixed-width input. */
export interface FixedLayout {
  names: string[]
  /** For each field: its first character, the one after its last, and whether spaces go from its left and its right. */
  places: number[]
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
class LineIndexer {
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
    const { width } = layout
    if (!isAscii && !isUtf8(bytes.subarray(start, end))) return notUtf8
    const length = isAscii ? end - start : this.placeCharacters(start, end)
    if (length < layout.shortest && length !== layout.lastStart) return wrongLength(length, width)
    if (length > width && !isBlank(bytes, isAscii ? start + width : offsets[width], end))
      return wrongLength(length, width)
    this.addBounds(start, end, length)
    return undefined
  }

  private placeCharacters(start: number, end: number): number {
    const { bytes, offsets } = this
    let count = 0
    for (let at = start; at < end; at++) {
      if ((bytes[at] & 0xc0) === 0x80) continue
      if (count < offsets.length) offsets[count] = at
      count++
    }
    return count
  }

  private addBounds(start: number, end: number, length: number): void {
    const { bytes, places, offsets, isAscii, hasQuote } = this
    const stride = places.length >> 1
    let slot = Math.imul(this.rows++, stride)
    if (slot + stride > this.bounds.length) this.bounds = doubled(this.bounds)
    const { bounds } = this
    for (let i = 0; i < places.length; i += 4) {
      let first = places[i] >= length ? end : isAscii ? start + places[i] : offsets[places[i]]
      let last = places[i + 1] >= length ? end : isAscii ? start + places[i + 1] : offsets[places[i + 1]]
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

function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] !== SPACE && bytes[at] !== END_OF_FILE) return false
  return true
}

function wrongLength(length: number, width: number): Problem {
  const what = `the line has ${length} ${length === 1 ? 'character' : 'characters'} where there should be ${width}`
  if (length < width)
    return new Problem('short_line', `${what}; if it has only lost its last spaces, set shortLines to pad`)
  return new Problem('long_line', `${what}; check the lengths and the encoding, or add a field for the rest`)
}

export function decode({ bytes: chunk, layout, last, source }: Chunk<FixedLayout>): DecodedChunk {
  const indexer = new LineIndexer(chunk, layout)
  const records = allocate(Int32Array, chunk.length + 2)
  const lines = allocate(Int32Array, (chunk.length >> 1) + 1)
  const bad: BadRecord[] = []
  let [at, line, blank] = [0, 0, 0]
  mended.length = 0
  for (; at < chunk.length; line++) {
    const end = indexer.endOfLine(at)
    const next = afterLineEnd(chunk, end, last)
    if (next === undefined) break
    records[2 * indexer.rows] = at
    records[2 * indexer.rows + 1] = end
    lines[indexer.rows] = line
    // A whole line of spaces is a row of blanks, which is how one is written.
    if (end - at !== layout.width && isBlank(chunk, at, end)) blank++
    else {
      const problem = indexer.add(at, end)
      if (problem) bad.push(badRecord(chunk.subarray(at, end), line, problem))
    }
    at = next
  }

  const { rows: size } = indexer
  const bytes = mended.length > 0 ? joinBytes([chunk, mended.bytes.subarray(0, mended.length)]) : chunk
  const stride = 2 * layout.names.length
  const markers = layout.nullValues.map((marker) => Buffer.from(marker))
  const cells = { bytes, bounds: indexer.bounds.subarray(0, size * stride), stride }
  const columns = new Map(
    layout.names.map((name, index) => {
      const spans: Spans = {
        kind: 'spans',
        type: 'untyped',
        syntax: 'csv',
        ...cells,
        offset: 2 * index,
        delimiter: LF,
        nulls: undefined,
        notation: undefined,
      }
      if (markers.length > 0) spans.nulls = markNulls(spans, size, markers)
      return [name, spans]
    }),
  )
  const asRead = { kind: 'bytes', bytes, bounds: records.subarray(0, 2 * size) } as const
  const origin = { source, firstLine: 0, lines: lines.subarray(0, size), records: asRead }
  return {
    batch: { size, rows: allRows(size), columns, hidden: noColumns, origin },
    bad,
    blank,
    consumed: at,
    lines: line,
  }
}
