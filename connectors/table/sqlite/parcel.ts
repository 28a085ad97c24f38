import type { TableColumn } from '../../../lib/component/table.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { listOf, type Parcel, type Route } from '../connection.js'
import { Failures } from '../failures.js'
import type { Bindable, SqliteFile } from './file.js'
import { cellsFor } from './values.js'

/** A call into libsql costs as much as a row does, so one statement binds about this many values. */
const VALUES_A_CALL = 1000

/** Values are made a statement at a time, as they are sent, so that they are collected young. */
export function pack(file: SqliteFile, columns: readonly TableColumn[], batch: Batch, fail: Fail): Parcel {
  const failures = new Failures(fail)
  const fails = columns.map(({ name }) => failures.in(name))
  const readers = columns.map((each, i) => cellsFor(each, columnOf(batch, each.name), batch.rows, batch.size, fails[i]))
  const rows = failures.sound(batch.rows)
  const width = columns.length
  const most = 2 ** Math.floor(Math.log2(Math.max(1, VALUES_A_CALL / width)))
  const values = new Array<Bindable>(most * width).fill(null)

  /** Gives false if the row has failed. */
  function put(row: number, at: number): boolean {
    for (let column = 0; column < width; column++) {
      const cell = readers[column](row)
      if (cell instanceof Problem) {
        fails[column](row, cell)
        return false
      }
      values[at + column] = cell
    }
    return true
  }

  function insert({ into, upsert = '' }: Route, from: number, to: number): void {
    const tuple = `(${columns.map(() => '?')})`
    const statementFor = (count: number) =>
      file.prepared(`INSERT INTO ${into} (${listOf(columns)}) VALUES ${Array(count).fill(tuple)} ${upsert}`)
    const full = to - from >= most ? statementFor(most) : undefined
    let count = 0
    for (let i = from; i < to; i++) {
      if (!put(rows[i], count * width) || ++count < most || !full) continue
      full.run(values)
      count = 0
    }
    // Powers of two keep the statements few.
    for (let at = 0, size = most / 2; at < count; size /= 2) {
      if (at + size > count) continue
      statementFor(size).run(values.slice(at * width, (at + size) * width))
      at += size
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
