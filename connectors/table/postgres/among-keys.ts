// The condition that finds the rows with some keys.

import type { Column, Stored } from '../../../lib/component/schema.js'
import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { COMMA } from '../../../lib/data/json-scan.js'
import { printerOf } from '../../../lib/data/print.js'
import type { Numbers, Rows, Values } from '../../../lib/data/vector.js'
import type { SoughtKeys } from '../connection.js'
import { declarationOf, OID, parameterText, typeOf } from './types.js'

const FEW_KEYS = 1000
/** Finding a key in an index costs about as much as passing this many on a walk through it. */
const WALKED_PER_KEY = 4

const uuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/

const out = new ByteWriter()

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
  const print = printerOf(cells)
  out.length = 0
  for (let i = 0; i < rows.length; i++) {
    if (i > 0) out.byte(COMMA)
    print(out, rows[i])
  }
  return `{${out.bytes.toString('latin1', 0, out.length)}}`
}

/** The least and the greatest of some integers, if few of those between are missing. */
function denseRange(cells: Numbers | Values, rows: Rows): [number, number] | undefined {
  if (cells.type !== 'int') return undefined
  let [least, greatest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]
  for (let i = 0; i < rows.length; i++) {
    least = Math.min(least, cells.values[rows[i]])
    greatest = Math.max(greatest, cells.values[rows[i]])
  }
  return greatest - least < WALKED_PER_KEY * rows.length ? [least, greatest] : undefined
}

/** A query that is to be narrowed down to some keys. */
export interface Narrowed {
  /** A join could put its rows in another order. */
  isOrdered: boolean
  cellOf(column: Column): string
  oidOf(column: Column): number
  /** Gives the placeholder for one more value. */
  bind(value: unknown): string
}

export function amongKeys(keys: SoughtKeys, { isOrdered, cellOf, oidOf, bind }: Narrowed): string {
  const rows = keys.parts.reduce((left, { column, cells }) => possible(cells, oidOf(column), left), keys.rows)
  const parts = keys.parts.map(({ column, cells }) => {
    const { cell, as } = comparing(cellOf(column), oidOf(column))
    return { cell, list: `${bind(arrayOf(cells, rows))}::${as}[]` }
  })
  const filter = parts.map(({ cell, list }) => `${cell} = ANY (${list})`).join(' AND ')
  // A planner that saw how many keys there are would read the whole table for each batch, index or not.
  const join = `(${parts.map(({ cell }) => cell)}) IN (SELECT ${parts.map(({ list }) => `unnest((SELECT ${list}))`)})`
  // With IS TRUE it is no join, and only filters what the rest of the condition finds.
  const narrowing = (condition: string) => `${condition} AND (${join}) IS TRUE`
  if (parts.length > 1) return isOrdered ? narrowing(filter) : join
  if (rows.length <= FEW_KEYS) return filter
  const range = denseRange(keys.parts[0].cells, rows)
  if (range) return narrowing(`${parts[0].cell} BETWEEN ${bind(range[0])}::bigint AND ${bind(range[1])}::bigint`)
  return isOrdered ? filter : join
}
