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

export const endsTooSoon = (): Error => new Error('a page ends too soon')

type NumberLoop = (view: DataView, start: number, into: Float64Array, leaf: Leaf) => void

/** An integer that a float cannot hold comes out past 2^53, or as NaN. */
const numberLoops: Partial<Record<Leaf['physical'], NumberLoop>> = {
  BOOLEAN(view, start, into) {
    for (let i = 0; i < into.length; i++) into[i] = view.getUint8(start + i)
  },
  INT32(view, start, into) {
    for (let i = 0; i < into.length; i++) into[i] = view.getInt32(start + 4 * i, true)
  },
  INT64(view, start, into) {
    for (let i = 0, at = start; i < into.length; i++, at += 8) {
      into[i] = view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true)
    }
  },
  FLOAT(view, start, into) {
    for (let i = 0; i < into.length; i++) into[i] = view.getFloat32(start + 4 * i, true)
  },
  DOUBLE(view, start, into) {
    for (let i = 0; i < into.length; i++) into[i] = view.getFloat64(start + 8 * i, true)
  },
  FIXED_LEN_BYTE_ARRAY(view, start, into, { width }) {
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

  /** A value that fails is null. JSON is given as its text. */
  take(count: number, fail: Fail): Vector {
    const { leaf, at } = this
    if (at + count * (leaf.width || 4) > this.bytes.length) throw endsTooSoon()
    if (leaf.isText) return this.takeTexts(count, fail)
    const vector = newVector(leaf.type, count)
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
    const { values, scales } = vector as Numbers
    numberLoops[leaf.physical]?.(this.view, at, values, leaf)
    scales.fill(leaf.decimal?.scale ?? 0)
    for (let i = 0; leaf.plain; i++) {
      i = scalePlain(values, i, leaf.plain)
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

  private takeTexts(count: number, fail: Fail): Spans {
    const bounds = allocate(Int32Array, 2 * count)
    const start = this.at
    this.at = findTexts(this.view, start, bounds)
    return textsAt(this.bytes, bounds, this.bytes.subarray(start, this.at), this.isDictionary, fail)
  }
}
