import { viewOf } from './byte-writer.js'
import { type Codes, codesOf } from './codes.js'
import { encodeKeys } from './keys/key.js'
import { KeyTable } from './keys/key-table.js'
import { hashOfWords, isLong, KEY_WORDS, sameBytes, setWords } from './keys/key-words.js'
import { allocate } from './scratch.js'
import type { Rows, Spans, Vector } from './vector.js'

const SAMPLE_ROWS = 512
/** With more different values than this in the sample, finding the repeats costs more than it saves. */
const MOST_DIFFERENT = 0.95 * SAMPLE_ROWS

export interface Repeats {
  /** The first row with each value. */
  firsts: Rows
  /** For each of the rows, in their order, its value's place in `firsts`. */
  ids: Int32Array
  /** How many rows have each value. */
  counts: Int32Array
}

const RECENT_BITS = 15
/** By hash, the last value that had it. It is only a guess, so it is never cleared. */
const recent = new Uint16Array(1 << RECENT_BITS)
const MOST_VALUES = 1 << 14
const words = new Int32Array(KEY_WORDS * MOST_VALUES)
const starts = new Int32Array(MOST_VALUES)

/** Goes by how cells are written, quotes and all. With no decoding and no probing, it takes a third of the time. */
function findSpellings({ bytes, bounds, stride, offset }: Spans, rows: Rows, { firsts, ids, counts }: Repeats): number {
  const view = viewOf(bytes)
  const limit = bytes.length | 0
  let next = 0
  for (let i = 0; i < rows.length; i++) {
    const at = (Math.imul(rows[i], stride) + offset) | 0
    const start = (bounds[at] + 1) | 0
    const end = Math.max(start, bounds[(at + 1) | 0])
    setWords(words, next, view, limit, start, end)
    const own = Math.imul(next, KEY_WORDS)
    const slot = hashOfWords(words, own) >>> (32 - RECENT_BITS)
    let id = recent[slot]
    const other = Math.imul(id, KEY_WORDS)
    const isRepeat =
      id < next &&
      words[own] === words[other] &&
      words[(own + 1) | 0] === words[(other + 1) | 0] &&
      words[(own + 2) | 0] === words[(other + 2) | 0] &&
      (!isLong(words[(own + 2) | 0]) || sameBytes(view, starts[id], view, start, (end - start) | 0))
    if (!isRepeat) {
      id = next++
      if (next === MOST_VALUES || (next > MOST_DIFFERENT && i < SAMPLE_ROWS)) return 0
      recent[slot] = id
      firsts[id] = rows[i]
      starts[id] = start
      counts[id] = 0
    }
    ids[i] = id
    counts[id] = (counts[id] + 1) | 0
  }
  return next
}

/** Past this many codes for each row, clearing their table would cost more than the search. */
const MOST_CODES_PER_ROW = 16

function findCodes({ byRow, count }: Codes, rows: Rows, { firsts, ids, counts }: Repeats): number {
  const idOfCode = allocate(Int32Array, count).fill(-1)
  let next = 0
  for (let i = 0; i < rows.length; i++) {
    const code = byRow[rows[i]]
    let id = idOfCode[code]
    if (id < 0) {
      id = idOfCode[code] = next++
      firsts[id] = rows[i]
      counts[id] = 0
    }
    ids[i] = id
    counts[id] = (counts[id] + 1) | 0
  }
  return next
}

/** Like `findSpellings`, it fills in the repeats and gives the number of values, or 0 if the sample has too many. */
function findKeys(vectors: readonly Vector[], size: number, rows: Rows, { firsts, ids, counts }: Repeats): number {
  const table = new KeyTable()
  const sample = rows.subarray(0, SAMPLE_ROWS)
  table.add(encodeKeys(vectors, sample, size), sample)
  if (table.size > MOST_DIFFERENT) return 0
  const byRow = table.add(encodeKeys(vectors, rows, size), rows)
  counts.fill(0, 0, table.size)
  for (let i = 0; i < rows.length; i++) {
    ids[i] = byRow[rows[i]]
    if (counts[ids[i]]++ === 0) firsts[ids[i]] = rows[i]
  }
  return table.size
}

type Search = (repeats: Repeats) => number

function found({ length }: Rows, search: Search): Repeats | undefined {
  const firsts = allocate(Int32Array, length)
  const ids = allocate(Int32Array, length)
  const counts = allocate(Int32Array, length)
  const count = search({ firsts, ids, counts })
  return count > 0 ? { firsts: firsts.subarray(0, count), ids, counts: counts.subarray(0, count) } : undefined
}

function searchOfCells(vector: Vector, rows: Rows): Search | undefined {
  const codes = codesOf(vector)
  if (codes && codes.count <= MOST_CODES_PER_ROW * rows.length) return (repeats) => findCodes(codes, rows, repeats)
  const isPlain = vector.kind === 'spans' && !vector.nulls && !vector.sparse
  return isPlain ? (repeats) => findSpellings(vector, rows, repeats) : undefined
}

/**
 * Finds the rows of a batch that repeat earlier ones in some columns, so that the rest of the work is done once for each
 * value. Gives nothing if few do. Now and then a value is listed twice.
 */
export function repeatsIn(vectors: readonly Vector[], rows: Rows, size: number): Repeats | undefined {
  const search = vectors.length === 1 ? searchOfCells(vectors[0], rows) : undefined
  return found(rows, search ?? ((repeats) => findKeys(vectors, size, rows, repeats)))
}

/** As `repeatsIn`, for cells that are the very same, which 1.0 and 1.00 are not. Gives nothing if that is slow to tell. */
export function sameCellsIn(vector: Vector, rows: Rows): Repeats | undefined {
  const search = searchOfCells(vector, rows)
  return search && found(rows, search)
}
