import { isUtf8 } from 'node:buffer'
import { Fault } from '../../../lib/component/errors.js'
import type { Decoded } from '../../../lib/component/format.js'
import type { Column } from '../../../lib/component/schema.js'
import { Refusal } from '../../../lib/component/table.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { type Vector, valuesOf } from '../../../lib/data/vector.js'
import { narrow } from '../../../lib/data/whole.js'
import type { Reader, SoughtKeys, Statement } from '../connection.js'
import { checkNames, decodeReceived, type Received } from '../selection.js'
import type { Bindable, Prepared, SqliteFile } from './file.js'
import { gatheredCells, gathering } from './gathered.js'
import { keyLists } from './key-lists.js'
import { typed } from './typed.js'
import { typeOf } from './types.js'
import { bindable } from './values.js'

const BATCH_ROWS = 2048
const BATCH_BYTES = 1 << 20
const IN_HEX = '\u0001'

const notUtf8 = new Problem('bad_encoding', 'the text is not UTF-8; CAST it AS BLOB to read its bytes')

export interface ResultColumn extends Column {
  declared: string
}

export const columnsOf = (statement: Prepared): ResultColumn[] =>
  statement.columns().map(({ name, type }) => ({ name, declared: type ?? '', type: typeOf(type ?? '') }))

/** libsql cuts text at a NUL, and aborts the process at bytes that are not UTF-8. So all but plain ASCII comes as hex. */
const guarded = (cell: string) =>
  `iif(typeof(${cell}) = 'text' AND (${cell} GLOB '*[^ -~]*' OR instr(${cell}, char(0))), char(1) || hex(${cell}), ${cell})`

/** `isGuarded` says that text may be in hex. */
export function decodeRows(
  rows: unknown[][],
  columns: readonly ResultColumn[],
  isGuarded: boolean,
  source: string,
  firstLine: number,
): Decoded {
  const received = columns.map((column, at) => {
    const garbled: number[] = []
    const values = rows.map((cells, row) => {
      const cell = cells[at]
      if (typeof cell === 'bigint') return narrow(cell)
      if (!isGuarded || typeof cell !== 'string' || cell[0] !== IN_HEX) return cell
      const bytes = Buffer.from(cell.slice(1), 'hex')
      if (!isUtf8(bytes)) garbled.push(row)
      return bytes.toString()
    })
    const cells = valuesOf('json', values)
    function decode(fail: Fail): Vector {
      for (const row of garbled) fail(row, notUtf8)
      return typed(cells, rows.length, column.type, column.declared, fail)
    }
    return { name: column.name, cells, decode }
  })
  return decodeReceived(received, rows.length, source, firstLine)
}

function nextRows(iterator: Iterator<unknown>): unknown[][] {
  const rows: unknown[][] = []
  for (let bytes = 0; rows.length < BATCH_ROWS && bytes < BATCH_BYTES; ) {
    const { done, value } = iterator.next() as IteratorResult<ArrayLike<unknown>[]>
    if (done) break
    rows.push(value)
    for (const cell of value) bytes += cell?.length ?? 8
  }
  return rows
}

export async function openReader(file: SqliteFile, statement: Statement): Promise<Reader> {
  const columns = await file.use((handle) => columnsOf(handle.prepare(statement.sql)))
  if (columns.length === 0) throw new Fault('the query gives no rows', { hint: 'Write a SELECT.', path: ['query'] })
  checkNames(columns)
  const [{ encoding }] = await file.rows<{ encoding: string }>('PRAGMA encoding')
  const reader = new SqliteReader(file, statement, columns, encoding === 'UTF-8')
  await file.use((handle) => handle.prepare(reader.selecting('*')))
  return reader
}

class SqliteReader implements Reader {
  private readonly values: Bindable[]

  constructor(
    private readonly file: SqliteFile,
    private readonly query: Statement,
    readonly columns: readonly ResultColumn[],
    private readonly inUtf8: boolean,
  ) {
    this.values = query.values.map(bindable)
  }

  selecting(cells: string, where = ''): string {
    const names = this.columns.map(this.aliasOf)
    return `WITH millrace_query (${names}) AS (${this.query.sql}\n) SELECT ${cells} FROM millrace_query ${where}`
  }

  async *read(columns: readonly ResultColumn[], source: string, where?: string, keys: Bindable[] = []) {
    const { file, inUtf8 } = this
    const cells = columns.map(this.aliasOf).map((cell) => (inUtf8 ? guarded(cell) : cell))
    const statement = await file.use(() => file.prepared(`${this.selecting(`${cells}`, where)} LIMIT ?`).raw())
    const bound = this.values.concat(keys)
    let iterator: Iterator<unknown> | undefined
    let rows: unknown[][] = []
    try {
      rows = await file.use(() => {
        iterator = statement.iterate([...bound, -1n])
        return nextRows(iterator)
      })
      for (let line = 1; rows.length > 0; ) {
        yield decodeRows(rows, columns, inUtf8, source, line)
        line += rows.length
        rows = await file.use(() => nextRows(iterator as Iterator<unknown>))
      }
    } finally {
      // libsql cannot reset a statement, which keeps its lock until it has run to an end.
      if (rows.length > 0) statement.all([...bound, 0n])
    }
  }

  async *fetch(columns: readonly ResultColumn[], source: string, keys: SoughtKeys) {
    const names = keys.parts.map(({ column }) => this.aliasOf(column))
    for (const { list, values } of keyLists(keys)) {
      const where = `WHERE (${names}) IN (${list})`
      const gathered = await this.gather(columns, where, values)
      if (!gathered) yield* this.read(columns, source, where, values)
      else if (gathered.size > 0) yield decodeReceived(gathered.received, gathered.size, source, 1)
    }
  }

  /** Gives nothing where the rows have to be read one by one. */
  private async gather(columns: readonly ResultColumn[], where: string, keys: Bindable[]) {
    const { file } = this
    if (!this.inUtf8 || columns.some(({ type }) => type === 'bytes')) return undefined
    const arrays = columns.map((column) => gathering(this.aliasOf(column), column.type))
    const sql = this.selecting(`count(*), ${arrays}`, where)
    const result = await file
      .use(() => file.prepared(sql).raw().all(this.values.concat(keys))[0] as [bigint, ...Buffer[]])
      .catch((thrown) => {
        // An array has outgrown the longest value.
        if (!(thrown instanceof Refusal)) throw thrown
      })
    if (!result) return undefined
    const size = Number(result[0])
    const received: Received[] = []
    for (const [at, { name, type, declared }] of columns.entries()) {
      const cells = gatheredCells(result[at + 1] as Buffer, type, size)
      if (!cells) return undefined
      received.push({ name, cells, decode: (fail) => typed(cells, size, type, declared, fail) })
    }
    return { received, size }
  }

  private readonly aliasOf = (column: Column) => `c${this.columns.indexOf(column as ResultColumn)}`
}
