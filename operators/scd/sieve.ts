// Most rows of a load say what the table says already. They are settled here a column at a time, with no object made for
// any of them. Whatever is not plainly the same is left to the rules.

import type { TableColumn } from '../../lib/component/table.js'
import { type Batch, columnOf, withRows } from '../../lib/data/batch.js'
import { type Keys, keyBytesOf } from '../../lib/data/keys/key.js'
import { ABSENT, KeyTable } from '../../lib/data/keys/key-table.js'
import { read } from '../../lib/data/read.js'
import { rowsMarked } from '../../lib/data/rows.js'
import { type Numbers, type Rows, setWhole, wholeAt } from '../../lib/data/vector.js'
import type { Meeting } from './history.js'
import { keysIn } from './incoming.js'
import type { Shape } from './shape.js'

/** For each row of the table's: the one row of ours with its key, while they are not seen to differ. */
type Partners = Int32Array

const NO_ROW = -1

function partUnequalNumbers(ours: Numbers, theirs: Numbers, rows: Rows, partners: Partners): void {
  const isScaled = ours.scales.length > 0
  for (let i = 0; i < rows.length; i++) {
    const their = rows[i]
    const our = partners[their]
    if (our === NO_ROW) continue
    const isSame =
      ours.nulls[our] || theirs.nulls[their]
        ? ours.nulls[our] === theirs.nulls[their]
        : ours.values[our] === theirs.values[their] && (!isScaled || ours.scales[our] === theirs.scales[their])
    if (!isSame) partners[their] = NO_ROW
  }
}

function partUnequalBytes({ bytes, starts, ends, nulls }: Keys, theirs: Keys, rows: Rows, partners: Partners): void {
  const theirBytes = theirs.bytes
  for (let i = 0; i < rows.length; i++) {
    const their = rows[i]
    const our = partners[their]
    if (our === NO_ROW) continue
    const end = ends[our]
    const shift = theirs.starts[their] - starts[our]
    let differences = (nulls[our] ^ theirs.nulls[their]) | ((end + shift) ^ theirs.ends[their])
    if (differences === 0) for (let at = starts[our]; at < end; at++) differences |= bytes[at] ^ theirBytes[at + shift]
    if (differences !== 0) partners[their] = NO_ROW
  }
}

function partEarlier(ours: Numbers, theirs: Numbers, rows: Rows, partners: Partners): void {
  for (let i = 0; i < rows.length; i++) {
    const their = rows[i]
    const our = partners[their]
    if (our === NO_ROW) continue
    const isInTime = !theirs.nulls[their] && ours.values[our] >= theirs.values[their]
    if (!isInTime) partners[their] = NO_ROW
  }
}

/** Parts the partners that differ in one respect. */
type Test = (theirs: Batch, partners: Partners) => void

function sameIn({ name }: TableColumn, ours: Batch): Test {
  const cells = columnOf(ours, name)
  const bytesOf = (batch: Batch) => keyBytesOf([columnOf(batch, name)], batch.rows, batch.size)
  if (cells.kind === 'numbers')
    return (theirs, partners) => partUnequalNumbers(cells, columnOf(theirs, name) as Numbers, theirs.rows, partners)
  const bytes = bytesOf(ours)
  return (theirs, partners) => partUnequalBytes(bytes, bytesOf(theirs), theirs.rows, partners)
}

/** A cell that cannot be read is null, and so goes on to the rules, which say what is wrong with it. */
const numbersIn = (batch: Batch, { name }: TableColumn, type: Numbers['type']) =>
  read(columnOf(batch, name), type, batch.rows, batch.size, () => {})

function noEarlierIn(validFrom: TableColumn, ours: Batch): Test {
  const type = validFrom.type === 'date' && columnOf(ours, validFrom.name).type === 'date' ? 'date' : 'timestamp'
  const times = numbersIn(ours, validFrom, type)
  return (theirs, partners) => partEarlier(times, numbersIn(theirs, validFrom, type), theirs.rows, partners)
}

/** For each key: the row that has it, unless several do. */
function soleRows(ids: Int32Array, rows: Rows, keys: number): Int32Array {
  const sole = new Int32Array(keys)
  for (let i = 0, next = 0; i < rows.length; i++) {
    const id = ids[rows[i]]
    sole[id] = id === next ? rows[i] : NO_ROW
    if (id === next) next++
  }
  return sole
}

/** A key with several current rows is left to the rules, which refuse it. */
function takeOnce(ids: Int32Array, rows: Rows, isTaken: Uint8Array, sole: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const id = ids[rows[i]]
    if (id === ABSENT) continue
    if (isTaken[id]) sole[id] = NO_ROW
    isTaken[id] = 1
  }
}

function toPartners(ids: Int32Array, rows: Rows, sole: Int32Array): Partners {
  for (let i = 0; i < rows.length; i++) ids[rows[i]] = ids[rows[i]] === ABSENT ? NO_ROW : sole[ids[rows[i]]]
  return ids
}

function handOver(theirs: Numbers, rows: Rows, partners: Partners, ours: Numbers): void {
  for (let i = 0; i < rows.length; i++) {
    const their = rows[i]
    if (theirs.nulls[their]) partners[their] = NO_ROW
    else if (partners[their] !== NO_ROW) setWhole(ours, partners[their], wholeAt(theirs, their))
  }
}

function partnersOf(shape: Shape, { ours, current }: Meeting): Partners[] {
  const table = new KeyTable()
  const sole = soleRows(table.add(keysIn(ours, shape.key), ours.rows), ours.rows, table.size)
  const ids = current.map((theirs) => table.find(keysIn(theirs, shape.key), theirs.rows))
  const isTaken = new Uint8Array(table.size)
  for (const [at, { rows }] of current.entries()) takeOnce(ids[at], rows, isTaken, sole)
  return current.map(({ rows }, at) => toPartners(ids[at], rows, sole))
}

/** Gives the rows of the table's that have no partner. */
function settle(rows: Rows, partners: Partners, settled: Uint8Array): Rows {
  const isLeft = new Uint8Array(partners.length)
  for (let i = 0; i < rows.length; i++) {
    if (partners[rows[i]] === NO_ROW) isLeft[rows[i]] = 1
    else settled[partners[rows[i]]] = 1
  }
  return rowsMarked(rows, isLeft, 1)
}

/** Gives the rows that are left. The others are unchanged, and get the keys of their versions in `surrogateKeys`. */
export function sieve(shape: Shape, meeting: Meeting, surrogateKeys: Numbers): Meeting {
  const { ours, current } = meeting
  if (current.length === 0) return meeting
  const tests = shape.tracked.map((column) => sameIn(column, ours))
  if (shape.validFrom) tests.push(noEarlierIn(shape.validFrom, ours))
  const settled = new Uint8Array(ours.size)
  const left = partnersOf(shape, meeting).map((partners, at) => {
    const theirs = current[at]
    for (const test of tests) test(theirs, partners)
    if (shape.surrogateKey) handOver(numbersIn(theirs, shape.surrogateKey, 'int'), theirs.rows, partners, surrogateKeys)
    return withRows(theirs, settle(theirs.rows, partners, settled))
  })
  return { ours: withRows(ours, rowsMarked(ours.rows, settled, 0)), current: left }
}
