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

/** `counts` says how often each value occurs. There is at least one. */
export function textsOf(values: Keys, counts: Float64Array): Texts {
  const { bytes, starts, ends } = values
  const texts = { count: 0, minLength: Number.POSITIVE_INFINITY, maxLength: 0, totalLength: 0 }
  let [least, most] = [0, 0]
  for (let row = 0; row < counts.length; row++) {
    let length = 0
    for (let at = starts[row]; at < ends[row]; at++) length += (bytes[at] & 0xc0) === 0x80 ? 0 : 1
    texts.count += counts[row]
    texts.totalLength += length * counts[row]
    if (length < texts.minLength) texts.minLength = length
    if (length > texts.maxLength) texts.maxLength = length
    if (compareValues(values, row, least) < 0) least = row
    else if (compareValues(values, row, most) > 0) most = row
  }
  return { ...texts, min: bytes.slice(starts[least], ends[least]), max: bytes.slice(starts[most], ends[most]) }
}

export const mergeTexts = (a: Texts, b: Texts): Texts => ({
  count: a.count + b.count,
  min: Buffer.compare(b.min, a.min) < 0 ? b.min : a.min,
  max: Buffer.compare(b.max, a.max) > 0 ? b.max : a.max,
  minLength: Math.min(a.minLength, b.minLength),
  maxLength: Math.max(a.maxLength, b.maxLength),
  totalLength: a.totalLength + b.totalLength,
})
