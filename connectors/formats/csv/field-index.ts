import { viewOf } from '../../../lib/data/byte-writer.js'
import { CR, LF, QUOTE } from './syntax.js'

/** Where the records and fields of a chunk lie, as far as it has been read. */
export interface FieldIndex {
  /** For each row: the position before its first field, then the position after each field. */
  bounds: Int32Array
  /** For each row: where its record starts and ends. */
  records: Int32Array
  lines: Int32Array
  rows: number
  /** Where the next record starts, and its line. */
  at: number
  line: number
}

const LARGEST_KEPT = 2 << 20
let kept: Pick<FieldIndex, 'bounds' | 'records' | 'lines'> | undefined

/** An index with room for the worst case. Its arrays serve the next chunk too, so what is wanted must be copied out. */
export function emptyIndex(length: number): FieldIndex {
  const roomFor = (bytes: number) => ({
    bounds: new Int32Array(2 * bytes + 4),
    records: new Int32Array(bytes + 4),
    lines: new Int32Array(bytes / 2 + 2),
  })
  kept ??= roomFor(LARGEST_KEPT)
  const { bounds, records, lines } = length > LARGEST_KEPT ? roomFor(length) : kept
  return { bounds, records, lines, rows: 0, at: 0, line: 0 }
}

/**
 * One bit for each of 32 bytes that is the delimiter, a quote or a control character. It stands for
 * `byte === delimiter || byte === QUOTE || byte < 0x20`, on four bytes at a time.
 */
function marksIn(view: DataView, base: number, fourDelimiters: number): number {
  let marks = 0
  for (let i = 0; i < 32; i += 4) {
    const word = view.getInt32(base + i, true)
    const ascii = word & 0x7f7f7f7f
    // Each sum carries into a byte's top bit unless the byte is wanted. The xor swaps the quote with the space.
    const unwanted = ((ascii ^ 0x02020202) + 0x5f5f5f5f) & ((ascii ^ fourDelimiters) + 0x7f7f7f7f)
    const wanted = ~(unwanted | word) & 0x80808080
    marks |= (Math.imul(wanted >>> 7, 0x10204080) >>> 28) << i
  }
  return marks
}

/**
 * Indexes records for as long as they are strict RFC 4180 and have `width` fields. It stops at the start of any other,
 * and of one that has no line end.
 */
export function indexRegular(bytes: Uint8Array, delimiter: number, width: number, index: FieldIndex): void {
  const { bounds, records, lines } = index
  const { length } = bytes
  const view = viewOf(bytes)
  const fourDelimiters = Math.imul(delimiter, 0x01010101)
  let { rows, line, at: start } = index
  let count = rows * (width + 1)
  let lastField = count + width
  let outside = 1
  let closed = -2
  let innerLines = 0
  bounds[count++] = start - 1

  scan: for (let base = start; base < length; base += 32) {
    let marks = base + 32 <= length ? marksIn(view, base, fourDelimiters) : ~(-1 << (length - base))
    while (marks !== 0) {
      const mark = marks & -marks
      const at = base + 31 - Math.clz32(mark)
      const byte = bytes[at]
      marks ^= mark

      if (byte === delimiter) {
        bounds[count] = at
        count += outside
      } else if (byte === QUOTE) {
        if (outside === 0) {
          const next = at + 1 < length ? bytes[at + 1] : 0
          if (next !== delimiter && next !== LF && next !== CR && next !== QUOTE) break scan
          closed = at
        } else if (at !== bounds[count - 1] + 1 && at !== closed + 1) break scan
        outside ^= 1
      } else if ((byte === LF || byte === CR) && at >= start) {
        if (byte === CR && at + 1 === length) break scan
        const next = byte === CR && bytes[at + 1] === LF ? at + 2 : at + 1
        if (outside === 0) {
          innerLines += 2 - (next - at)
          continue
        }
        // A record that is too short has nothing but delimiters.
        if (count !== lastField || at - start < width) break scan
        bounds[count++] = at
        records[2 * rows] = start
        records[2 * rows + 1] = at
        lines[rows++] = line
        line += 1 + innerLines
        innerLines = 0
        start = next
        lastField = count + width
        bounds[count++] = start - 1
      }
    }
  }
  index.rows = rows
  index.at = start
  index.line = line
}
