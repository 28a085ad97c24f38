// The SQL that takes rows from a staging table into their own.

import type { Dialect, Table, TableColumn } from '../../lib/component/table.js'
import { quoteName } from '../../lib/data/names.js'
import { listOf, type Route } from './connection.js'
import { parseTableName } from './table-names.js'

/** The staging column that numbers the rows as they come. */
const TURN = 'millrace_turn'

export interface StagedRoute extends Route {
  /** Statements that make the staging table. */
  setUp: string[]
}

export const definitionsOf = (columns: readonly { name: string; declared: string }[]): string =>
  columns.map(({ name, declared }) => `${quoteName(name)} ${declared}`).join(', ')

export const stagingTable = (dialect: Dialect, name: string, definitions: string): string =>
  `CREATE TEMP TABLE ${name} (${definitions})${dialect === 'postgres' ? ' ON COMMIT DROP' : ''}`

export const emptying = (dialect: Dialect, name: string) =>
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
    .map(({ name }) => `${quoteName(name)} = ${from}.${quoteName(name)}`)
    .join(', ')

const matching = (key: readonly string[], ours: string, theirs: string) =>
  key.map((name) => `${ours}.${quoteName(name)} = ${theirs}.${quoteName(name)}`).join(' AND ')

type Merge = (into: string, table: Table, key: readonly string[], columns: readonly TableColumn[]) => StagedRoute

/** A batch at a time, with the last row of each key. */
const postgresMerge: Merge = (into, table, key, columns) => {
  // It has the table's own checks, so that a bad row is refused even if a later one has its key.
  const definitions = `LIKE ${table.sql} INCLUDING CONSTRAINTS, ${TURN} bigint GENERATED ALWAYS AS IDENTITY`
  const others = table.columns.filter((column) => !columns.includes(column))
  const drops = others.map(({ name }) => `ALTER TABLE ${into} DROP COLUMN ${quoteName(name)} CASCADE`)

  const ranked = `SELECT ${TURN}, row_number() OVER (PARTITION BY ${listOf(key)} ORDER BY ${TURN} DESC) AS age FROM ${into}`
  const keepLast = `DELETE FROM ${into} WHERE ${TURN} IN (SELECT ${TURN} FROM (${ranked}) AS ranked WHERE age > 1)`
  const insert = `INSERT INTO ${table.sql} (${listOf(columns)}) OVERRIDING SYSTEM VALUE SELECT ${listOf(columns)} FROM ${into} AS s`
  const [matches, changes] = [matching(key, 't', 's'), assignments(columns, key, 's')]
  const update = changes ? [`UPDATE ${table.sql} AS t SET ${changes} FROM ${into} AS s WHERE ${matches}`] : []
  const upsert = upsertClause(table, key, columns)
  const merging = upsert
    ? [`${insert} ${upsert}`]
    : [...update, `${insert} WHERE NOT EXISTS (SELECT FROM ${table.sql} AS t WHERE ${matches})`]
  return {
    into,
    standsFor: quoteName(table.name),
    setUp: [stagingTable('postgres', into, definitions), ...drops],
    onward: [keepLast, ...merging, emptying('postgres', into)],
  }
}

/** A row at a time, by a trigger. A key with no index gets one, which ends with the staging table. */
const sqliteMerge: Merge = (into, table, key, columns) => {
  // A trigger may not name a schema.
  const target = quoteName(parseTableName(table.sql).name)
  const [matches, changes] = [matching(key, target, 'new'), assignments(columns, key, 'new')]
  const update = changes && `UPDATE ${target} SET ${changes} WHERE ${matches};`
  const insert = `INSERT INTO ${target} (${listOf(columns)}) SELECT ${listOf(columns, 'new.')}
    WHERE NOT EXISTS (SELECT 1 FROM ${target} WHERE ${matches});`
  const index = hasUniqueKey(table, key) ? [] : [`CREATE INDEX ${into} ON ${target} (${listOf(key)})`]
  const trigger = `CREATE TEMP TRIGGER ${into} AFTER INSERT ON ${into} BEGIN ${update} ${insert} END`
  return {
    into,
    setUp: [stagingTable('sqlite', into, definitionsOf(columns)), ...index, trigger],
    onward: [emptying('sqlite', into)],
  }
}

export const mergeRoutes: Record<Dialect, Merge> = { postgres: postgresMerge, sqlite: sqliteMerge }

export function removalRoute(dialect: Dialect, into: string, table: Table, key: readonly TableColumn[]): StagedRoute {
  const remove = `DELETE FROM ${table.sql} WHERE (${listOf(key)}) IN (SELECT ${listOf(key)} FROM ${into})`
  const setUp = [stagingTable(dialect, into, definitionsOf(key))]
  return { into, standsFor: quoteName(table.name), setUp, onward: [remove, emptying(dialect, into)] }
}
