import { ByteWriter, viewOf } from '../../../../lib/data/byte-writer.js'
import { writtenTo } from './strip.js'

/** A larger dictionary saves little, and falls out of the processor's cache. */
const MOST_WORDS = 1 << 15
const SLOTS = 2 * MOST_WORDS

export interface Dictionary {
  /** The different values, in the plain encoding. */
  words: Uint8Array
  count: number
  indices: Int32Array
}

/** For each slot, where its word first stood, plus one; and its index. */
const firstPlaces = new Int32Array(SLOTS)
const slotIndices = new Int32Array(SLOTS)

function hashOf(view: DataView, start: number, end: number): number {
  let hash = 0
  for (let at = start; at < end - 4; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1)
    hash ^= hash >>> 15
  }
  // Every value has four bytes, if only of its length.
  return Math.imul(hash ^ view.getInt32(end - 4, true), 0x85ebca6b) >>> 16
}

function isSame(view: DataView, other: number, start: number, end: number): boolean {
  const shift = other - start
  for (let at = start; at < end - 4; at += 4)
    if (view.getInt32(at, true) !== view.getInt32(at + shift, true)) return false
  return view.getInt32(end - 4, true) === view.getInt32(end - 4 + shift, true)
}

/** Gives the number of words, or -1 once there are over `most`. */
function findWords(values: Uint8Array, width: number, most: number, indices: Int32Array, words: ByteWriter): number {
  const view = viewOf(values)
  let count = 0
  for (let i = 0, start = 0; i < indices.length; i++) {
    const end = start + (width || 4 + view.getUint32(start, true))
    let slot = hashOf(view, start, end)
    while (firstPlaces[slot] !== 0 && !isSame(view, firstPlaces[slot] - 1, start, end)) slot = (slot + 1) & (SLOTS - 1)
    if (firstPlaces[slot] === 0) {
      if (count === most) return -1
      firstPlaces[slot] = start + 1
      slotIndices[slot] = count++
      words.reserve(end - start)
      words.copy(values, view, start, end)
    }
    indices[i] = slotIndices[slot]
    start = end
  }
  return count
}

/** A dictionary for `count` plain values, if they repeat enough to be worth one. */
export function dictionaryOf(values: Uint8Array, count: number, width: number): Dictionary | undefined {
  if (count === 0 || (width > 0 && width < 4)) return undefined
  const [indices, words] = [new Int32Array(count), new ByteWriter(1 << 12)]
  firstPlaces.fill(0)
  const found = findWords(values, width, Math.min(MOST_WORDS, count >> 2), indices, words)
  return found < 0 ? undefined : { words: writtenTo(words), count: found, indices }
}
