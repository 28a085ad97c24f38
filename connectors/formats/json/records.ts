import type { BadRecord, Decoded } from '../../../lib/component/format.js'
import { noColumns } from '../../../lib/data/batch.js'
import { OPEN_BRACE, skipSpace, skipValue } from '../../../lib/data/json-scan.js'
import { allRows } from '../../../lib/data/rows.js'
import { allocate } from '../../../lib/data/scratch.js'
import { columnsOf } from './columns.js'
import { MemberIndex } from './member-index.js'
import { badRecord, notARow, problemOf } from './problems.js'

/** Records that have been found and indexed. Row numbers count the bad ones too. */
export interface Framed {
  bounds: Int32Array
  lines: Int32Array
  /** The index's length after each record. */
  rowEnds: Int32Array
  rows: Int32Array
  bad: BadRecord[]
}

/** Passes over the value at `at` as `skipValue` does, and indexes it if it is an object. */
export const addValue = (index: MemberIndex, at: number, end: number): number =>
  at < end && index.bytes[at] === OPEN_BRACE ? index.add(at, end) : skipValue(index.bytes, index.view, at, end, 0)

export function decodedOf(index: MemberIndex, framed: Framed, source: string, oneLine: boolean): Decoded {
  const { bounds, lines, rowEnds, rows, bad } = framed
  const { columns, json } = columnsOf(index, rowEnds, oneLine)
  const records = { kind: 'bytes', bytes: index.bytes, bounds, json } as const
  const origin = { source, firstLine: 0, lines, records }
  return { batch: { size: rowEnds.length, rows, columns, hidden: noColumns, origin }, bad }
}

export function totalLength(bounds: Int32Array): number {
  let total = 0
  for (let at = 0; at < bounds.length; at += 2) total += Math.max(0, bounds[at + 1] - bounds[at])
  return total
}

/** Validates and indexes the records between pairs of `bounds`. */
export function indexRecords(index: MemberIndex, bounds: Int32Array, lines: Int32Array): Framed {
  const { bytes } = index
  const rowEnds = allocate(Int32Array, lines.length)
  const rows = allocate(Int32Array, lines.length)
  const bad: BadRecord[] = []
  let count = 0
  for (let row = 0; row < lines.length; row++) {
    const start = bounds[2 * row]
    const end = bounds[2 * row + 1]
    const first = skipSpace(bytes, start, end)
    const { length } = index
    let after = addValue(index, first, end)
    if (after >= 0 && skipSpace(bytes, after, end) < end) after = ~skipSpace(bytes, after, end)
    if (after >= 0 && bytes[first] === OPEN_BRACE) rows[count++] = row
    else {
      index.length = length
      const problem = after < 0 ? problemOf(after, bytes, start, end) : notARow
      bad.push(badRecord(bytes.subarray(start, end), lines[row], problem))
    }
    rowEnds[row] = index.length
  }
  return { bounds, lines, rowEnds, rows: rows.subarray(0, count), bad }
}

export function decodeRecords(given: Uint8Array, bounds: Int32Array): Decoded {
  // A second class of bytes, such as `Buffer`, would slow every loop that sees both.
  const index = new MemberIndex(new Uint8Array(given.buffer, given.byteOffset, given.length), totalLength(bounds))
  return decodedOf(index, indexRecords(index, bounds, allRows(bounds.length / 2)), '', false)
}
