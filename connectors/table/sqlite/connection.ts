import type { Result, TableColumn } from '../../../lib/component/table.js'
import type { Batch } from '../../../lib/data/batch.js'
import type { Fail } from '../../../lib/data/problem.js'
import type { Connection, Statement } from '../connection.js'
import { resultRows } from '../result.js'
import { describe, tablesIn } from './describe.js'
import type { SqliteFile } from './file.js'
import { pack } from './parcel.js'
import { columnsOf, decodeRows, openReader } from './reader.js'
import { declarationOf } from './types.js'
import { bindable } from './values.js'

const TOTALS = 'SELECT total_changes() AS total, changes() AS latest'

export class SqliteConnection implements Connection {
  readonly dialect = 'sqlite'
  readonly name: string
  readonly typeFor = declarationOf

  constructor(private readonly file: SqliteFile) {
    this.name = file.name
  }

  get inTransaction(): boolean {
    return this.file.inTransaction
  }

  placeholder = () => '?'
  tablesIn = (schema: string | undefined) => tablesIn(this.file, schema)
  describe = (schema: string, name: string) => describe(this.file, schema, name)
  reserve = async (schema: string | undefined) => schema
  open = (query: Statement) => openReader(this.file, query)
  pack = (columns: readonly TableColumn[], batch: Batch, fail: Fail) => pack(this.file, columns, batch, fail)
  start = () => this.file.useLog()
  begin = () => this.file.begin()
  commit = () => this.file.commit()
  rollback = async () => this.file.rollback()
  close = async () => this.file.close()

  run({ sql, values }: Statement): Promise<Result> {
    const totals = () => this.file.prepared(TOTALS).all([])[0] as { total: bigint; latest: bigint }
    return this.file.use((handle) => {
      const before = totals().total
      // It is made anew, since its columns may have changed with the table.
      const statement = handle.prepare(sql).safeIntegers()
      const columns = columnsOf(statement)
      const bound = values.map(bindable)
      const rows = columns.length > 0 ? statement.raw().all(bound) : void statement.run(bound)
      // `changes()` stays as it was after a statement that changes nothing.
      const { total, latest } = totals()
      return {
        changes: total > before ? Number(latest) : 0,
        columns: columns.map(({ name, type }) => ({ name, type })),
        rows: rows ? resultRows(decodeRows(rows as unknown[][], columns, false, 'query', 1)) : [],
      }
    })
  }
}
