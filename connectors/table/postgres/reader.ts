import { Fault } from '../../../lib/component/errors.js'
import type { Decoded } from '../../../lib/component/format.js'
import type { Column } from '../../../lib/component/schema.js'
import { Bell } from '../../../lib/component/waiting.js'
import { quoteName } from '../../../lib/data/names.js'
import type { Reader, Statement } from '../connection.js'
import { checkNames } from '../selection.js'
import { amongKeys } from './among-keys.js'
import type { Link } from './link.js'
import { RowBuffer } from './row-buffer.js'
import { RowTap } from './row-tap.js'
import { OID, parameterText, typeOf } from './types.js'

/** The batches that may wait for the flow before the socket is left unread. */
const MOST_WAITING = 2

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

export async function openReader(link: Link, statement: Statement): Promise<Reader> {
  const from = `(${statement.sql}\n) AS q`
  const values = statement.values.map(parameterText)
  const { fields } = await link.retrying((client) => client.query(`SELECT * FROM ${from} LIMIT 0`, values))
  const all = fields.map(({ name, dataTypeID }) => ({ name, type: typeOf(dataTypeID) }))
  if (all.length === 0) throw new Fault('the query gives no columns', { path: ['query'] })
  checkNames(all)
  const oids = new Map(fields.map(({ name, dataTypeID }) => [name, dataTypeID]))
  const oidOf = ({ name }: Column) => oids.get(name) as number
  const cellOf = (column: Column) => `q.${quoteName(column.name)}${oidOf(column) === OID.money ? '::numeric' : ''}`
  const isOrdered = /\bORDER\s+BY\b/i.test(statement.sql)
  const selecting = (columns: readonly Column[]) => `SELECT ${columns.map(cellOf)} FROM ${from}`

  return {
    columns: all,
    read: (columns, source) => stream(link, selecting(columns), values, new RowBuffer(columns, source), false),
    fetch(columns, source, keys) {
      const bound: unknown[] = [...values]
      const bind = (value: unknown) => `$${bound.push(value)}`
      const sql = `${selecting(columns)} WHERE ${amongKeys(keys, { isOrdered, cellOf, oidOf, bind })}`
      return stream(link, sql, bound, new RowBuffer(columns, source), true)
    },
  }
}
