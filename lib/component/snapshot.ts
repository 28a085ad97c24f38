// Results wait to go on in groups, and meanwhile a function may fill the same object again, as for a running total.

import { isRow } from '../data/objects.js'
import { Problem } from '../data/problem.js'
import { isPromise, type RowFunction } from './attempts.js'

/** The fields that a row has now. Nested objects are not copied, and what is no row stays as it is. */
export function snapshot(value: unknown): unknown {
  if (!isRow(value) || value instanceof Problem) return value
  const prototype = Object.getPrototypeOf(value)
  return prototype === Object.prototype ? { ...value } : { __proto__: prototype, ...value }
}

/** A map's function, made to give a `snapshot` of its result. */
export const snapshotting =
  (call: RowFunction<unknown>): RowFunction<unknown> =>
  (row, context) => {
    const result = call(row, context)
    return isPromise(result) ? Promise.resolve(result).then(snapshot) : snapshot(result)
  }
