import type { BadRecord, Decoded } from '../../../lib/component/format.js'
import { grown } from '../../../lib/data/arrays.js'
import { noColumns } from '../../../lib/data/batch.js'
import { OPEN_BRACE, skipSpace } from '../../../lib/data/json-scan.js'
import type { Problem } from '../../../lib/data/problem.js'
import { allRows } from '../../../lib/data/rows.js'
import { borrow } from '../../../lib/data/scratch.js'
import { columnsOf } from './columns.js'
import { MemberIndex, memberStore } from './member-index.js'
import { badRecord, notARow, problemOf } from './problems.js'

/** These serve each list in turn. `rowEnds` holds the index's length after each record. */
const kept: Record<'bounds' | 'lines' | 'rowEnds', Int32Array> = {
  bounds: new Int32Array(2 << 10),
  lines: new Int32Array(1 << 10),
  rowEnds: new Int32Array(1 << 10),
}

const membersFor = memberStore()

/** Gathers records into a batch, however they are framed. Bad ones keep their row numbers. */
export class RecordList {
  /** While no list is alive, a full collection drops the shapes of its classes, and the loops optimised for them. */
  static readonly specimen = new RecordList(new Uint8Array(0), 0)

  readonly index: MemberIndex
  size = 0
  private readonly bad: BadRecord[] = []
  private readonly badRows = new Set<number>()

  /** `total` is at least the length of all the records that will be added. */
  constructor(bytes: Uint8Array, total: number, isOneLine = false) {
    this.index = new MemberIndex(bytes, total, membersFor, isOneLine)
  }

  /** Validates and indexes the record between two bounds. */
  add(start: number, end: number, line: number): void {
    const { index } = this
    const { bytes, length } = index
    const first = skipSpace(bytes, start, end)
    let after = index.add(first, end, this.size)
    if (after >= 0 && skipSpace(bytes, after, end) < end) after = ~skipSpace(bytes, after, end)
    if (after >= 0 && bytes[first] === OPEN_BRACE) this.addIndexed(start, end, line)
    else {
      index.length = length
      this.addBad(start, end, line, after < 0 ? problemOf(after, bytes, start, end) : notARow)
    }
  }

  /** Adds the record that the index has just taken. */
  addIndexed(start: number, end: number, line: number): void {
    const row = this.size++
    if (row === kept.lines.length) {
      for (const name of ['bounds', 'lines', 'rowEnds'] as const) kept[name] = grown(kept[name], 2 * kept[name].length)
    }
    kept.bounds[2 * row] = start
    kept.bounds[2 * row + 1] = end
    kept.lines[row] = line
    kept.rowEnds[row] = this.index.length
  }

  addBad(start: number, end: number, line: number, problem: Problem): void {
    this.badRows.add(this.size)
    this.bad.push(badRecord(this.index.bytes.subarray(start, end), line, problem))
    this.addIndexed(start, end, line)
  }

  decoded(source: string): Decoded {
    const { index, size, bad, badRows } = this
    const { columns, json } = columnsOf(index, kept.rowEnds.subarray(0, size))
    const records = { kind: 'bytes', bytes: index.bytes, bounds: borrow(kept.bounds, 2 * size), json } as const
    const origin = { source, firstLine: 0, lines: borrow(kept.lines, size), records }
    const rows = bad.length === 0 ? allRows(size) : allRows(size).filter((row) => !badRows.has(row))
    return { batch: { size, rows, columns, hidden: noColumns, origin }, bad }
  }
}

function totalLength(bounds: Int32Array): number {
  let total = 0
  for (let at = 0; at < bounds.length; at += 2) total += Math.max(0, bounds[at + 1] - bounds[at])
  return total
}

function addAll(list: RecordList, bounds: Int32Array): void {
  for (let row = 0; 2 * row < bounds.length; row++) list.add(bounds[2 * row], bounds[2 * row + 1], row)
}

export function decodeRecords(given: Uint8Array, bounds: Int32Array): Decoded {
  // A second class of bytes, such as `Buffer`, would slow every loop that sees both.
  const list = new RecordList(new Uint8Array(given.buffer, given.byteOffset, given.length), totalLength(bounds))
  addAll(list, bounds)
  return list.decoded('')
}
