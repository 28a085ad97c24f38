// A reader may know which cells of a vector are the same, as one with a dictionary does. That is kept beside the vector
// and not in it, so that no changed copy can inherit it.

import type { Vector } from './vector.js'

export interface Codes {
  /** Rows with the same code have the same cell. */
  byRow: Int32Array
  /** Every code is below this. */
  count: number
}

const known = new WeakMap<Vector, Codes>()

export function withCodes(vector: Vector, codes: Codes): Vector {
  known.set(vector, codes)
  return vector
}

export const codesOf = (vector: Vector): Codes | undefined => known.get(vector)
