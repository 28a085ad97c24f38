// From values in Parquet's plain encoding to a vector.

import { viewOf } from '../../../../lib/data/byte-writer.js'
import { bufferOf } from '../../../../lib/data/convert.js'
import { type Fail, Problem } from '../../../../lib/data/problem.js'
import { allocate } from '../../../../lib/data/scratch.js'
import { type Numbers, newVector, type Spans, setValue, type Vector } from '../../../../lib/data/vector.js'
import { narrow } from '../../../../lib/data/whole.js'
import type { Leaf } from '../leaf.js'
import { textsAt } from './texts.js'

const JULIAN_DAY_OF_1970 = 2_440_588
const NANOSECONDS_PER_DAY = 86_400_000_000_000n
const NO_TEXT = [-1, 0]

export const endsTooSoon = (): Error => new Error('a page ends too soon')

/** Gives the bits that differ from the sign in any value. */
function readInts(view: DataView, start: number, into: Float64Array): number {
  let bits = 0
  for (let i = 0, at = start; i < into.length; i++, at = (at + 4) | 0) {
    const value = view.getInt32(at, true)
    into[i] = value
    bits |= value ^ (value >> 31)
  }
  return bits
}

/** The same for the upper half of each value. */
function readLongs(view: DataView, start: number, into: Float64Array): number {
  let bits = 0
  for (let i = 0, at = start; i < into.length; i++, at = (at + 8) | 0) {
    const high = view.getInt32((at + 4) | 0, true)
    into[i] = high * 2 ** 32 + view.getUint32(at, true)
    bits |= high ^ (high >> 31)
  }
  return bits
}

/** Gives a size that no integer among the values is past, if it knows one. */
type NumberLoop = (view: DataView, start: number, into: Float64Array, leaf: Leaf) => number | undefined

/** An integer that a float cannot hold comes out past 2^53, or as NaN. */
const numberLoops: Partial<Record<Leaf['physical'], NumberLoop>> = {
  BOOLEAN(view, start, into): undefined {
    for (let i = 0; i < into.length; i++) into[i] = view.getUint8(start + i)
  },
  INT32: (view, start, into) => readInts(view, start, into) + 1,
  INT64: (view, start, into) => (readLongs(view, start, into) + 1) * 2 ** 32,
  FLOAT(view, start, into): undefined {
    for (let i = 0; i < into.length; i++) into[i] = view.getFloat32(start + 4 * i, true)
  },
  DOUBLE(view, start, into): undefined {
    for (let i = 0; i < into.length; i++) into[i] = view.getFloat64(start + 8 * i, true)
  },
  FIXED_LEN_BYTE_ARRAY(view, start, into, { width }): undefined {
    for (let i = 0, at = start; i < into.length; i++) {
      let value = view.getInt8(at++)
      for (let left = width - 1; left > 0; left--) value = 256 * value + view.getUint8(at++)
      into[i] = value
    }
  },
}

/** Scales the values that are plain, up to the first that is not. Gives its index. */
function scalePlain(values: Float64Array, from: number, { min, max, factor }: NonNullable<Leaf['plain']>): number {
  let i = from
  for (; i < values.length && values[i] >= min && values[i] <= max; i++) values[i] *= factor
  return i
}

/** Fills in where each text starts and ends, and gives the end of the last. */
function findTexts(view: DataView, start: number, bounds: Int32Array): number {
  let at = start
  for (let i = 0; i < bounds.length; i += 2) {
    bounds[i] = at + 3
    at += 4 + view.getUint32(at, true)
    if (at > view.byteLength) throw endsTooSoon()
    bounds[i + 1] = at
  }
  return at
}

/** Reads plain values in turn. */
export class PlainReader {
  private readonly view: DataView
  private at = 0

  constructor(
    private readonly bytes: Uint8Array,
    private readonly leaf: Leaf,
    private readonly isDictionary = false,
  ) {
    this.view = viewOf(bytes)
  }

  /** A value that fails is null, as are those from `count` up to `size`. JSON is given as its text. */
  take(count: number, size: number, fail: Fail): Vector {
    const { leaf, at } = this
    if (at + count * (leaf.width || 4) > this.bytes.length) throw endsTooSoon()
    if (leaf.isText) return this.takeTexts(count, size, fail)
    const vector = newVector(leaf.type, size)
    for (let i = count; i < size; i++) setValue(vector, i, null)
    const convert = (i: number) => {
      const scalar = leaf.toScalar(this.nextStored())
      if (scalar instanceof Problem) fail(i, scalar)
      setValue(vector, i, scalar instanceof Problem ? null : scalar)
    }
    const needsNoCheck = leaf.type === 'bool' || leaf.physical === 'FLOAT' || leaf.physical === 'DOUBLE'
    if (!leaf.plain && !needsNoCheck) {
      for (let i = 0; i < count; i++) convert(i)
      return vector
    }
    const { values: all, scales } = vector as Numbers
    const values = all.fill(0, count).subarray(0, count)
    const most = numberLoops[leaf.physical]?.(this.view, at, values, leaf) ?? Number.POSITIVE_INFINITY
    scales.fill(leaf.decimal?.scale ?? 0)
    const { plain } = leaf
    const areAllPlain = plain?.factor === 1 && -most >= plain.min && most <= plain.max
    for (let i = 0; plain && !areAllPlain; i++) {
      i = scalePlain(values, i, plain)
      if (i >= count) break
      this.at = at + i * leaf.width
      convert(i)
    }
    this.at = at + count * leaf.width
    return vector
  }

  private nextStored(): unknown {
    const { view, at, leaf } = this
    const start = leaf.width ? at : at + 4
    this.at = start + (leaf.width || view.getUint32(at, true))
    if (this.at > view.byteLength) throw endsTooSoon()
    switch (leaf.physical) {
      case 'INT32':
        return leaf.unsigned ? view.getUint32(at, true) : view.getInt32(at, true)
      case 'INT64':
        return narrow(leaf.unsigned ? view.getBigUint64(at, true) : view.getBigInt64(at, true))
      case 'INT96': {
        const day = BigInt(view.getInt32(at + 8, true) - JULIAN_DAY_OF_1970)
        return narrow(day * NANOSECONDS_PER_DAY + view.getBigInt64(at, true))
      }
      default:
        return bufferOf(this.bytes.subarray(start, this.at))
    }
  }

  private takeTexts(count: number, size: number, fail: Fail): Spans {
    const bounds = allocate(Int32Array, 2 * size)
    const start = this.at
    this.at = findTexts(this.view, start, bounds.subarray(0, 2 * count))
    for (let i = count; i < size; i++) bounds.set(NO_TEXT, 2 * i)
    const spans = textsAt(this.bytes, bounds, this.bytes.subarray(start, this.at), this.isDictionary, fail)
    if (count < size) spans.nulls = allocate(Uint8Array, size).fill(0).fill(1, count)
    return spans
  }
}
