import { ByteWriter, viewOf } from '../byte-writer.js'
import { Cell } from '../cell.js'
import { allocate } from '../scratch.js'
import type { Rows, Spans, Vector } from '../vector.js'
import { isPlainKey, keyPrinterOf } from './key-text.js'
import { KEY_WORDS, setNullWords, setWords } from './key-words.js'

/** The keys of some rows, indexed by row number. Two keys are equal when both their bytes and their words are. */
export interface Keys {
  bytes: Uint8Array
  starts: Int32Array
  ends: Int32Array
  /** `KEY_WORDS` for each row. */
  words: Int32Array
  /** 1 where any of the key's cells is null or blank. */
  nulls: Uint8Array
}

// Each part of a composite key follows its length, which is one byte unless it is one of these.
const LONG_PART = 254
const NULL_PART = 255

const writer = new ByteWriter(1 << 12)

/**
 * One column's key is its UTF-8 text, with typed values spelled so that equal ones agree: `1.50` as `1.5`. Keys may
 * point into the batch and into scratch memory, so `packKeys` any that are kept or sent to another thread.
 */
export const encodeKeys = (vectors: readonly Vector[], rows: Rows, size: number): Keys =>
  keysOf(vectors, rows, size, true)

/** As `encodeKeys`, but without the words, which only a table needs. */
export const keyBytesOf = (vectors: readonly Vector[], rows: Rows, size: number): Keys =>
  keysOf(vectors, rows, size, false)

function keysOf(vectors: readonly Vector[], rows: Rows, size: number, needsWords: boolean): Keys {
  const [first] = vectors
  if (vectors.length === 1 && first.kind === 'spans') {
    const keys = newKeys(first.bytes, size)
    if (pointAtCells(first, rows, keys, needsWords)) return keys
  }
  const parts = vectors.length === 1 ? undefined : vectors.map((vector) => keyBytesOf([vector], rows, size))
  const keys = written(size, (keys) => (parts ? joinParts(parts, rows, keys) : printCells(first, rows, keys)))
  return needsWords ? withWords(keys, rows) : keys
}

/** Fills in the words of keys that have all else. */
export function withWords(keys: Keys, rows: Rows): Keys {
  const { bytes, starts, ends, words, nulls } = keys
  const view = viewOf(bytes)
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    if (nulls[row] === 1 && starts[row] === ends[row]) setNullWords(words, row)
    else setWords(words, row, view, bytes.length, starts[row], ends[row])
  }
  return keys
}

/** Copies the keys of some rows into memory of their own. The key of `rows[i]` is then at `i`. */
export function packKeys(keys: Keys, rows: Int32Array): Keys {
  const view = viewOf(keys.bytes)
  const bounds = new Int32Array(rows.length + 1)
  const words = new Int32Array(KEY_WORDS * rows.length)
  const nulls = new Uint8Array(rows.length)
  writer.length = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    writer.reserve(keys.ends[row] - keys.starts[row])
    writer.copy(keys.bytes, view, keys.starts[row], keys.ends[row])
    bounds[i + 1] = writer.length
    for (let word = 0; word < KEY_WORDS; word++) words[KEY_WORDS * i + word] = keys.words[KEY_WORDS * row + word]
    nulls[i] = keys.nulls[row]
  }
  const bytes = new Uint8Array(writer.bytes.subarray(0, writer.length))
  return { bytes, starts: bounds.subarray(0, -1), ends: bounds.subarray(1), words, nulls }
}

/** Keys to be filled in. */
export const newKeys = (bytes: Uint8Array, size: number): Keys => ({
  bytes,
  starts: allocate(Int32Array, size),
  ends: allocate(Int32Array, size),
  words: allocate(Int32Array, KEY_WORDS * size),
  nulls: allocate(Uint8Array, size),
})

/** Keys whose bytes `fill` puts in the writer. */
function written(size: number, fill: (keys: Keys) => void): Keys {
  const keys = newKeys(new Uint8Array(0), size)
  writer.length = 0
  fill(keys)
  keys.bytes = allocate(Uint8Array, writer.length)
  keys.bytes.set(writer.bytes.subarray(0, writer.length))
  return keys
}

/** Gives up at the first cell that is not spelled as its key. */
function pointAtCells(spans: Spans, rows: Rows, { starts, ends, words, nulls }: Keys, needsWords: boolean): boolean {
  const cell = new Cell(spans)
  const { view, bytes } = cell
  const limit = bytes.length
  const emptyIsNull = spans.type === 'untyped'
  const isJson = spans.syntax === 'json'
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const isNull = !cell.seek(row) || (emptyIsNull && cell.start >= cell.end)
    if (!isNull && (isJson || cell.quoted) && !isPlainKey(cell, spans)) return false
    nulls[row] = isNull ? 1 : 0
    const start = isNull ? 0 : cell.start
    const end = isNull ? 0 : Math.max(start, cell.end)
    starts[row] = start
    ends[row] = end
    // Making the words here spares a second trip to each cell.
    if (needsWords && isNull) setNullWords(words, row)
    else if (needsWords) setWords(words, row, view, limit, start, end)
  }
  return true
}

function printCells(vector: Vector, rows: Rows, { starts, ends, nulls }: Keys): void {
  const print = keyPrinterOf(vector)
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    starts[row] = writer.length
    nulls[row] = print(writer, row) ? 0 : 1
    ends[row] = writer.length
  }
}

function joinParts(parts: Keys[], rows: Rows, keys: Keys): void {
  const views = parts.map((part) => viewOf(part.bytes))
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    let anyNull = 0
    keys.starts[row] = writer.length
    for (let p = 0; p < parts.length; p++) {
      const { bytes, starts, ends, nulls } = parts[p]
      const length = ends[row] - starts[row]
      writer.reserve(length + 5)
      writer.byte(nulls[row] ? NULL_PART : Math.min(length, LONG_PART))
      if (length >= LONG_PART) writer.length = writer.bytes.writeInt32LE(length, writer.length)
      writer.copy(bytes, views[p], starts[row], ends[row])
      anyNull |= nulls[row]
    }
    keys.ends[row] = writer.length
    keys.nulls[row] = anyNull
  }
}
