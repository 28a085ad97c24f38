import { isAscii } from 'node:buffer'
import { viewOf } from '../../lib/data/byte-writer.js'
import type { Keys } from '../../lib/data/key.js'

/** Figures about some values as text. Lengths are in characters, and the extremes are UTF-8. */
export interface Texts {
  count: number
  min: Uint8Array
  max: Uint8Array
  minLength: number
  maxLength: number
  totalLength: number
}

function compareValues({ bytes, starts, ends }: Keys, a: number, b: number): number {
  const length = Math.min(ends[a] - starts[a], ends[b] - starts[b])
  for (let i = 0; i < length; i++) {
    const gap = bytes[starts[a] + i] - bytes[starts[b] + i]
    if (gap !== 0) return gap
  }
  return ends[a] - starts[a] - (ends[b] - starts[b])
}

/** The first of the least values, and of the greatest. */
function extremesOf(values: Keys): [least: number, most: number] {
  const { bytes, starts, ends } = values
  const view = viewOf(bytes)
  let [least, most] = [0, 0]
  // Most values are seen to lie between the two by their first four bytes.
  let [floor, ceiling] = [2 ** 32, -1]
  for (let row = 0; row < starts.length; row++) {
    const length = ends[row] - starts[row]
    const word = length >= 4 ? view.getUint32(starts[row]) : paddedWord(bytes, starts[row], length)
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

function paddedWord(bytes: Uint8Array, start: number, length: number): number {
  let word = 0
  for (let i = 0; i < length; i++) word |= bytes[start + i] << (24 - 8 * i)
  return word >>> 0
}

function lengthsOf({ bytes, starts, ends }: Keys, counts: Float64Array) {
  const hasWideCharacters = !isAscii(bytes)
  let [count, totalLength, minLength, maxLength] = [0, 0, bytes.length, 0]
  for (let row = 0; row < counts.length; row++) {
    let length = ends[row] - starts[row]
    if (hasWideCharacters) for (let at = starts[row]; at < ends[row]; at++) length -= +((bytes[at] & 0xc0) === 0x80)
    count += counts[row]
    totalLength += length * counts[row]
    if (length < minLength) minLength = length
    if (length > maxLength) maxLength = length
  }
  return { count, totalLength, minLength, maxLength }
}

/** `counts` says how often each value occurs. There is at least one. */
export function textsOf(values: Keys, counts: Float64Array): Texts {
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
