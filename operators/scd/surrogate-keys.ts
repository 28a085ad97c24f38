import type { Database, TableColumn } from '../../lib/component/table.js'
import { add, narrow, type Whole } from '../../lib/data/whole.js'
import type { Shape } from './shape.js'
import type { Statements } from './statements.js'

/** Gives the next surrogate keys. It holds for as long as the table stays locked. */
export type SurrogateKeys = (count: number) => Promise<Whole[]>

const wholeOf = (value: unknown) => narrow(BigInt(String(value ?? 0).replace(/\.0*$/, '')))

export function countingFrom(highest: unknown): SurrogateKeys {
  let last = wholeOf(highest)
  return async (count) => {
    const before = last
    last = add(last, count)
    return Array.from({ length: count }, (_, i) => add(before, i + 1))
  }
}

export async function countingOn(database: Database, column: TableColumn, sql: Statements): Promise<SurrogateKeys> {
  const [{ n }] = await database.query(sql.highest(column))
  return countingFrom(n)
}

/** A column that has a sequence goes by it, as other writers may too. */
export async function surrogateKeysOf(database: Database, shape: Shape, sql: Statements): Promise<SurrogateKeys> {
  const { table, surrogateKey } = shape as Required<Shape>
  const names = { table: table.sql, column: surrogateKey.name }
  const [{ sequence }] =
    database.dialect === 'postgres'
      ? await database.query('SELECT pg_get_serial_sequence(:table, :column) AS sequence', names)
      : [{ sequence: null }]
  if (sequence === null) return countingOn(database, surrogateKey, sql)
  const next = 'SELECT nextval(CAST(:sequence AS regclass)) AS n FROM generate_series(1, CAST(:count AS int))'
  return async (count) => (await database.query(next, { sequence, count })).map(({ n }) => wholeOf(n))
}
