import { Fault } from '../../lib/component/errors.js'
import type { BadRecord, Decoded } from '../../lib/component/format.js'
import type { Column } from '../../lib/component/schema.js'
import type { Selecting, Selection } from '../../lib/component/table.js'
import type { Turns } from '../../lib/component/turns.js'
import { type Batch, columnOf, noColumns } from '../../lib/data/batch.js'
import { formatJson } from '../../lib/data/json.js'
import { suggestName } from '../../lib/data/names.js'
import { objectsOf } from '../../lib/data/objects.js'
import type { Fail } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { allRows, rowsMarked } from '../../lib/data/rows.js'
import type { Vector } from '../../lib/data/vector.js'
import { type Connection, plain, type SoughtKeys, type Statement } from './connection.js'
import { Failures } from './failures.js'
import { bindStatements } from './statements.js'
import { findTable, parseTableName } from './table-names.js'

/** A column's cells as the database sent them, and how they become its type. */
export interface Received {
  name: string
  cells: Vector
  decode(fail: Fail): Vector
}

/** A row's position is its place in the result, from 1. */
export function decodeReceived(received: Received[], size: number, source: string, firstLine: number): Decoded {
  const rows = allRows(size)
  const asSent = new Map(received.map(({ name, cells }) => [name, cells]))
  const origin = { source, firstLine, lines: rows, records: { kind: 'columns', columns: asSent } } as const
  const sent: Batch = { size, rows, columns: asSent, hidden: noColumns, origin }
  const bad: BadRecord[] = []
  const failures = new Failures((line, problem) => {
    bad.push({ line, problem, record: formatJson(objectsOf(sent, Int32Array.of(line))[0]) })
  })
  const columns = new Map(received.map(({ name, decode }) => [name, decode(failures.in(name))]))
  return { batch: { ...sent, columns, rows: failures.sound(rows) }, bad: bad.sort((a, b) => a.line - b.line) }
}

async function* soundBatches(pieces: AsyncIterable<Decoded>): AsyncGenerator<Batch> {
  for await (const { batch, bad: [first] = [] } of pieces) {
    if (first)
      throw new Fault(`${batch.origin.source}:${batch.origin.firstLine + first.line}: ${first.problem.message}`)
    yield batch
  }
}

async function statementFor(what: Selecting, connection: Connection): Promise<Statement> {
  if ('query' in what) {
    const statements = bindStatements(what.query, what.params ?? {}, connection)
    if (statements.length === 1) return statements[0]
    throw new Fault(`a query must be one statement, and this has ${statements.length}`, { path: ['query'] })
  }
  const table = await findTable(connection, what.table)
  if (table) return plain(`SELECT * FROM ${table.sql}`)
  const { schema, name } = parseTableName(what.table)
  const names = (await connection.tablesIn(schema)).map((each) => each.name)
  const hint = suggestName(name, names, 'tables')
  throw new Fault(`${connection.name} has no table ${what.table}`, { hint, path: ['table'], absent: true })
}

/** Refuses a query that gives a name twice, since one of the two columns would be lost. */
export function checkNames(columns: readonly Column[]): void {
  const names = columns.map(({ name }) => name)
  const repeated = names.find((name, i) => names.indexOf(name) !== i)
  if (repeated === undefined) return
  throw new Fault(`the query has two columns named ${repeated}`, { hint: 'Name one with AS.', path: ['query'] })
}

function soughtKeys(by: readonly Column[], batch: Batch, fail: Fail): SoughtKeys {
  const failures = new Failures(fail)
  const { size } = batch
  let { rows } = batch
  const parts = by.map((column) => {
    const cells = read(columnOf(batch, column.name), column.type, batch.rows, size, failures.in(column.name))
    rows = cells.kind === 'numbers' ? rowsMarked(rows, cells.nulls, 0) : rows.filter((row) => cells.values[row] != null)
    return { column, cells }
  })
  return { parts, rows, size }
}

export async function openSelection(what: Selecting, connection: Connection, turns: Turns): Promise<Selection> {
  const reader = await connection.open(await statementFor(what, connection))
  const source = 'table' in what ? what.table : 'query'
  function named(name: string): Column {
    const column = reader.columns.find((each) => each.name === name)
    if (column) return column
    throw new Fault(`${source} has no column ${name}`)
  }
  const columns = what.columns?.map(named) ?? reader.columns
  const pieces = () => turns.through(() => reader.read(columns, source))
  return {
    columns,
    pieces,
    batches: () => soundBatches(pieces()),
    async fetch(batch, fail) {
      const keys = soughtKeys(Array.from(batch.columns.keys(), named), batch, fail)
      if (keys.rows.length === 0) return []
      return turns.take(async () => {
        const batches: Batch[] = []
        for await (const found of soundBatches(reader.fetch(columns, source, keys))) batches.push(found)
        return batches
      })
    },
  }
}
