// The SQL that takes rows from a staging table into their own.

import type { Dialect, Table, TableColumn } from '../../lib/component/table.js'
import { listOf, quote, type Route } from './connection.js'

/** The staging column that numbers the rows as they come. */
const TURN = 'millrace_turn'

export interface StagedRoute extends Route {
  /** Statements that make the staging table. */
  setUp: string[]
}

export const definitionsOf = (columns: readonly { name: string; declared: string }[]): string =>
  columns.map(({ name, declared }) => `${quote(name)} ${declared}`).join(', ')

export const stagingTable = (dialect: Dialect, name: string, definitions: string): string =>
  `CREATE TEMP TABLE ${name} (${definitions})${dialect === 'postgres' ? ' ON COMMIT DROP' : ''}`

const emptying = (dialect: Dialect, name: string) =>
  dialect === 'postgres' ? `TRUNCATE ${name}` : `DELETE FROM ${name}`

export const hasUniqueKey = ({ uniqueKeys }: Table, key: readonly string[]): boolean =>
  uniqueKeys.some((unique) => unique.length === key.length && unique.every((name) => key.includes(name)))

export const isRequired = ({ nullable, hasDefault }: TableColumn): boolean => !nullable && !hasDefault

/** Gives nothing where ON CONFLICT will not do: it needs a unique key, and a row that could be inserted as it is. */
export function upsertClause(
  table: Table,
  key: readonly string[],
  columns: readonly TableColumn[],
): string | undefined {
  const isWhole = table.columns.filter(isRequired).every((column) => columns.includes(column))
  if (!isWhole || !hasUniqueKey(table, key)) return undefined
  const changes = assignments(columns, key, 'excluded')
  return `ON CONFLICT (${listOf(key)}) DO ${changes ? `UPDATE SET ${changes}` : 'NOTHING'}`
}

const assignments = (columns: readonly TableColumn[], key: readonly string[], from: string) =>
  columns
    .filter(({ name }) => !key.includes(name))
    .map(({ name }) => `${quote(name)} = ${from}.${quote(name)}`)
    .join(', ')

/** In PostgreSQL it has the table's own checks, so that a bad row is refused even if a later one has its key. */
function mergeStaging(dialect: Dialect, name: string, table: Table, columns: readonly TableColumn[]): string[] {
  if (dialect === 'sqlite')
    return [stagingTable(dialect, name, `${definitionsOf(columns)}, ${TURN} INTEGER PRIMARY KEY`)]
  const turn = `${TURN} bigint GENERATED ALWAYS AS IDENTITY`
  const others = table.columns.filter((column) => !columns.includes(column))
  return [
    stagingTable(dialect, name, `LIKE ${table.sql} INCLUDING CONSTRAINTS, ${turn}`),
    ...others.map((column) => `ALTER TABLE ${name} DROP COLUMN ${quote(column.name)} CASCADE`),
  ]
}

export function mergeRoute(
  dialect: Dialect,
  into: string,
  table: Table,
  key: readonly string[],
  columns: readonly TableColumn[],
): StagedRoute {
  const ranked = `SELECT ${TURN}, row_number() OVER (PARTITION BY ${listOf(key)} ORDER BY ${TURN} DESC) AS age FROM ${into}`
  const keepLast = `DELETE FROM ${into} WHERE ${TURN} IN (SELECT ${TURN} FROM (${ranked}) AS ranked WHERE age > 1)`
  const overriding = dialect === 'postgres' ? 'OVERRIDING SYSTEM VALUE' : ''
  const insert = `INSERT INTO ${table.sql} (${listOf(columns)}) ${overriding} SELECT ${listOf(columns)} FROM ${into} AS s`
  const matches = key.map((name) => `t.${quote(name)} = s.${quote(name)}`).join(' AND ')
  const changes = assignments(columns, key, 's')
  const upsert = upsertClause(table, key, columns)
  // Each is the form that its database plans as one pass over a table with no index.
  const isNew =
    dialect === 'postgres'
      ? `NOT EXISTS (SELECT FROM ${table.sql} AS t WHERE ${matches})`
      : `${TURN} NOT IN (SELECT ${TURN} FROM ${into} AS s JOIN ${table.sql} AS t ON ${matches})`
  const update = changes ? [`UPDATE ${table.sql} AS t SET ${changes} FROM ${into} AS s WHERE ${matches}`] : []
  const merging = upsert ? [`${insert} ${upsert}`] : [...update, `${insert} WHERE ${isNew}`]
  const setUp = mergeStaging(dialect, into, table, columns)
  return { into, standsFor: quote(table.name), setUp, onward: [keepLast, ...merging, emptying(dialect, into)] }
}

export function removalRoute(dialect: Dialect, into: string, table: Table, key: readonly TableColumn[]): StagedRoute {
  const remove = `DELETE FROM ${table.sql} WHERE (${listOf(key)}) IN (SELECT ${listOf(key)} FROM ${into})`
  const setUp = [stagingTable(dialect, into, definitionsOf(key))]
  return { into, standsFor: quote(table.name), setUp, onward: [remove, emptying(dialect, into)] }
}
