import type pg from 'pg'
import type { Result, TableColumn } from '../../../lib/component/table.js'
import type { Batch } from '../../../lib/data/batch.js'
import type { Fail } from '../../../lib/data/problem.js'
import { valuesOf } from '../../../lib/data/vector.js'
import type { Connection, Statement } from '../connection.js'
import { resultRows } from '../result.js'
import { decodeReceived } from '../selection.js'
import { describe, reserve, tablesIn } from './describe.js'
import type { Link } from './link.js'
import { pack } from './parcel.js'
import { openReader } from './reader.js'
import { typed } from './row-buffer.js'
import { declarationOf, OID, parameterText, typeOf } from './types.js'

const asText = { getTypeParser: () => (text: string) => text } as pg.CustomTypesConfig

export class PostgresConnection implements Connection {
  readonly dialect = 'postgres'
  readonly name: string
  readonly typeFor = declarationOf

  constructor(private readonly link: Link) {
    this.name = link.name
  }

  get inTransaction(): boolean {
    return this.link.inTransaction
  }

  placeholder = (position: number) => `$${position}`
  tablesIn = (schema: string | undefined) => tablesIn(this.link, schema)
  describe = (schema: string, name: string) => describe(this.link, schema, name)
  reserve = (schema: string | undefined, name: string) => reserve(this.link, schema, name)
  open = (query: Statement) => openReader(this.link, query)
  pack = (columns: readonly TableColumn[], batch: Batch, fail: Fail) => pack(this.link, columns, batch, fail)
  start = async () => {}
  begin = () => this.link.begin()
  commit = () => this.link.commit()
  rollback = () => this.link.rollback()
  close = () => this.link.close()

  async run({ sql, values }: Statement): Promise<Result> {
    const query = { text: sql, values: values.map(parameterText), rowMode: 'array', types: asText } as const
    const { command, rowCount, fields, rows } = await this.link.use((client) => client.query(query))
    // Money is spelled in the server's locale, and only a selection can ask for it as a number.
    const columns = fields.map(({ name, dataTypeID: oid }) => ({
      name,
      type: typeOf(oid === OID.money ? OID.text : oid),
    }))
    const received = columns.map((column, at) => {
      const cells = valuesOf(
        'text',
        rows.map((row) => row[at]),
      )
      return { name: column.name, cells, decode: (fail: Fail) => typed(cells, column, rows.length, fail) }
    })
    return {
      changes: /^(INSERT|UPDATE|DELETE|MERGE)$/.test(command) ? (rowCount ?? 0) : 0,
      columns,
      rows: resultRows(decodeReceived(received, rows.length, 'query', 1)),
    }
  }
}
