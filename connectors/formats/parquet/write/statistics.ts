import type { Statistics } from 'hyparquet/src/types.js'
import { viewOf } from '../../../../lib/data/byte-writer.js'
import type { Leaf } from '../leaf.js'

type Bounds = Pick<Statistics, 'min_value' | 'max_value'>

function integerBounds(view: DataView, width: number): Bounds {
  let [min, max] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]
  for (let at = 0; at < view.byteLength; at += width) {
    const high = view.getInt32(at + width - 4, true)
    const value = width === 4 ? high : high * 2 ** 32 + view.getUint32(at, true)
    if (value < min) min = value
    if (value > max) max = value
  }
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max)) return {}
  return { min_value: BigInt(min), max_value: BigInt(max) }
}

function isBefore(bytes: Uint8Array, view: DataView, a: number, b: number): boolean {
  const [aLength, bLength] = [view.getUint32(a, true), view.getUint32(b, true)]
  for (let i = 4; i < 4 + Math.min(aLength, bLength); i++) {
    if (bytes[a + i] !== bytes[b + i]) return bytes[a + i] < bytes[b + i]
  }
  return aLength < bLength
}

/** Longer ones would make the footer grow with the data. */
const LONGEST_BOUND = 64

function textBounds(bytes: Uint8Array, view: DataView): Bounds {
  let [min, max] = [0, 0]
  for (let at = 0; at < bytes.length; at += 4 + view.getUint32(at, true)) {
    if (isBefore(bytes, view, at, min)) min = at
    else if (isBefore(bytes, view, max, at)) max = at
  }
  if ([min, max].some((at) => view.getUint32(at, true) > LONGEST_BOUND)) return {}
  const [min_value, max_value] = [min, max].map((at) => bytes.slice(at + 4, at + 4 + view.getUint32(at, true)))
  return { min_value, max_value }
}

/** The least and greatest of some plain values, by which other programs skip row groups. Rarer types have none. */
export function boundsOf(values: Uint8Array, { physical, width, unsigned, isText, type, decimal }: Leaf): Bounds {
  if (values.length === 0 || unsigned) return {}
  if (isText && type === 'text') return textBounds(values, viewOf(values))
  if (physical !== 'INT32' && physical !== 'INT64') return {}
  const bounds = integerBounds(viewOf(values), width)
  // The library takes a decimal's units as a bigint, and other values of 32 bits as numbers.
  if (decimal || physical === 'INT64' || bounds.min_value === undefined) return bounds
  return { min_value: Number(bounds.min_value), max_value: Number(bounds.max_value) }
}
