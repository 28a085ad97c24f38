// What a driver does for `TableSession`, which is the same for every database.

import type { Decoded } from '../../lib/component/format.js'
import type { Column } from '../../lib/component/schema.js'
import type { Dialect, NewColumn, Result, Table, TableColumn } from '../../lib/component/table.js'
import type { Batch } from '../../lib/data/batch.js'
import { quoteName } from '../../lib/data/names.js'
import type { Fail } from '../../lib/data/problem.js'
import type { Type } from '../../lib/data/types.js'
import type { Numbers, Rows, Values } from '../../lib/data/vector.js'

/** A value as the engine holds it, or null. */
export interface Scalar {
  type: Type
  value: unknown
}

/** One statement, with the dialect's own placeholders. */
export interface Statement {
  sql: string
  values: Scalar[]
}

/** A query whose columns are known. `source` names it in error rows. */
export interface Reader {
  columns: readonly Column[]
  read(columns: readonly Column[], source: string): AsyncIterable<Decoded>
  /** Gives each row once, even if its key is there several times. */
  fetch(columns: readonly Column[], source: string, keys: SoughtKeys): AsyncIterable<Decoded>
}

/** Keys with no null, whose cells have the types of their columns. */
export interface SoughtKeys {
  parts: { column: Column; cells: Numbers | Values }[]
  rows: Rows
  size: number
}

/** Where some rows go. */
export interface Route {
  /** A table's name, quoted. */
  into: string
  /** The table that messages are to name, where `into` is only a stop on the way. */
  standsFor?: string
  /** For SQLite: an ON CONFLICT clause. */
  upsert?: string
  /** Statements that take them on from there. */
  onward?: readonly string[]
}

/** Rows in the form in which they are sent. */
export interface Parcel {
  rows: Rows
  /** Takes those from `rows[from]` up to `rows[to]` all the way, or none of them. */
  send(route: Route, from: number, to: number): Promise<void>
}

/** It gets one call at a time, and connects when it first has to. */
export interface Connection {
  readonly dialect: Dialect
  readonly name: string
  /** Stays true if the transaction is lost, and every call but `rollback` and `close` then throws. */
  readonly inTransaction: boolean
  placeholder(position: number): string
  typeFor(column: NewColumn): string
  /** The names of the tables and views in a schema, or of those that need none. */
  tablesIn(schema: string | undefined): Promise<{ schema: string; name: string }[]>
  describe(schema: string, name: string): Promise<Omit<Table, 'name' | 'sql'>>
  /** Keeps other connections from making this table until the transaction ends. Gives the schema's exact name. */
  reserve(schema: string | undefined, name: string): Promise<string | undefined>
  run(statement: Statement): Promise<Result>
  open(query: Statement): Promise<Reader>
  /** Leaves out the rows that it fails. It does no I/O, so it may be called at any time. */
  pack(columns: readonly TableColumn[], batch: Batch, fail: Fail): Parcel
  start(): Promise<void>
  begin(): Promise<void>
  commit(): Promise<void>
  rollback(): Promise<void>
  close(): Promise<void>
}

export const listOf = (columns: readonly (string | { name: string })[], prefix = ''): string =>
  columns.map((column) => prefix + quoteName(typeof column === 'string' ? column : column.name)).join(', ')

export const plain = (sql: string): Statement => ({ sql, values: [] })
