// Three words tell a key from others, so that most searches never look at its bytes. A short key is all there, in the
// order of its bytes, filled up with zeros, and with its length last. A long one has its start, its hash and its length.

export const KEY_WORDS = 3

const LONGEST_SHORT_KEY = 4 * KEY_WORDS - 1

/** Bits of the last word. */
const LONG = 0x80
const NULL = 0x40

export const isLong = (lastWord: number): boolean => (lastWord & LONG) !== 0

export const isShortAscii = (words: Int32Array, row: number): boolean =>
  ((words[KEY_WORDS * row] | words[KEY_WORDS * row + 1] | words[KEY_WORDS * row + 2]) & 0x80808080) === 0

/** For each length, the bits of each word that belong to the key. Masks spare a branch that is hard to predict. */
const masks = Int32Array.from({ length: 4 * (LONGEST_SHORT_KEY + 1) }, (_, at) => {
  const bytes = Math.min((at >> 2) - 4 * (at & 3), 4)
  return bytes > 0 ? -1 << (32 - 8 * bytes) : 0
})

/** Sets a row's words to those of the key from `start` up to `end`. `limit` is the length of the view. */
export function setWords(words: Int32Array, row: number, view: DataView, limit: number, start: number, end: number) {
  const length = (end - start) | 0
  let first = 0
  let middle = 0
  let last = length
  if (length > LONGEST_SHORT_KEY) {
    first = view.getInt32(start)
    middle = hashOfBytes(view, start, end)
    last = (length << 8) | LONG
  } else if (((start + 4 * KEY_WORDS) | 0) <= limit) {
    first = view.getInt32(start) & masks[length << 2]
    middle = view.getInt32((start + 4) | 0) & masks[(length << 2) | 1]
    last |= view.getInt32((start + 8) | 0) & masks[(length << 2) | 2]
  } else {
    for (let i = 0; i < length; i++) {
      const bits = view.getUint8(start + i) << (24 - 8 * i)
      first |= i < 4 ? bits : 0
      middle |= i >> 2 === 1 ? bits : 0
      last |= i < 8 ? 0 : bits
    }
  }
  const at = Math.imul(row, KEY_WORDS)
  words[at] = first
  words[(at + 1) | 0] = middle
  words[(at + 2) | 0] = last
}

/** A null has no bytes, like an empty text, and only its words tell the two apart. */
export function setNullWords(words: Int32Array, row: number): void {
  words[KEY_WORDS * row] = 0
  words[KEY_WORDS * row + 1] = 0
  words[KEY_WORDS * row + 2] = NULL
}

function mix(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1)
  return mixed ^ (mixed >>> 15)
}

/** Of all but the first word. The last word overlaps the one before it, which spares a loop over the odd bytes. */
function hashOfBytes(view: DataView, start: number, end: number): number {
  const last = (end - 4) | 0
  let hash = 0
  for (let at = (start + 4) | 0; at < last; at = (at + 4) | 0) hash = mix(hash, view.getInt32(at, true))
  return mix(hash, view.getInt32(last, true))
}

/** Whether two long keys whose words agree are the same. */
export function sameBytes(one: DataView, start: number, other: DataView, otherStart: number, length: number): boolean {
  const last = (length - 4) | 0
  for (let i = 4; i < last; i = (i + 4) | 0) {
    if (one.getInt32((start + i) | 0, true) !== other.getInt32((otherStart + i) | 0, true)) return false
  }
  return one.getInt32((start + last) | 0, true) === other.getInt32((otherStart + last) | 0, true)
}

/** A hash of the three words at `at`. Its high bits are the best. */
export const hashOfWords = (words: Int32Array, at: number): number =>
  Math.imul(mix(mix(mix(0, words[at]), words[(at + 1) | 0]), words[(at + 2) | 0]), 0x85ebca6b)
