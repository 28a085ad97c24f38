import { isUtf8 } from 'node:buffer'
import { Fault } from '../../../lib/component/errors.js'
import type { Decoded } from '../../../lib/component/format.js'
import type { Column } from '../../../lib/component/schema.js'
import { scalarOfJs, typeOfJs } from '../../../lib/data/convert.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { type Vector, valuesOf } from '../../../lib/data/vector.js'
import { narrow } from '../../../lib/data/whole.js'
import type { Reader, Statement } from '../connection.js'
import { checkNames, decodeReceived } from '../selection.js'
import type { Bindable, Prepared, SqliteFile } from './file.js'
import { typed } from './typed.js'
import { typeOf } from './types.js'
import { bindable } from './values.js'

const BATCH_ROWS = 2048
const BATCH_BYTES = 1 << 20
const KEYS_A_CALL = 512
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
      return typed(cells, column.type, column.declared, fail)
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

export async function openReader(file: SqliteFile, { sql, values }: Statement): Promise<Reader> {
  const all = await file.use((handle) => columnsOf(handle.prepare(sql)))
  if (all.length === 0) throw new Fault('the query gives no rows', { hint: 'Write a SELECT.', path: ['query'] })
  checkNames(all)
  const [{ encoding }] = await file.rows<{ encoding: string }>('PRAGMA encoding')
  const isGuarded = encoding === 'UTF-8'
  const aliasOf = (column: Column) => `c${all.indexOf(column as ResultColumn)}`
  function selecting(columns: readonly Column[], where = ''): string {
    const cells = columns.map((column) => (isGuarded ? guarded(aliasOf(column)) : aliasOf(column)))
    return `WITH millrace_query (${all.map(aliasOf)}) AS (${sql}\n) SELECT ${cells} FROM millrace_query ${where} LIMIT ?`
  }
  await file.use((handle) => handle.prepare(selecting(all)))

  async function* stream(columns: readonly Column[], source: string, where?: string, keys: Bindable[] = []) {
    const bound = [...values.map(bindable), ...keys]
    const statement = await file.use(() => file.prepared(selecting(columns, where)).raw())
    let iterator: Iterator<unknown> | undefined
    let rows: unknown[][] = []
    try {
      rows = await file.use(() => {
        iterator = statement.iterate([...bound, -1n])
        return nextRows(iterator)
      })
      for (let line = 1; rows.length > 0; ) {
        yield decodeRows(rows, columns as ResultColumn[], isGuarded, source, line)
        line += rows.length
        rows = await file.use(() => nextRows(iterator as Iterator<unknown>))
      }
    } finally {
      // libsql cannot reset a statement, which keeps its lock until it has run to an end.
      if (rows.length > 0) statement.all([...bound, 0n])
    }
  }

  return {
    columns: all,
    read: stream,
    async *fetch(columns, source, by, keys) {
      for (let at = 0; at < keys.length; at += KEYS_A_CALL) {
        const some = keys.slice(at, at + KEYS_A_CALL).map((key) => key.map((value, i) => keyValue(by[i], value)))
        // Repeating a key up to a power of two keeps the statements few.
        while (some.length & (some.length - 1)) some.push(some[0])
        const tuples = some.map((key) => `(${key.map(() => '?')})`)
        yield* stream(columns, source, `WHERE (${by.map(aliasOf)}) IN (SELECT * FROM (VALUES ${tuples}))`, some.flat())
      }
    },
  }
}

function keyValue({ type }: Column, value: unknown): Bindable {
  return bindable(type === 'json' ? { type: typeOfJs(value), value: scalarOfJs(value) } : { type, value })
}
