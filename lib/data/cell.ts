import { viewOf } from './byte-writer.js'
import { bufferOf } from './convert.js'
import { slotOf } from './sparse.js'
import type { Rows, Spans } from './vector.js'

const QUOTE = 0x22
const BACKSLASH = 0x5c
const LETTER_N = 0x6e

// Slicing a string is several times cheaper than decoding one, so ASCII cells are cut from decoded windows of their
// chunk. A slice keeps its window alive, which is why windows are small.
const WINDOW_BITS = 12
const WINDOW_LENGTH = (1 << WINDOW_BITS) + 256

/** What all cursors over the same bytes share. */
interface Views {
  bytes: Uint8Array
  view: DataView
  buffer: Buffer
  windows: string[] | undefined
}

/** Only one chunk's are kept, so that its windows die young. A `WeakMap` would hold them until a full collection. */
let latest: Views | undefined

function viewsOf(bytes: Uint8Array): Views {
  if (latest?.bytes !== bytes) latest = { bytes, view: viewOf(bytes), buffer: bufferOf(bytes), windows: undefined }
  return latest
}

/** A cursor over undecoded cells, and the one place that knows how they are laid out and escaped. */
export class Cell {
  /** While no cell is alive, a full collection drops their shape, and with it every loop that V8 optimised for it. */
  static readonly specimen = Cell.of('')

  /** A cell that holds one text for good, and is never moved. */
  static of(text: string): Cell {
    // Copies go by whole words, and so look a little past a cell.
    const bytes = new TextEncoder().encode(`${text}        `)
    const cell = new Cell({ bytes, bounds: new Int32Array(0), stride: 0, offset: 0 } as Spans)
    cell.end = bytes.length - 8
    return cell
  }

  readonly bytes: Uint8Array
  readonly view: DataView
  /** The current cell's content, inside any quotes. */
  start = 0
  end = 0

  private quotes = 0
  private readonly bounds: Int32Array
  private readonly stride: number
  private readonly offset: number
  private readonly nulls: Uint8Array | undefined
  private readonly sparse: Rows | undefined
  private readonly escape: number
  private readonly views: Views

  constructor({ bytes, bounds, stride, offset, nulls, sparse, syntax }: Spans) {
    this.bytes = bytes
    this.views = viewsOf(bytes)
    this.view = this.views.view
    this.bounds = bounds
    this.stride = stride
    this.offset = offset
    this.nulls = nulls
    this.sparse = sparse
    this.escape = syntax === 'json' ? BACKSLASH : QUOTE
  }

  /** Moves to a row's cell. Gives false if it is null: by a marker, or in JSON by being `null` or absent. */
  seek(row: number): boolean {
    const slot = this.sparse === undefined ? row : slotOf(this.sparse, row)
    // `imul` and `| 0` spare the checks for overflow.
    const at = (Math.imul(slot, this.stride) + this.offset) | 0
    const start = (this.bounds[at] + 1) | 0
    const end = this.bounds[(at + 1) | 0]
    const first = start < end ? this.bytes[start] : 0
    const quotes = first === QUOTE ? 1 : 0
    this.start = (start + quotes) | 0
    this.end = (end - quotes) | 0
    this.quotes = quotes
    if (this.escape === BACKSLASH) return first !== 0 && first !== LETTER_N
    return this.nulls === undefined || this.nulls[row] === 0
  }

  get quoted(): boolean {
    return this.quotes === 1
  }

  /** Whether the content has escapes, and so differs from the UTF-8 of its text. */
  isEscaped(): boolean {
    if (!this.quoted) return false
    for (let at = this.start; at < this.end; at++) if (this.bytes[at] === this.escape) return true
    return false
  }

  /** The content as text. For JSON other than a string, that is its source. */
  text(): string {
    const { start, end } = this
    if (start >= end) return ''
    const { buffer } = this.views
    if (!this.isEscaped()) return this.isAscii() ? this.latin1() : buffer.toString('utf8', start, end)
    if (this.escape === BACKSLASH) return JSON.parse(buffer.toString('utf8', start - 1, end + 1))
    return buffer.toString('utf8', start, end).replaceAll('""', '"')
  }

  isAscii(): boolean {
    const { bytes, view, start, end } = this
    const last = (end - 4) | 0
    if (last < start) return (bytes[start] | bytes[(start + end) >>> 1] | bytes[end - 1]) < 0x80
    let bits = view.getInt32(last, true)
    for (let at = start; at < last; at = (at + 4) | 0) bits |= view.getInt32(at, true)
    return (bits & 0x80808080) === 0
  }

  /** A character for each byte of the content, which is its text if it is ASCII. */
  latin1(): string {
    const { views, start, end } = this
    const index = start >> WINDOW_BITS
    const base = index << WINDOW_BITS
    if (end - base > WINDOW_LENGTH) return views.buffer.toString('latin1', start, end)
    views.windows ??= new Array((this.bytes.length >> WINDOW_BITS) + 1)
    views.windows[index] ??= views.buffer.toString('latin1', base, base + WINDOW_LENGTH)
    return views.windows[index].slice(start - base, end - base)
  }
}
