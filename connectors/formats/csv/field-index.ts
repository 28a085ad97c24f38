import { CR, LF, QUOTE } from './syntax.js'

/** Where the records and fields of a chunk lie, as far as it has been read. */
export interface FieldIndex {
  /** One bit for each byte that may end a field or be a quote. */
  marks: Int32Array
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

/** Room for the worst case. The system backs only the pages that are used. */
const roomFor = (bytes: number) => ({
  marks: new Int32Array(bytes / 32 + 1),
  bounds: new Int32Array(2 * bytes + 4),
  records: new Int32Array(bytes + 4),
  lines: new Int32Array(bytes / 2 + 2),
})

let kept: ReturnType<typeof roomFor> | undefined

/** Its arrays serve the next chunk too, so what is wanted must be borrowed. */
export function startIndex(bytes: Uint8Array, delimiter: number): FieldIndex {
  kept ??= roomFor(LARGEST_KEPT)
  const { marks, bounds, records, lines } = bytes.length > LARGEST_KEPT ? roomFor(bytes.length) : kept
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2)
  markAll(words, delimiter, new Uint16Array(marks.buffer))
  // A mark on a byte that needs none does no harm, so the last few bytes all get one.
  marks[bytes.length >> 5] = ~(-1 << (bytes.length & 31))
  return { marks, bounds, records, lines, rows: 0, at: 0, line: 0 }
}

/** Counts in a row whose bounds have been written. */
export function addRow(index: FieldIndex, start: number, end: number): void {
  index.records[2 * index.rows] = start
  index.records[2 * index.rows + 1] = end
  index.lines[index.rows++] = index.line
}

/**
 * Sets the top bit of each of four bytes that is the delimiter, a quote or a control character, and now and then that of
 * the byte after. It stands for `byte === delimiter || byte === QUOTE || byte < 0x20`.
 */
function marksOf(word: number, fourDelimiters: number): number {
  // A wanted byte makes one of the differences negative. The first xor swaps the quote with the space.
  return (((word ^ 0x02020202) - 0x21212121) | ((word ^ fourDelimiters) - 0x01010101)) & ~word & 0x80808080
}

/** The marks of eight bytes, as eight bits. */
const marksAt = (words: Int32Array, at: number, fourDelimiters: number): number =>
  Math.imul((marksOf(words[at], fourDelimiters) >>> 7) | (marksOf(words[at | 1], fourDelimiters) >>> 3), 0x01020408) >>>
  24

/** A pass of its own has no branch to mispredict. */
function markAll(words: Int32Array, delimiter: number, marks: Uint16Array): void {
  const four = Math.imul(delimiter, 0x01010101)
  for (let i = 0, count = words.length >> 2; i < count; i++) {
    marks[i] = marksAt(words, i << 2, four) | (marksAt(words, (i << 2) | 2, four) << 8)
  }
}

/**
 * Indexes records for as long as they are strict RFC 4180 and have `width` fields. It stops at the start of any other,
 * and of one that has no line end.
 */
export function indexRegular(bytes: Uint8Array, delimiter: number, width: number, index: FieldIndex): void {
  const { marks, bounds, records, lines } = index
  const { length } = bytes
  // `| 0` tells V8 that these are small integers, and spares the checks for overflow.
  const separator = delimiter | 0
  let start = index.at | 0
  let count = Math.imul(index.rows, width + 1)
  let lastField = (count + width) | 0
  let outside = 1
  let closed = -2
  let innerLines = 0
  bounds[count++] = start - 1

  for (let base = start & ~31, unread = -1 << start; base < length; base += 32, unread = -1) {
    let pending = marks[base >> 5] & unread
    while (pending !== 0) {
      const mark = pending & (-pending | 0)
      const at = base | (31 ^ Math.clz32(mark))
      const byte = bytes[at]
      pending ^= mark

      if (byte === separator) {
        bounds[count] = at
        count = (count + outside) | 0
      } else if (byte === QUOTE) {
        if (outside === 0) {
          const next = at + 1 < length ? bytes[at + 1] : 0
          // Where every field is quoted, `","` is taken in one step, if it lies within these 32 bytes.
          if (next === separator && (pending & (mark << 2)) !== 0 && bytes[at + 2] === QUOTE) {
            bounds[count++] = at + 1
            pending &= ~((mark << 1) | (mark << 2))
            continue
          }
          if (next !== separator && next !== LF && next !== CR && next !== QUOTE) return
          closed = at
        } else if (at !== bounds[count - 1] + 1 && at !== closed + 1) return
        outside ^= 1
      } else if ((byte === LF || byte === CR) && at >= start) {
        if (byte === CR && at + 1 === length) return
        const next = byte === CR && bytes[at + 1] === LF ? at + 2 : at + 1
        if (outside === 0) {
          innerLines += 2 - (next - at)
          continue
        }
        // A record that is too short has nothing but delimiters.
        if (count !== lastField || at - start < width) return
        const row = index.rows++
        bounds[count++] = at
        records[2 * row] = start
        records[2 * row + 1] = at
        lines[row] = index.line
        index.line += 1 + innerLines
        innerLines = 0
        index.at = start = next
        lastField = (count + width) | 0
        bounds[count++] = start - 1
      }
    }
  }
}
