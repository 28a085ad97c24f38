import { Fault } from '../../../lib/component/errors.js'
import type { Decoded } from '../../../lib/component/format.js'
import type { Column, Stored } from '../../../lib/component/schema.js'
import { Bell } from '../../../lib/component/waiting.js'
import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { COMMA } from '../../../lib/data/json-scan.js'
import { printerOf } from '../../../lib/data/print.js'
import type { Numbers, Rows, Values } from '../../../lib/data/vector.js'
import { quote, type Reader, type Statement } from '../connection.js'
import { checkNames } from '../selection.js'
import type { Link } from './link.js'
import { RowBuffer } from './row-buffer.js'
import { RowTap } from './row-tap.js'
import { declarationOf, OID, parameterText, typeOf } from './types.js'

/** The batches that may wait for the flow before the socket is left unread. */
const MOST_WAITING = 2

const uuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/

/** Streams a query, which as one statement has one snapshot. With `keepsAll` no batch is given before the last. */
async function* stream(link: Link, sql: string, values: unknown[], rows: RowBuffer, keepsAll: boolean) {
  const waiting: Decoded[] = []
  const changed = new Bell()
  let resume = () => {}
  let isRunning = true
  let isWanted = true
  const query = link[keepsAll ? 'retrying' : 'use'](async (client) => {
    const socket = client.connection.stream
    resume = () => void socket.resume()
    waiting.length = 0
    rows.take()
    const tap = new RowTap(socket, rows, () => {
      const batch = rows.take()
      if (isWanted) waiting.push(batch)
      if (keepsAll) return
      if (waiting.length >= MOST_WAITING) socket.pause()
      changed.ring()
    })
    await client.query(sql, values).finally(() => tap.remove())
    if (rows.size > 0) waiting.push(rows.take())
  })
  const ended = Promise.allSettled([query]).then(() => {
    isRunning = false
    changed.ring()
  })
  try {
    if (keepsAll) await query
    while (isRunning || waiting.length > 0) {
      if (waiting.length > 0) yield waiting.shift() as Decoded
      else {
        resume()
        await changed.rung()
      }
    }
    await query
  } finally {
    isWanted = false
    waiting.length = 0
    // A writer has to keep its transaction, and so reads the rest.
    if (isRunning && link.options.readOnly) link.hangUp()
    resume()
    await ended
  }
}

/** How a key is compared so that the column's index serves, and no key is refused by the server. */
function comparing(cell: string, oid: number): { cell: string; as: string } {
  const type = typeOf(oid)
  if (oid === OID.uuid) return { cell, as: 'uuid' }
  if (oid === OID.bpchar) return { cell, as: 'bpchar' }
  if (oid === OID.float4) return { cell, as: 'real' }
  if (type === 'json') return { cell: `${cell}::jsonb`, as: 'jsonb' }
  return { cell: type === 'text' ? `${cell}::text` : cell, as: declarationOf({ type } as Stored) }
}

/** Leaves out the keys that the column cannot hold, and that the server would refuse. */
function possible(cells: Numbers | Values, oid: number, rows: Rows): Rows {
  if (cells.type !== 'text') return rows
  const texts = cells.values as string[]
  return rows.filter((row) => (oid === OID.uuid ? uuid.test(texts[row]) : !texts[row].includes('\0')))
}

/** A parameter of an array type. Numbers and dates need no quotes, which the driver is slow to add. */
function arrayOf(cells: Numbers | Values, rows: Rows): string | unknown[] {
  if (cells.kind === 'values')
    return Array.from(rows, (row) => parameterText({ type: cells.type, value: cells.values[row] }))
  const [out, print] = [new ByteWriter(), printerOf(cells)]
  for (let i = 0; i < rows.length; i++) {
    if (i > 0) out.byte(COMMA)
    print(out, rows[i])
  }
  return `{${out.bytes.toString('latin1', 0, out.length)}}`
}

export async function openReader(link: Link, statement: Statement): Promise<Reader> {
  const from = `(${statement.sql}\n) AS q`
  const values = statement.values.map(parameterText)
  const { fields } = await link.retrying((client) => client.query(`SELECT * FROM ${from} LIMIT 0`, values))
  const all = fields.map(({ name, dataTypeID }) => ({ name, type: typeOf(dataTypeID) }))
  if (all.length === 0) throw new Fault('the query gives no columns', { path: ['query'] })
  checkNames(all)
  const oids = new Map(fields.map(({ name, dataTypeID }) => [name, dataTypeID]))
  const oidOf = ({ name }: Column) => oids.get(name) as number
  const cellOf = (column: Column) => `q.${quote(column.name)}${oidOf(column) === OID.money ? '::numeric' : ''}`
  const selecting = (columns: readonly Column[]) => `SELECT ${columns.map(cellOf)} FROM ${from}`

  return {
    columns: all,
    read: (columns, source) => stream(link, selecting(columns), values, new RowBuffer(columns, source), false),
    fetch(columns, source, keys) {
      const rows = keys.parts.reduce((left, { column, cells }) => possible(cells, oidOf(column), left), keys.rows)
      const parts = keys.parts.map(({ column }) => comparing(cellOf(column), oidOf(column)))
      const lists = parts.map(({ as }, i) => `$${values.length + i + 1}::${as}[]`)
      const among = parts.length === 1 ? `= ANY (${lists})` : `IN (SELECT * FROM unnest(${lists}))`
      const sql = `${selecting(columns)} WHERE (${parts.map(({ cell }) => cell)}) ${among}`
      const bound = [...values, ...keys.parts.map(({ cells }) => arrayOf(cells, rows))]
      return stream(link, sql, bound, new RowBuffer(columns, source), true)
    },
  }
}
