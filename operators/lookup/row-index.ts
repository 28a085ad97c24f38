import { badReferenceRow } from '../../lib/component/host.js'
import { grown, sharedInts } from '../../lib/data/arrays.js'
import { encodeKeys, type Keys } from '../../lib/data/keys/key.js'
import { KeyTable, type KeyTableData, sharedRoomFor } from '../../lib/data/keys/key-table.js'
import { allRows, rowsMarked } from '../../lib/data/rows.js'
import { withScratch } from '../../lib/data/scratch.js'
import { type Numbers, type Rows, type Values, type Vector, valueAt } from '../../lib/data/vector.js'
import { gather } from './gather.js'
import type { Layout } from './layout.js'
import { type RangeEnds, Ranges } from './ranges.js'
import { type Reading, readAs, withNotation } from './reading.js'
import type { RowStore } from './row-store.js'
import { NO_ROW, PAGE_ROWS, placeOf, type Slice, type StoredRows } from './stored-rows.js'
import { twinsOf } from './twins.js'

/** How stored rows are matched. It is plain data. */
export interface Matching {
  key: Reading[]
  /** The low and the high end, or nothing. */
  range: Reading[]
  highIncluded: boolean
}

/** An index as plain data, which can cross threads. */
export interface IndexData {
  stored: StoredRows
  table: KeyTableData
  /** The newest row of each key, at one more than the key's id. */
  newest: Int32Array
  /** The row of the same key that came before each row. */
  earlier: Int32Array
  ends: RangeEnds | undefined
  /** No key has two rows, and no row can be replaced. */
  isPlain: boolean
}

/** Finds stored rows by their keys. */
export class RowIndex {
  readonly stored: StoredRows
  readonly table: KeyTable
  readonly ranges: Ranges | undefined
  newest: Int32Array
  earlier: Int32Array
  isPlain: boolean
  /** Its rows are filed under the keys that they were fetched for. */
  hasOurKeys = false

  /** `isCurrent` is false for a row that has since been replaced or deleted. */
  constructor(
    { stored, table, newest, earlier, ends, isPlain }: IndexData,
    readonly isCurrent: (row: number) => boolean = () => true,
  ) {
    this.stored = stored
    this.table = new KeyTable(table)
    this.ranges = ends && new Ranges(ends)
    this.newest = newest
    this.earlier = earlier
    this.isPlain = isPlain
  }

  /** The rows of a key, in the reference's order. */
  readonly rowsOf = (key: number): number[] => {
    const rows: number[] = []
    for (let row = this.newest[key + 1]; row !== NO_ROW; row = this.earlier[row])
      if (this.isCurrent(row)) rows.push(row)
    return rows.reverse()
  }
}

/** Builds the index of a store, and keeps it up with the rows that are added. */
export class Indexer {
  readonly index: RowIndex
  private indexedRows = 1
  private shared?: IndexData

  /** `keysOf` gives the keys to file some stored rows under, in place of their own. */
  constructor(
    private readonly store: RowStore,
    private readonly layout: Layout,
    private readonly matching: Matching,
    isCurrent?: (row: number) => boolean,
    private readonly keysOf?: (picked: Int32Array) => Keys,
  ) {
    const { stored, columnBytes } = store
    const { from, count } = layout.key
    const keyBytes = columnBytes.subarray(from, from + count).reduce((sum, bytes) => sum + bytes, 0)
    const table = sharedRoomFor(stored.count, keyBytes)
    const type = matching.range[0]?.type
    const ends = type && { type, highIncluded: matching.highIncluded, lows: [null], highs: [null] }
    const [newest, earlier] = [sharedInts(stored.count), sharedInts(stored.count)]
    this.index = new RowIndex({ stored, table, newest, earlier, ends, isPlain: layout.identity.count === 0 }, isCurrent)
    this.index.hasOurKeys = keysOf !== undefined
    this.catchUp()
  }

  catchUp(): void {
    const { index } = this
    const { count } = index.stored
    if (count > index.earlier.length) {
      index.newest = grown(index.newest, 2 * count)
      index.earlier = grown(index.earlier, 2 * count)
    }
    for (; this.indexedRows < count; this.indexedRows = Math.min(this.indexedRows + PAGE_ROWS, count)) {
      const picked = allRows(Math.min(PAGE_ROWS, count - this.indexedRows)).map((row) => this.indexedRows + row)
      withScratch(() => this.add(picked))
    }
  }

  /** Binding is repeated, and gets the same each time. */
  share(): IndexData {
    this.shared ??= this.sharedCopy()
    return this.shared
  }

  private sharedCopy(): IndexData {
    const { table, newest, earlier, ranges, isPlain } = this.index
    const stored = this.store.share()
    stored.twins = twinsOf(stored, this.layout.returned)
    return { stored, table: table.share(), newest, earlier, ends: ranges?.ends, isPlain }
  }

  private add(picked: Int32Array): void {
    const { index, layout, matching } = this
    const [{ stored }, size] = [index, picked.length]
    const current = allRows(size).filter((row) => index.isCurrent(picked[row]))
    const keys =
      this.keysOf?.(picked) ?? encodeKeys(readStored(stored, layout.key, matching.key, picked, current), current, size)
    const rows = rowsMarked(current, keys.nulls, 0)
    const ids = index.table.add(keys, rows)
    for (let i = 0; i < rows.length; i++) this.link(ids[rows[i]], picked[rows[i]])
    if (!index.ranges) return

    const { lows, highs } = index.ranges.ends
    const [low, high] = readStored(stored, layout.range, matching.range, picked, current).map(endReader)
    for (const row of current) [lows[picked[row]], highs[picked[row]]] = [low(row), high(row)]
  }

  private link(key: number, row: number): void {
    const { newest, earlier, isCurrent, ranges } = this.index
    let before = newest[key + 1]
    while (before !== NO_ROW && !isCurrent(before)) before = earlier[before]
    if (before !== NO_ROW) {
      earlier[row] = before
      this.index.isPlain = false
    }
    newest[key + 1] = row
    ranges?.forget(key)
  }
}

/** The cells of the stored rows `picked[row]`, read as they are matched. */
export function readStored(stored: StoredRows, slice: Slice, readings: Reading[], picked: Int32Array, rows: Rows) {
  return gather(stored, slice, picked, rows, picked.length).map((vector, column) => {
    const { name, type, notation } = readings[column]
    return readAs(withNotation(vector, notation), type, rows, picked.length, (row, problem) => {
      throw badReferenceRow(placeOf(stored, picked[row]), problem.in(name).message)
    })
  })
}

/** Reads a decoded vector's values for ordering, in which a blank is null. */
export function endReader(vector: Vector): (row: number) => unknown {
  return (row) => {
    const value = valueAt(vector as Numbers | Values, row)
    return value === '' ? null : value
  }
}
