// Most rows of a load say what the table says already. They are settled here a column at a time, with no object made for
// any of them. Whatever is not plainly the same is left to the rules.

import type { TableColumn } from '../../lib/component/table.js'
import { type Batch, columnOf, withRows } from '../../lib/data/batch.js'
import { type Keys, keyBytesOf } from '../../lib/data/key.js'
import { ABSENT, KeyTable } from '../../lib/data/key-table.js'
import { read } from '../../lib/data/read.js'
import { rowsMarked } from '../../lib/data/rows.js'
import { type Numbers, type Rows, setValue, valueAt } from '../../lib/data/vector.js'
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

function partUnequalBytes(ours: Keys, theirs: Keys, rows: Rows, partners: Partners): void {
  for (let i = 0; i < rows.length; i++) {
    const their = rows[i]
    const our = partners[their]
    if (our === NO_ROW) continue
    const end = ours.ends[our]
    const shift = theirs.starts[their] - ours.starts[our]
    let isSame = ours.nulls[our] === theirs.nulls[their] && end + shift === theirs.ends[their]
    for (let at = ours.starts[our]; isSame && at < end; at++) isSame = ours.bytes[at] === theirs.bytes[at + shift]
    if (!isSame) partners[their] = NO_ROW
  }
}

function partEarlier(ours: Numbers, theirs: Numbers, rows: Rows, partners: Partners): void {
  for (let i = 0; i < rows.length; i++) {
    const their = rows[i]
    const isLater = !theirs.nulls[their] && ours.values[partners[their]] >= theirs.values[their]
    if (!isLater) partners[their] = NO_ROW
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

/** Gives the rows that are left. The others are unchanged, and get the keys of their versions in `surrogateKeys`. */
export function sieve(shape: Shape, { ours, current }: Meeting, surrogateKeys: Numbers): Meeting {
  if (current.length === 0) return { ours, current }
  const table = new KeyTable()
  const sole = soleRows(table.add(keysIn(ours, shape.key), ours.rows), ours.rows, table.size)
  const found = current.map((theirs) => ({ theirs, ids: table.find(keysIn(theirs, shape.key), theirs.rows) }))
  const isTaken = new Uint8Array(table.size)
  for (const { theirs, ids } of found) {
    // The rules refuse a key that has several current rows.
    for (const row of theirs.rows) if (ids[row] !== ABSENT && isTaken[ids[row]]++ > 0) sole[ids[row]] = NO_ROW
  }

  const tests = shape.tracked.map((column) => sameIn(column, ours))
  if (shape.validFrom) tests.push(noEarlierIn(shape.validFrom, ours))
  const settled = new Uint8Array(ours.size)
  const left = found.map(({ theirs, ids }) => {
    const partners = ids.map((id) => (id === ABSENT ? NO_ROW : sole[id]))
    for (const test of tests) test(theirs, partners)
    const numbers = shape.surrogateKey && numbersIn(theirs, shape.surrogateKey, 'int')
    const isLeft = new Uint8Array(theirs.size)
    for (const row of theirs.rows) {
      if (partners[row] === NO_ROW || numbers?.nulls[row]) isLeft[row] = 1
      else {
        settled[partners[row]] = 1
        if (numbers) setValue(surrogateKeys, partners[row], valueAt(numbers, row))
      }
    }
    return withRows(theirs, rowsMarked(theirs.rows, isLeft, 1))
  })
  return { ours: withRows(ours, rowsMarked(ours.rows, settled, 0)), current: left }
}
