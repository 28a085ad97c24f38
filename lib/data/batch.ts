import type { Messages } from './messages.js'
import { type JsonShape, type Rows, type Vector, valuesOf } from './vector.js'

/** Some rows, column by column. It is plain data, the same for every format, and never changed once emitted. */
export interface Batch {
  /** The length of every vector. */
  size: number
  /** The rows that are in play. Filtering changes only this. */
  rows: Rows
  /** A column that is missing here is null in every row, which is how unions and globs line up by name. */
  columns: ReadonlyMap<string, Vector>
  /** Such as `_link`: readable by name, but not part of the row. */
  hidden: ReadonlyMap<string, Vector>
  origin: Origin
  /** Its rows are deletions from a topic. They have no columns, and pass by every step. */
  tombstones?: true
}

/** Where a batch's rows came from, for error rows, `_file` and `_line`. */
export interface Origin {
  source: string
  /** Each row's own source, where a sort has mixed several. */
  sources?: readonly string[]
  /** Each row's turn within its batch, where a sort has put the lines out of order. */
  turns?: Int32Array
  /** A row's position is `firstLine + lines[row]`. A worker cannot know `firstLine`; the main thread sets it. */
  firstLine: number
  lines: Int32Array
  /** Each row's record as it came. */
  records: Records
  /** For rows from a topic. The values are `records`. */
  messages?: Messages
}

export type Records =
  /** A record runs from `bounds[2 * row]` up to `bounds[2 * row + 1]`, without its line end. */
  | { kind: 'bytes'; bytes: Uint8Array; bounds: Int32Array; json?: JsonShape }
  /** Records that never were text are shown as the JSON of their first columns. */
  | { kind: 'columns'; columns: ReadonlyMap<string, Vector> }

export const noColumns: ReadonlyMap<string, Vector> = new Map()

export const withRows = (batch: Batch, rows: Rows): Batch => (rows === batch.rows ? batch : { ...batch, rows })

export const columnOf = (batch: Batch, name: string): Vector => batch.columns.get(name) ?? valuesOf('json', [])

export const lineOf = ({ origin }: Batch, row: number): number => origin.firstLine + origin.lines[row]

export const sourceOf = ({ origin }: Batch, row: number): string => origin.sources?.[row] ?? origin.source

/** Grows with the order in which a batch's rows would run one at a time. */
export const turnOf = (batch: Batch, row: number): number => batch.origin.turns?.[row] ?? lineOf(batch, row)
