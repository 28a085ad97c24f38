import { type Batch, withRows } from '../data/batch.js'
import { groupRows } from '../data/group-rows.js'
import { encodeKeys } from '../data/key.js'
import { KeyTable } from '../data/key-table.js'
import type { Fail } from '../data/problem.js'
import { allocate } from '../data/scratch.js'
import { take } from '../data/take.js'
import type { Numbers, Rows, Vector } from '../data/vector.js'
import type { BoundColumn } from '../expression/scope.js'
import { keyOfValues } from './split-pack.js'

const MOST_DIRECT_IDS = 1024
/** An encoder makes arrays as long as the whole batch, so more groups than this are copied into small batches first. */
const MOST_GROUPS_IN_PLACE = 128
const SMALL_BATCH_ROWS = 256

/** The rows of one output. */
export interface Group {
  key: string
  batch: Batch
  fail: Fail
}

/** Gives one more than the highest, or 0 unless all are whole numbers from 0 that are small enough to be ids. */
function asIds({ values, nulls }: Numbers, rows: Rows, ids: Int32Array): number {
  let highest = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    if (nulls[row] || !(values[row] >= 0 && values[row] < MOST_DIRECT_IDS)) return 0
    ids[row] = values[row]
    if (ids[row] > highest) highest = ids[row]
  }
  return highest + 1
}

function groupsOf(vectors: Vector[], { rows, size }: Batch): Rows[] {
  // Links are such numbers, and need no keys.
  if (vectors.length === 1 && vectors[0].kind === 'numbers' && vectors[0].type === 'int') {
    const ids = allocate(Int32Array, size)
    const count = asIds(vectors[0], rows, ids)
    if (count > 0) return groupRows(rows, ids, count).filter((group) => group.length > 0)
  }
  const table = new KeyTable()
  const ids = table.add(encodeKeys(vectors, rows, size), rows)
  return groupRows(rows, ids, table.size)
}

function keysOf(vectors: Vector[], groups: Rows[], size: number): string[] {
  const firsts = Int32Array.from(groups, (group) => group[0]).sort()
  const texts = vectors.map((vector) => encodeKeys([vector], firsts, size))
  const valuesAt = (row: number) =>
    texts.map(({ bytes, starts, ends, nulls }) => (nulls[row] ? null : bytes.subarray(starts[row], ends[row])))
  return groups.map((group) => keyOfValues(valuesAt(group[0])))
}

function* inSmallBatches(whole: Batch, groups: Rows[], keys: string[], failInWhole: Fail): Generator<Group> {
  for (let first = 0, end = 0; first < groups.length; first = end) {
    const taken: number[] = []
    while (end < groups.length && taken.length < SMALL_BATCH_ROWS) for (const row of groups[end++]) taken.push(row)
    const small = take(whole, Int32Array.from(taken))
    const fail: Fail = (row, problem) => failInWhole(taken[row], problem)
    for (let group = first, at = 0; group < end; at += groups[group++].length) {
      yield { key: keys[group], batch: withRows(small, small.rows.subarray(at, at + groups[group].length)), fail }
    }
  }
}

/** Groups a batch's rows by their values in some columns. */
export function splitBatch(whole: Batch, columns: readonly BoundColumn[], fail: Fail): Iterable<Group> {
  const vectors = columns.map((column) => column.vector(whole))
  const groups = groupsOf(vectors, whole)
  const keys = keysOf(vectors, groups, whole.size)
  if (groups.length > MOST_GROUPS_IN_PLACE) return inSmallBatches(whole, groups, keys, fail)
  return groups.map((rows, at) => ({ key: keys[at], batch: withRows(whole, rows), fail }))
}
