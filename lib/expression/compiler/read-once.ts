import type { Fail } from '../../data/problem.js'
import { read } from '../../data/read.js'
import type { Type } from '../../data/types.js'
import type { Numbers, Rows, Values, Vector } from '../../data/vector.js'

let sharing: { rowCount: number; readings: Map<Vector, Map<Type, Numbers | Values>> } | undefined

/**
 * Runs synchronous work in which many expressions see some or all of `rows`, of one batch. A column that one of them
 * has decoded in all those rows is not decoded again.
 */
export function sharingReads<T>(rows: Rows, work: () => T): T {
  const outer = sharing
  sharing = { rowCount: rows.length, readings: new Map() }
  try {
    return work()
  } finally {
    sharing = outer
  }
}

export function readOnce(vector: Vector, type: Type, rows: Rows, size: number, fail: Fail): Numbers | Values {
  const known = sharing?.readings.get(vector)
  const before = known?.get(type)
  if (before) return before
  if (vector.kind !== 'spans' || rows.length !== sharing?.rowCount) return read(vector, type, rows, size, fail)
  // A bad cell must be reported to each reader, as TRY_CAST lets it pass and the next may not.
  let isSound = true
  const result = read(vector, type, rows, size, (row, problem) => {
    isSound = false
    fail(row, problem)
  })
  if (isSound) sharing.readings.set(vector, (known ?? new Map()).set(type, result))
  return result
}
