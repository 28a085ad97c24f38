import type { TableColumn } from '../../../lib/component/table.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import type { Rows } from '../../../lib/data/vector.js'
import { listOf, type Parcel, type Route } from '../connection.js'
import { Failures } from '../failures.js'
import type { Bindable, SqliteFile } from './file.js'
import { cellsFor } from './values.js'

/** A call into libsql costs as much as a row does, so one statement binds about this many values. */
const VALUES_A_CALL = 1000

function fill(
  values: Bindable[],
  cellAt: (row: number) => Bindable | Problem,
  rows: Rows,
  at: number,
  width: number,
  fail: Fail,
) {
  for (let i = 0; i < rows.length; i++) {
    const cell = cellAt(rows[i])
    if (cell instanceof Problem) fail(rows[i], cell)
    else values[i * width + at] = cell
  }
}

export function pack(file: SqliteFile, columns: readonly TableColumn[], batch: Batch, fail: Fail): Parcel {
  const failures = new Failures(fail)
  const width = columns.length
  let values = new Array<Bindable>(batch.rows.length * width).fill(null)
  for (const [at, column] of columns.entries()) {
    const failCell = failures.in(column.name)
    const cellAt = cellsFor(column, columnOf(batch, column.name), batch.rows, batch.size, failCell)
    fill(values, cellAt, batch.rows, at, width, failCell)
  }
  const rows = failures.sound(batch.rows)
  if (rows !== batch.rows) {
    const sound = new Set(rows)
    values = values.filter((_, at) => sound.has(batch.rows[Math.floor(at / width)]))
  }

  const tuple = `(${columns.map(() => '?')})`
  const most = 2 ** Math.floor(Math.log2(Math.max(1, VALUES_A_CALL / width)))
  function insert({ into, upsert = '' }: Route, from: number, to: number): void {
    // Powers of two keep the statements few.
    for (let at = from, count = most; at < to; count /= 2) {
      if (to - at < count) continue
      const statement = file.prepared(
        `INSERT INTO ${into} (${listOf(columns)}) VALUES ${Array(count).fill(tuple)} ${upsert}`,
      )
      for (; to - at >= count; at += count) statement.run(values.slice(at * width, (at + count) * width))
    }
  }

  const send: Parcel['send'] = (route, from, to) =>
    file.use((handle) => {
      handle.exec('SAVEPOINT millrace_rows')
      try {
        insert(route, from, to)
        for (const sql of route.onward ?? []) handle.exec(sql)
      } catch (thrown) {
        if (handle.inTransaction) handle.exec('ROLLBACK TO millrace_rows')
        throw thrown
      } finally {
        if (handle.inTransaction) handle.exec('RELEASE millrace_rows')
      }
    })
  return { rows, send }
}
