import type { Keys } from '../../lib/data/keys/key.js'
import { isShortAscii, KEY_WORDS } from '../../lib/data/keys/key-words.js'

/** Figures about some values as text. Lengths are in characters, and the extremes are UTF-8. */
export interface Texts {
  count: number
  min: Uint8Array
  max: Uint8Array
  minLength: number
  maxLength: number
  totalLength: number
}

/** Flipping it makes signed words compare as unsigned ones do. */
const SIGN = 1 << 31

/** For values whose first words agree. */
function compareValues({ bytes, starts, ends }: Keys, a: number, b: number): number {
  const length = Math.min(ends[a] - starts[a], ends[b] - starts[b])
  for (let i = 4; i < length; i++) {
    const gap = bytes[starts[a] + i] - bytes[starts[b] + i]
    if (gap !== 0) return gap
  }
  return ends[a] - starts[a] - (ends[b] - starts[b])
}

/** The first of the least values, and of the greatest. */
function extremesOf(values: Keys): [least: number, most: number] {
  const { starts, words } = values
  let least = 0
  let most = 0
  // Most values are seen to lie between the two by their first four bytes.
  let floor = words[0] ^ SIGN
  let ceiling = floor
  for (let row = 1; row < starts.length; row++) {
    const word = words[KEY_WORDS * row] ^ SIGN
    if (word < floor || (word === floor && compareValues(values, row, least) < 0)) {
      least = row
      floor = word
    }
    if (word > ceiling || (word === ceiling && compareValues(values, row, most) > 0)) {
      most = row
      ceiling = word
    }
  }
  return [least, most]
}

function lengthsOf({ bytes, starts, ends, words }: Keys, counts: Int32Array) {
  let count = 0
  let totalLength = 0
  let minLength = bytes.length
  let maxLength = 0
  for (let row = 0; row < counts.length; row++) {
    let length = ends[row] - starts[row]
    if (!isShortAscii(words, row))
      for (let at = starts[row]; at < ends[row]; at++) length -= +((bytes[at] & 0xc0) === 0x80)
    count += counts[row]
    totalLength += length * counts[row]
    if (length < minLength) minLength = length
    if (length > maxLength) maxLength = length
  }
  return { count, totalLength, minLength, maxLength }
}

/** `counts` says how often each value occurs. There is at least one. */
export function textsOf(values: Keys, counts: Int32Array): Texts {
  const [min, max] = extremesOf(values).map((row) => values.bytes.slice(values.starts[row], values.ends[row]))
  return { ...lengthsOf(values, counts), min, max }
}

export const mergeTexts = (a: Texts, b: Texts): Texts => ({
  count: a.count + b.count,
  min: Buffer.compare(b.min, a.min) < 0 ? b.min : a.min,
  max: Buffer.compare(b.max, a.max) > 0 ? b.max : a.max,
  minLength: Math.min(a.minLength, b.minLength),
  maxLength: Math.max(a.maxLength, b.maxLength),
  totalLength: a.totalLength + b.totalLength,
})
