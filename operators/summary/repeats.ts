import { viewOf } from '../../lib/data/byte-writer.js'
import { encodeKeys } from '../../lib/data/keys/key.js'
import { KeyTable } from '../../lib/data/keys/key-table.js'
import { hashOfWords, isLong, KEY_WORDS, sameBytes, setWords } from '../../lib/data/keys/key-words.js'
import { allocate } from '../../lib/data/scratch.js'
import type { Rows, Spans, Vector } from '../../lib/data/vector.js'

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

/**
 * Finds the rows of a batch that repeat earlier ones in some columns, so that the rest of the work is done once for each
 * value. Gives nothing if few do. Now and then a value is listed twice.
 */
export function repeatsIn(vectors: readonly Vector[], rows: Rows, size: number): Repeats | undefined {
  const { length } = rows
  const all = {
    firsts: allocate(Int32Array, length),
    ids: allocate(Int32Array, length),
    counts: allocate(Int32Array, length),
  }
  const [only] = vectors
  const isPlain = vectors.length === 1 && only.kind === 'spans' && !only.nulls && !only.sparse
  const count = isPlain ? findSpellings(only, rows, all) : findKeys(vectors, size, rows, all)
  return count > 0
    ? { firsts: all.firsts.subarray(0, count), ids: all.ids, counts: all.counts.subarray(0, count) }
    : undefined
}
