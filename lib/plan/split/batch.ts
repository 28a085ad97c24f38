import { type Batch, withRows } from '../../data/batch.js'
import { bufferOf } from '../../data/convert.js'
import { groupRows } from '../../data/group-rows.js'
import { encodeKeys, packKeys } from '../../data/keys/key.js'
import { KeyTable } from '../../data/keys/key-table.js'
import type { Fail } from '../../data/problem.js'
import { allocate } from '../../data/scratch.js'
import { take } from '../../data/take.js'
import type { Numbers, Rows, Vector } from '../../data/vector.js'
import type { BoundColumn } from '../../expression/scope.js'
import { keyOfTexts } from './pack.js'

const MOST_DIRECT_IDS = 1024
/** An encoder makes arrays as long as the whole batch, so more groups than this are copied into small batches first. */
export const MOST_GROUPS_IN_PLACE = 128
const SMALL_BATCH_ROWS = 256

/** The rows of a batch that go to one output. */
export interface Output {
  key: string
  rows: Rows
}

/** The rows of one output, as a batch. */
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

/** In the order of their first rows. */
function groupsOf(vectors: Vector[], { rows, size }: Batch): Rows[] {
  // Links are such numbers, and need no keys.
  if (vectors.length === 1 && vectors[0].kind === 'numbers' && vectors[0].type === 'int') {
    const ids = allocate(Int32Array, size)
    const count = asIds(vectors[0], rows, ids)
    if (count > 0)
      return groupRows(rows, ids, count)
        .filter((group) => group.length > 0)
        .sort((a, b) => a[0] - b[0])
  }
  const table = new KeyTable()
  const ids = table.add(encodeKeys(vectors, rows, size), rows)
  return groupRows(rows, ids, table.size)
}

/** Gives the key text of `rows[place]`, with a character for each byte. Cutting a text is several times cheaper than decoding one. */
function textReader(vector: Vector, rows: Rows, size: number): (place: number) => string | null {
  const { bytes, starts, ends, nulls } = packKeys(encodeKeys([vector], rows, size), rows)
  const whole = bufferOf(bytes).toString('latin1')
  return (place) => (nulls[place] ? null : whole.slice(starts[place], ends[place]))
}

/** Groups a batch's rows by their values in some columns. */
export function outputsOf(batch: Batch, columns: readonly BoundColumn[]): Output[] {
  const vectors = columns.map((column) => column.vector(batch))
  const groups = groupsOf(vectors, batch)
  const firsts = Int32Array.from(groups.map((rows) => rows[0]))
  const readers = vectors.map((vector) => textReader(vector, firsts, batch.size))
  return groups.map((rows, place) => ({ key: keyOfTexts(readers.map((textAt) => textAt(place))), rows }))
}

function* inSmallBatches(whole: Batch, outputs: readonly Output[], failInWhole: Fail): Generator<Group> {
  for (let first = 0, end = 0; first < outputs.length; first = end) {
    const taken: number[] = []
    while (end < outputs.length && taken.length < SMALL_BATCH_ROWS)
      for (const row of outputs[end++].rows) taken.push(row)
    const small = take(whole, Int32Array.from(taken))
    const fail: Fail = (row, problem) => failInWhole(taken[row], problem)
    let at = 0
    for (const { key, rows } of outputs.slice(first, end)) {
      yield { key, batch: withRows(small, small.rows.subarray(at, at + rows.length)), fail }
      at += rows.length
    }
  }
}

export function splitBatch(whole: Batch, outputs: readonly Output[], fail: Fail): Iterable<Group> {
  if (outputs.length > MOST_GROUPS_IN_PLACE) return inSmallBatches(whole, outputs, fail)
  return outputs.map(({ key, rows }) => ({ key, batch: withRows(whole, rows), fail }))
}
