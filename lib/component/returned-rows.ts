import { inspect, isDeepStrictEqual } from 'node:util'
import { type Batch, noColumns, withRows } from '../data/batch.js'
import { batchOfObjects, isRow, type Row } from '../data/objects.js'
import { type Fail, Problem } from '../data/problem.js'
import { jsReader } from '../data/read.js'
import { allRows } from '../data/rows.js'
import { take } from '../data/take.js'
import { trim } from '../data/trim.js'
import { type Rows, type Vector, valuesOf } from '../data/vector.js'
import type { Called } from './row-calls.js'
import type { Schema } from './schema.js'

/** Rows may use ids as keys, and memory must stay flat even so. */
const MOST_REMEMBERED_NAMES = 10_000

export const shown = (value: unknown): string =>
  inspect(value, { depth: 1, maxArrayLength: 3, maxStringLength: 80, breakLength: Number.POSITIVE_INFINITY })

const isReturnedRow = (result: unknown) => isRow(result) && !(result instanceof Problem)

const notARow = (result: unknown) =>
  new Problem('not_a_row', `the function gave ${shown(result)}, but a row must be an object; to drop rows, use filter`)

/** As `take`, but records are not copied, since one large record may stand behind very many rows. */
export function repeat(batch: Batch, rows: Int32Array): Batch {
  const { records } = batch.origin
  if (records.kind !== 'bytes') return take(batch, rows)
  const taken = take({ ...batch, origin: { ...batch.origin, records: { kind: 'columns', columns: noColumns } } }, rows)
  const bounds = new Int32Array(2 * rows.length)
  for (let i = 0; i < bounds.length; i++) bounds[i] = records.bounds[2 * rows[i >> 1] + (i & 1)]
  return { ...taken, origin: { ...taken.origin, records: { kind: 'bytes', bytes: records.bytes, bounds } } }
}

/** One key of some returned objects, held against the cells that the function was given under that name. */
class ReturnedColumn {
  /** The first object that has not been accounted for. */
  private next = 0
  private changes = 0
  private values?: unknown[]
  private picks?: Uint16Array
  private readAgain?: (row: number) => unknown

  constructor(
    readonly name: string,
    private readonly given: Vector | undefined,
    private readonly cells: unknown[] | undefined,
    private readonly made: Made,
  ) {}

  /** Takes the value that object `i` has, which was made from the cell at `place`. */
  add(i: number, place: number, value: unknown): void {
    if (i !== this.next) this.lackedUpTo(i)
    this.next = i + 1
    const { cells } = this
    const isPlain = typeof value !== 'object' || value === null
    const isSame = cells !== undefined && (isPlain ? Object.is(value, cells[place]) : this.isStillEqual(value, place))
    if (!isSame) this.change(i, value)
  }

  get usesGiven(): boolean {
    this.lackedUpTo(this.made.rows.length)
    return this.given !== undefined && this.changes < this.made.rows.length
  }

  /** `given` is the function's own input, lined up with the rows that were made. */
  vector(given: Vector | undefined): Vector {
    const changed = valuesOf('json', this.values ?? [])
    if (!given || !this.usesGiven) return changed
    return this.picks ? { kind: 'choice', type: 'json', picks: this.picks, options: [given, changed] } : given
  }

  private lackedUpTo(end: number): void {
    const { cells, made } = this
    if (!cells) return
    for (; this.next < end; this.next++)
      if (cells[made.places[this.next]] !== undefined) this.change(this.next, undefined)
  }

  /** The object that the function was given may have been changed in place, so the cell is read again. */
  private isStillEqual(value: object, place: number): boolean {
    if (typeof this.cells?.[place] !== 'object') return false
    this.readAgain ??= jsReader(this.given as Vector)
    return isDeepStrictEqual(value, this.readAgain(this.made.from[place]))
  }

  private change(i: number, value: unknown): void {
    const { rows, size } = this.made
    this.values ??= new Array(size)
    this.values[rows[i]] = value
    this.changes++
    if (!this.given) return
    this.picks ??= new Uint16Array(size)
    this.picks[rows[i]] = 1
  }
}

/** Objects that were made from some rows of a batch. */
interface Made {
  objects: readonly Row[]
  /** The rows that were given, and for each object the place among them of its own. */
  from: Rows
  places: Int32Array
  /** Where the objects go in the new batch. */
  rows: Rows
  size: number
}

function compare({ objects, places }: Made, columnNamed: (name: string) => ReturnedColumn): void {
  // Objects mostly repeat the keys of the one before, which spares a look-up by name for each cell.
  const last: ReturnedColumn[] = []
  for (let i = 0; i < objects.length; i++) {
    const object = objects[i]
    const place = places[i]
    let position = 0
    for (const key in object) {
      if (position === last.length || last[position].name !== key) last[position] = columnNamed(key)
      last[position++].add(i, place, object[key])
    }
  }
}

const isIndex = (name: string) => /^(0|[1-9]\d*)$/.test(name)

/** JavaScript puts keys such as `2024` first in any object, so they go back behind the column that they followed. */
function withIndexesInPlace(names: string[], given: string[]): string[] {
  const [returned, indexes] = [new Set(names), new Set(given.filter(isIndex))]
  const placed = names.filter((name) => !indexes.has(name))
  const kept = given.filter((name) => returned.has(name))
  for (const [i, name] of kept.entries()) if (indexes.has(name)) placed.splice(placed.indexOf(kept[i - 1]) + 1, 0, name)
  return placed
}

/** Turns the objects that a function returned back into columns. A value that it left alone keeps its type and text. */
export class ReturnedRows {
  /** Columns go in the order in which the run first saw them, which unlike a batch's does not depend on its size. */
  private readonly ranks = new Map<string, number>()

  private readonly trims: boolean
  private readonly given: string[]

  constructor({ columns }: Schema) {
    this.given = columns.map(({ name }) => name)
    // An Avro sink knows the vectors that it can copy byte for byte by their identity.
    this.trims = !columns.some(({ avro }) => avro)
  }

  /** One row for each of those called, in its place. */
  toBatch(whole: Batch, { rows, cells, results }: Called, fail: Fail): Batch {
    let isSound = true
    for (let place = 0; place < results.length; place++) {
      if (isReturnedRow(results[place])) continue
      isSound = false
      if (!(results[place] instanceof Problem)) fail(rows[place], notARow(results[place]))
    }
    const batch = this.trims ? trim(withRows(whole, rows)) : withRows(whole, rows)
    const places = isSound ? allRows(rows.length) : allRows(rows.length).filter((i) => isReturnedRow(results[i]))
    const objects = (isSound ? results : results.filter(isReturnedRow)) as Row[]
    const kept = isSound ? batch.rows : places.map((place) => batch.rows[place])
    const made = { objects, from: batch.rows, places, rows: kept, size: batch.size }
    return this.lineUp(withRows(batch, kept), this.columnsOf(batch, cells, made))
  }

  /** Any number of rows for each of those called. `places` gives the place in `called` that each was made from. */
  toNewBatch(batch: Batch, called: Omit<Called, 'results'>, objects: readonly Row[], places: Int32Array): Batch {
    const made = { objects, from: called.rows, places, rows: allRows(objects.length), size: objects.length }
    const returned = this.columnsOf(batch, called.cells, made)
    const needed = new Set(returned.filter(({ usesGiven }) => usesGiven).map(({ name }) => name))
    const columns = new Map([...batch.columns].filter(([name]) => needed.has(name)))
    const parents = places.map((place) => called.rows[place])
    return this.lineUp(repeat({ ...batch, columns }, parents), returned)
  }

  /** Rows that were made from no row in particular. */
  toOwnBatch(objects: readonly Row[], source: string, firstLine: number): Batch {
    const batch = batchOfObjects(objects, source, firstLine)
    const columns = this.inOrder([...batch.columns.keys()]).map((name) => [name, batch.columns.get(name)] as const)
    return { ...batch, columns: new Map(columns) as Batch['columns'] }
  }

  private columnsOf(batch: Batch, cells: unknown[][], made: Made): ReturnedColumn[] {
    const cellsByName = new Map(Array.from(batch.columns.keys(), (name, c) => [name, cells[c]]))
    const columns = new Map<string, ReturnedColumn>()
    compare(made, (name) => {
      const column = columns.get(name) ?? new ReturnedColumn(name, batch.columns.get(name), cellsByName.get(name), made)
      columns.set(name, column)
      return column
    })
    return this.inOrder([...columns.keys()]).map((name) => columns.get(name) as ReturnedColumn)
  }

  private lineUp(batch: Batch, returned: ReturnedColumn[]): Batch {
    const columns = returned.map((column) => [column.name, column.vector(batch.columns.get(column.name))] as const)
    return { ...batch, columns: new Map(columns) }
  }

  private inOrder(names: string[]): string[] {
    const { ranks } = this
    for (const name of names) if (!ranks.has(name) && ranks.size < MOST_REMEMBERED_NAMES) ranks.set(name, ranks.size)
    names.sort((a, b) => (ranks.get(a) ?? ranks.size) - (ranks.get(b) ?? ranks.size))
    return this.given.some(isIndex) ? withIndexesInPlace(names, this.given) : names
  }
}
