import { setTimeout as sleep } from 'node:timers/promises'
import { optionsInQuery } from '../lib/component/options.js'
import type { Schema } from '../lib/component/schema.js'
import { defineSource } from '../lib/component/source.js'
import { type Batch, noColumns } from '../lib/data/batch.js'
import { dayNumber } from '../lib/data/calendar.js'
import { allRows } from '../lib/data/rows.js'
import { newNumbers, type Vector, valuesOf } from '../lib/data/vector.js'

const DEFAULT_ROWS = 1000
const BATCH_ROWS = 4096
const FIRST_DAY = dayNumber(2024, 1, 1)

const customers = [
  'Acme',
  'Børsen & Sønn',
  'Calçada Lda',
  'Delta Tools',
  'Éclair SARL',
  'Foxglove',
  'Günter AG',
  'Hilltop',
]
const regions = ['EU', 'UK', 'US', 'APAC', 'LATAM']
const statuses = ['NEW', 'PAID', 'SHIPPED', 'RETURNED']
const notes = [
  '',
  '',
  '',
  'standard delivery',
  'gift wrap',
  'call before delivery',
  'fragile, this way up',
  'said "urgent"',
]

/** A number below `limit` that depends only on its arguments, so that an order is the same in any batch. */
function draw(seed: number, id: number, column: number, limit: number): number {
  let bits = Math.imul(id ^ Math.imul(seed + column, 0x9e3779b1), 0x85ebca6b)
  bits = Math.imul(bits ^ (bits >>> 15), 0xc2b2ae35)
  bits = Math.imul(bits ^ (bits >>> 13), 0x27d4eb2f)
  return ((bits ^ (bits >>> 16)) >>> 1) % limit
}

function orders(seed: number, firstId: number, size: number): Batch {
  const rows = allRows(size)
  const below = (column: number, limit: number) => (row: number) => draw(seed, firstId + row, column, limit)
  const oneOf = (column: number, texts: string[]) =>
    valuesOf(
      'text',
      Array.from(rows, below(column, texts.length)).map((index) => texts[index]),
    )
  function numbers(type: 'int' | 'date' | 'decimal', valueAt: (row: number) => number): Vector {
    const vector = newNumbers(type, size)
    for (let row = 0; row < size; row++) vector.values[row] = valueAt(row)
    vector.scales.fill(2)
    return vector
  }
  const [customer, start, delay, discount] = [below(1, 110_000), below(2, 700), below(3, 300), below(4, 4)]
  const columns = new Map(
    Object.entries({
      order_id: numbers('int', (row) => firstId + row),
      customer_id: numbers('int', (row) => 1 + customer(row)),
      customer_name: oneOf(5, customers),
      region: oneOf(6, regions),
      status: oneOf(7, statuses),
      order_dt: numbers('date', (row) => FIRST_DAY + start(row) - 40 + delay(row)),
      start_dt: numbers('date', (row) => FIRST_DAY + start(row)),
      end_dt: numbers('date', (row) => FIRST_DAY + start(row) + 210),
      total: numbers('decimal', below(8, 100_000)),
      discount: numbers('decimal', (row) => 5 * discount(row)),
      note: oneOf(9, notes),
    }),
  )
  const records = { kind: 'columns', columns } as const
  return {
    size,
    rows,
    columns,
    hidden: noColumns,
    origin: { source: 'generate:orders', firstLine: firstId, lines: rows, records },
  }
}

const schemaOf = ({ columns }: Batch): Schema => ({
  columns: Array.from(columns, ([name, { type }]) => ({ name, type })),
})

export const generate = defineSource({
  name: 'generate',
  summary: 'Makes seeded sample orders, for trying and timing a flow.',
  carries: 'rows',
  optionsIn: optionsInQuery('from', ['rows', 'rate', 'seed']),
  options: (z) =>
    z.strictObject({
      from: z.literal('generate:orders'),
      rows: z.int().min(0).optional().describe(`How many: ${DEFAULT_ROWS} by default, and with a rate, no end.`),
      rate: z.number().positive().optional().describe('Rows a second.'),
      seed: z.int().default(1).describe('The same seed gives the same rows.'),
    }),
  open({ rate, rows = rate ? Number.POSITIVE_INFINITY : DEFAULT_ROWS, seed }) {
    return {
      schema: schemaOf(orders(seed, 1, 0)),
      endless: !Number.isFinite(rows),
      rereadable: !rate,
      async *read(signal) {
        const started = performance.now()
        for (let made = 0; made < rows; ) {
          const due = rate ? 1 + Math.floor((rate * (performance.now() - started)) / 1000) : rows
          const size = Math.min(due - made, rows - made, BATCH_ROWS)
          if (size > 0) yield { batch: orders(seed, made + 1, size) }
          made += size
          if (rate && made === due) await sleep(Math.max(10, 250 / rate), undefined, { signal })
        }
      },
    }
  },
})
