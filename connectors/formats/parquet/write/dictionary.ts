import { ByteWriter, viewOf } from '../../../../lib/data/byte-writer.js'
import { allocate } from '../../../../lib/data/scratch.js'
import type { Piece } from './piece.js'
import { countValues, writtenTo } from './words.js'

/** A larger dictionary saves little, and falls out of the processor's cache. */
const MOST_WORDS = 1 << 15
const SLOTS = 2 * MOST_WORDS

export interface Dictionary {
  /** The different values, in the plain encoding. */
  words: Uint8Array
  count: number
  indices: Int32Array
}

/** For each slot, the index of its word, plus one. */
const slots = new Uint16Array(SLOTS)
/** For each word, where it first stood, and its first and last four bytes. Those are all of a number. */
const places = new Int32Array(MOST_WORDS)
const heads = new Int32Array(MOST_WORDS)
const tails = new Int32Array(MOST_WORDS)

function hashOfMiddle(view: DataView, start: number, end: number): number {
  let hash = 0
  for (let at = start + 4; at < end - 4; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1)
    hash ^= hash >>> 15
  }
  return hash
}

function hasSameMiddle(view: DataView, other: number, start: number, end: number): boolean {
  const shift = other - start
  for (let at = start + 4; at < end - 4; at += 4) {
    if (view.getInt32(at, true) !== view.getInt32(at + shift, true)) return false
  }
  return true
}

/** Gives the number of words, or -1 once there are over `most`. Every value has four bytes, if only of its length. */
function findWords(values: Uint8Array, width: number, most: number, indices: Int32Array, words: ByteWriter): number {
  const view = viewOf(values)
  let count = 0
  for (let i = 0, start = 0; i < indices.length; i++) {
    const head = view.getInt32(start, true)
    const end = (start + (width || 4 + head)) | 0
    const tail = view.getInt32(end - 4, true)
    const mixed = Math.imul(head ^ hashOfMiddle(view, start, end), 0x9e3779b1)
    let slot = Math.imul(mixed ^ (mixed >>> 15) ^ tail, 0x85ebca6b) >>> 16
    let word = slots[slot] - 1
    while (
      word >= 0 &&
      !(heads[word] === head && tails[word] === tail && hasSameMiddle(view, places[word], start, end))
    ) {
      slot = (slot + 1) & (SLOTS - 1)
      word = slots[slot] - 1
    }
    if (word < 0) {
      if (count === most) return -1
      word = count++
      slots[slot] = count
      places[word] = start
      heads[word] = head
      tails[word] = tail
      words.reserve(end - start)
      words.copy(values, view, start, end)
    }
    indices[i] = word
    start = end
  }
  return count
}

function lookUp(picks: Int32Array, indices: Int32Array): Int32Array {
  const found = allocate(Int32Array, picks.length)
  for (let i = 0; i < picks.length; i++) found[i] = indices[picks[i]]
  return found
}

export const takesDictionary = (width: number): boolean => width === 0 || width >= 4

/** A dictionary for a piece's `count` values, if they repeat enough to be worth one. */
export function dictionaryOf({ values, picks }: Piece, count: number, width: number): Dictionary | undefined {
  if (count === 0 || !takesDictionary(width)) return undefined
  const isPicked = picks.length > 0
  const [indices, words] = [
    allocate(Int32Array, isPicked ? countValues(values, width) : count),
    new ByteWriter(1 << 12),
  ]
  slots.fill(0)
  const found = findWords(values, width, Math.min(MOST_WORDS, count >> 2), indices, words)
  if (found < 0) return undefined
  const all = isPicked ? lookUp(new Int32Array(picks.buffer, picks.byteOffset, count), indices) : indices
  return { words: writtenTo(words), count: found, indices: all }
}
