import { Fault } from '../../lib/component/errors.js'
import { sharedInts, toShared } from '../../lib/data/arrays.js'
import { ByteWriter, joinBytes, viewOf } from '../../lib/data/byte-writer.js'
import { bufferOf } from '../../lib/data/convert.js'
import { allRows } from '../../lib/data/rows.js'
import type { Type } from '../../lib/data/types.js'
import { type Rows, type Vector, valuesOf } from '../../lib/data/vector.js'
import { COMMA, csvStorer, jsonStorer, type StoreCell } from './stored-cells.js'
import { AFTER_NULL, type Cells, NO_LINE, PAGE_BITS, PAGE_ROWS, type Page, type StoredRows } from './stored-rows.js'

const MOST_PAGE_BYTES = 1 << 30
const MOST_JOINED_BYTES = 16 << 20
/** Copies go by whole words, so they may read a little past a page's last cell. */
const PADDING = 8

/** Rows to be stored: a vector for each column, of that column's type. */
export interface Incoming {
  vectors: Vector[]
  rows: Rows
  source: string
  lineOf(row: number): number
}

/** A copy of one stored row, which holds on to nothing else. */
export interface PackedRow {
  /** Its bytes, as Latin-1. */
  cells: string
  /** Where each cell ends in them. */
  ends: number[]
  kept: [column: number, value: unknown][] | undefined
}

/** Adds to stored rows. Each page moves to shared memory when it is full. */
export class RowStore {
  readonly stored: StoredRows
  /** The bytes that each column takes. */
  readonly columnBytes: Float64Array

  private readonly writer = new ByteWriter(1 << 12)
  private readonly starts: Int32Array
  private readonly lines = new Int32Array(PAGE_ROWS)

  constructor(types: readonly Type[]) {
    this.stored = { types, pages: [], count: 0, sources: [], kept: new Map() }
    this.columnBytes = new Float64Array(types.length)
    this.starts = new Int32Array(PAGE_ROWS * types.length + 1)
    const vectors = types.map(() => valuesOf('text', [null]))
    this.append({ vectors, rows: allRows(1), source: '', lineOf: () => 0 })
  }

  /** The rows get the next numbers, in order. */
  append({ vectors, rows, source, lineOf }: Incoming): void {
    const { stored } = this
    if (stored.sources.at(-1)?.name !== source) stored.sources.push({ row: stored.count, name: source })
    const storers = vectors.map((vector, column) =>
      stored.types[column] === 'json'
        ? jsonStorer(vector, (_row, value) => this.keep(column, value))
        : csvStorer(vector),
    )
    for (let i = 0; i < rows.length; i++) this.appendRow(storers, rows[i], lineOf(rows[i]))
    stored.pages[stored.count >> PAGE_BITS] = this.openPage()
  }

  appendPacked(rows: readonly PackedRow[], source: string): void {
    const { writer, starts, stored } = this
    stored.sources.push({ row: stored.count, name: source })
    for (const { cells, ends, kept } of rows) {
      const first = (stored.count % PAGE_ROWS) * ends.length
      writer.reserve(cells.length)
      for (let column = 0; column < ends.length; column++) starts[first + column + 1] = writer.length + ends[column]
      for (let at = 0; at < cells.length; at++) writer.byte(cells.charCodeAt(at))
      if (kept) for (const [column, value] of kept) this.keep(column, value)
      this.endRow(NO_LINE)
    }
    stored.pages[stored.count >> PAGE_BITS] = this.openPage()
  }

  pack(row: number): PackedRow {
    const { pages, types, kept } = this.stored
    const { bytes, starts } = pages[row >> PAGE_BITS]
    const first = (row % PAGE_ROWS) * types.length
    const values = [...kept].filter(([, byRow]) => byRow.has(row))
    return {
      cells: bufferOf(bytes).toString('latin1', starts[first], starts[first + types.length]),
      ends: types.map((_, column) => starts[first + column + 1] - starts[first]),
      kept: values.length > 0 ? values.map(([column, byRow]) => [column, byRow.get(row)]) : undefined,
    }
  }

  /** The rows as they stand, for other threads to read. */
  share(): StoredRows {
    const isSmall = this.columnBytes.reduce((sum, bytes) => sum + bytes, 0) <= MOST_JOINED_BYTES
    return {
      ...this.stored,
      pages: this.stored.pages.map(sharedPage),
      whole: isSmall ? joined(this.stored) : undefined,
    }
  }

  private appendRow(storers: StoreCell[], row: number, line: number): void {
    const { writer, starts, stored, columnBytes } = this
    const first = (stored.count % PAGE_ROWS) * storers.length
    for (let column = 0; column < storers.length; column++) {
      const isThere = storers[column](writer, row)
      if (!isThere && stored.types[column] === 'json') writer.text('null')
      writer.reserve(1)
      writer.byte(isThere ? COMMA : AFTER_NULL)
      starts[first + column + 1] = writer.length
      columnBytes[column] += writer.length - starts[first + column]
    }
    this.endRow(line)
  }

  private endRow(line: number): void {
    const { writer, stored } = this
    if (writer.length > MOST_PAGE_BYTES) {
      throw new Fault(`${PAGE_ROWS} rows of the reference take more than 1 GiB`, { hint: 'Return fewer columns.' })
    }
    this.lines[stored.count++ % PAGE_ROWS] = line
    if (stored.count % PAGE_ROWS > 0) return
    stored.pages[(stored.count >> PAGE_BITS) - 1] = sharedPage(this.openPage())
    writer.length = 0
  }

  private keep(column: number, value: unknown): void {
    const { kept, count } = this.stored
    kept.set(column, (kept.get(column) ?? new Map()).set(count, value))
  }

  private openPage(): Page {
    const { writer, starts, lines } = this
    writer.reserve(PADDING)
    const bytes = new Uint8Array(writer.bytes.buffer, 0, writer.length + PADDING)
    return { bytes, view: viewOf(bytes), starts, lines }
  }
}

function joined({ pages, count, types }: StoredRows): Cells {
  const starts = sharedInts(count * types.length + 1)
  const parts = pages.map((page, number) => {
    const first = number * PAGE_ROWS * types.length
    const cells = Math.min(PAGE_ROWS * types.length, starts.length - 1 - first)
    for (let cell = 1; cell <= cells; cell++) starts[first + cell] = starts[first] + page.starts[cell]
    return page.bytes.subarray(0, page.starts[cells])
  })
  return { bytes: toShared(joinBytes([...parts, new Uint8Array(PADDING)])), starts }
}

function sharedPage(page: Page): Page {
  const bytes = toShared(page.bytes)
  return { bytes, view: viewOf(bytes), starts: toShared(page.starts), lines: toShared(page.lines) }
}
