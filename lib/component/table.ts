// All that a stage or a task knows of a database. The drivers are in connectors/table.

import type { Batch } from '../data/batch.js'
import type { Fail } from '../data/problem.js'
import type { DeclarableType } from '../data/types.js'
import type { Parameter } from '../expression/scope.js'
import { Fault } from './errors.js'
import type { Decoded } from './format.js'
import type { Parsed, Zod } from './options.js'
import { retryFor } from './outage.js'
import type { Column, Stored } from './schema.js'

export type Dialect = 'sqlite' | 'postgres'

const dialectOfScheme = new Map<string, Dialect>([
  ['sqlite', 'sqlite'],
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
])

/** Gives nothing unless the location is that of a database. */
export const dialectOf = (location: unknown): Dialect | undefined =>
  typeof location === 'string' ? dialectOfScheme.get(/^(\w+):/.exec(location)?.[1] ?? '') : undefined

/** The options of every stage that names a database. */
export function databaseOptions(z: Zod) {
  const pem = z.string().optional()
  const tls = z.strictObject({
    ca: pem,
    cert: pem,
    key: pem,
    passphrase: pem,
    rejectUnauthorized: z.boolean().optional(),
  })
  return z.strictObject({
    password: z.string().optional().describe('For PostgreSQL. Without it, that of the location or of PGPASSWORD.'),
    ssl: z.union([z.boolean(), tls]).optional().describe('For PostgreSQL: true, or { ca, cert, key } as PEM text.'),
    retryFor: retryFor(z),
  })
}

export interface DatabaseOptions extends Parsed<ReturnType<typeof databaseOptions>> {
  /** A connection of the caller's own, which sees only what is committed. A missing SQLite file is then a fault. */
  readOnly?: boolean
}

/** The catalog's `database` parts, named for their dialect. */
export interface Driver {
  kind: 'database'
  name: Dialect
  summary: string
  /** Touches nothing: it connects at first use, and makes a SQLite file only to write to it. */
  open(location: string, options: DatabaseOptions, context: DatabaseContext): Database
}

export interface DatabaseContext {
  /** Where a relative path starts. */
  directory: string
  /** Ends any wait, and the statement that is running. */
  signal: AbortSignal
}

/** Values for the `:name`s of a statement, as JavaScript sees them. Those that it does not name are left out. */
export type SqlParams = Readonly<Record<string, unknown>>

/** A parameter that JavaScript has no type of its own for, such as a decimal, or a timestamp with microseconds. */
export class TypedValue {
  constructor(
    readonly type: DeclarableType,
    readonly value: unknown,
  ) {}
}

/** A flow's or a job's parameters, with the types that they were declared with. */
export const sqlParamsOf = (params: ReadonlyMap<string, Parameter>): SqlParams =>
  Object.fromEntries(
    Array.from(params, ([name, { type, value }]) => [name, type ? new TypedValue(type, value) : value]),
  )

export interface Result {
  /** The rows that the statements changed. */
  changes: number
  /** Those of the last statement. */
  columns: readonly Column[]
  /** Values are as JavaScript sees them, but a timestamp is ISO text, which keeps its microseconds. */
  rows: Record<string, unknown>[]
}

export interface NewColumn extends Stored {
  name: string
  /** Its type in SQL. The default is the dialect's own for `type`. */
  declared?: string
}

export interface TableColumn extends NewColumn {
  declared: string
  nullable: boolean
  /** The database fills it in where a row leaves it out. */
  hasDefault: boolean
  /** The database always fills it in, and takes no value. */
  generated: boolean
  /** The most characters that it holds. */
  length?: number
}

export interface Table {
  /** For messages, and for `describe`. */
  name: string
  /** Its name, quoted for a statement. */
  sql: string
  columns: readonly TableColumn[]
  primaryKey: readonly string[]
  /** Each set of columns that is unique in the whole table, the primary key included. */
  uniqueKeys: readonly (readonly string[])[]
  /** The other tables whose rows are deleted or changed when one of its own is deleted. */
  dependants: readonly string[]
}

export type Selecting = ({ table: string } | { query: string; params?: SqlParams }) & {
  /** Only these, by their exact names. */
  columns?: readonly string[]
}

/** The rows of a table or a query. */
export interface Selection {
  columns: readonly Column[]
  /** All the rows, from one snapshot. The connection does nothing else until the loop has ended. */
  batches(): AsyncIterable<Batch>
  /** The same, but a row with a value that is not of its column's type is a bad record, where `batches` throws. */
  pieces(): AsyncIterable<Decoded>
  /**
   * The rows that equal some row of `keys` in all its columns, which have the exact names of some of `columns`. Each
   * comes once, and those of one key in the order of any ORDER BY. A key that is not of its column's type fails, and a null one matches nothing.
   */
  fetch(keys: Batch, fail: Fail): Promise<Batch[]>
}

/**
 * Calls run one at a time, in the order in which they were made. A table's name is `name` or `schema.name`, in any
 * letter case. What they throw is a `Fault` that holds no secret.
 */
export interface Session {
  /** Gives nothing if there is no such table. */
  describe(table: string): Promise<Table | undefined>
  /** Runs statements, in the transaction if one is open. It is for results of a few rows. */
  run(sql: string, params?: SqlParams): Promise<Result>
  /** The `changes` of `run`. */
  execute(sql: string, params?: SqlParams): Promise<number>
  /** The `rows` of `run`. */
  query(sql: string, params?: SqlParams): Promise<Result['rows']>
  /** Learns the columns, and refuses a missing table or bad SQL. */
  select(what: Selecting): Promise<Selection>

  // These begin the transaction if none is open.

  /** Makes a table, unless another connection has just done so, and describes it. */
  create(table: string, columns: readonly NewColumn[], primaryKey?: readonly string[]): Promise<Table>
  /** Makes an empty table with no constraints, which only this connection sees and which ends with the transaction. */
  staging(columns: readonly NewColumn[]): Promise<Table>
  /** Deletes all the rows of a staging table. */
  empty(staging: Table): Promise<void>
  /**
   * Adds rows, whose columns have the exact names of some of the table's. Cells are read as the table's types. A row
   * that would lose something by that, or that the database refuses, fails while the rest load.
   */
  load(table: Table, batch: Batch, fail: Fail): Promise<void>
  /** As `load`, but a row replaces the cells of those with its key. The last row of a key wins, and a null key fails. */
  merge(table: Table, key: readonly string[], batch: Batch, fail: Fail): Promise<void>
  /** Deletes the rows that equal some row of `keys` in all its columns. */
  remove(table: Table, keys: Batch, fail: Fail): Promise<void>
  /** Keeps other writers from the table until the transaction ends. Readers go on. */
  lock(table: Table): Promise<void>
  /** Runs `work`, which must use the session that it is given, with no other call in between. A throw undoes it. */
  atomically<T>(work: (session: Session) => Promise<T>): Promise<T>
}

export interface Database extends Session {
  readonly dialect: Dialect
  /** Its location with no secret, the same for two ways of writing it. */
  readonly name: string
  /** How many transactions have ended. Locks and staging tables last only while it stays the same. */
  readonly transactions: number
  quote(identifier: string): string
  /** Gets ready to write while other connections read. A run calls it before rows move. */
  start(): Promise<void>
  /** Does nothing if a transaction is open. */
  begin(): Promise<void>
  /** Does nothing if none is open. In a run, only the engine calls it, at each checkpoint. */
  commit(): Promise<void>
  rollback(): Promise<void>
  /** Drops what was not committed. */
  close(): Promise<void>
}

/** The database has refused some row for what it holds, as by a constraint. Any other fault is not the rows'. */
export class Refusal extends Fault {}
