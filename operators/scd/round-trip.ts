import type { Database, NewColumn, Table, TableColumn } from '../../lib/component/table.js'
import { type Batch, columnOf } from '../../lib/data/batch.js'
import type { Fail } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { allRows } from '../../lib/data/rows.js'
import { newNumbers, newVector, setValue, valueAt } from '../../lib/data/vector.js'
import { only } from './incoming.js'
import type { Shape } from './shape.js'

/** PostgreSQL's types that give back any value which they take. */
const faithful =
  /^(text|character varying.*|smallint|integer|bigint|numeric.*|double precision|boolean|date|timestamp with(out)? time zone|bytea|jsonb?)$/i

const ROW: NewColumn = { name: '_millrace_row', type: 'int' }

/**
 * A column may keep a value in a form of its own: `char` pads it, `real` rounds it and `uuid` folds its case. Such cells
 * are stored and read back before they are compared, or every load would take them for changes.
 */
export async function asKept(
  database: Database,
  staging: (columns: NewColumn[]) => Promise<Table>,
  { key, tracked }: Shape,
  ours: Batch,
  fail: Fail,
): Promise<Batch> {
  const changes = ({ declared }: TableColumn) => database.dialect === 'postgres' && !faithful.test(declared)
  const columns = [...key, ...tracked].filter(changes)
  if (columns.length === 0) return ours
  const numbers = newNumbers('int', ours.size)
  numbers.values.set(allRows(ours.size))
  const staged = await staging([ROW, ...columns])
  await database.load(
    staged,
    { ...ours, columns: new Map([[ROW.name, numbers], ...only(ours, columns).columns]) },
    fail,
  )

  const kept = columns.map(({ name, type }) => [name, newVector(type, ours.size)] as const)
  for await (const batch of (await database.select({ query: `SELECT * FROM ${staged.sql}` })).batches()) {
    const { rows, size } = batch
    const places = read(columnOf(batch, ROW.name), 'int', rows, size, fail).values
    for (const [name, cells] of kept) {
      const given = read(columnOf(batch, name), cells.type, rows, size, (row, problem) => fail(places[row], problem))
      for (const row of rows) setValue(cells, places[row], valueAt(given, row))
    }
  }
  await database.empty(staged)
  return { ...ours, columns: new Map([...ours.columns, ...kept]) }
}
