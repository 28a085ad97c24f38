// Compiled and never run.
import { createReadStream, createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import {
  defineFunction,
  defineOperator,
  defineSink,
  defineSource,
  type ErrorRow,
  type Flow,
  flow,
  type JobReport,
  load,
  objectsOf,
  type Port,
  type Report,
  RunError,
  type SinkOptions,
  shutdownSignal,
  transform,
  withRows,
} from 'millrace'
import { collect } from 'millrace/testing'
import { Registry } from 'prom-client'

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
/** Compiles only if the value has exactly this type, and so not for `any`. */
declare function exactly<Wanted>(): <Got>(value: Got, ...wrong: Same<Got, Wanted> extends true ? [] : [never]) => void

interface Order {
  id: number
  total: string
}
declare const someOrders: Order[]
declare const moreOrders: AsyncGenerator<Order>

const orders = flow('orders', { errors: { to: 'errors.csv', max: 10 } }).from<Order>('orders.csv')

// Row types flow through the builder.
exactly<Order[]>()(await flow().from(someOrders).toArray())
exactly<Order[]>()(await flow().from(moreOrders).toArray())
exactly<Order[]>()(await orders.filter((order) => order.id > 1).reject.toArray())
exactly<Order[]>()(await orders.route(['id > 1']).link(0).toArray())
exactly<{ twice: number }[]>()(await orders.map(async ({ id }) => ({ twice: 2 * id })).toArray())
exactly<(Order | { n: number })[]>()(await orders.union(orders.map(() => ({ n: 1 }))).toArray())
exactly<ErrorRow[]>()(await orders.error.toArray())
exactly<Record<string, unknown>[]>()(await flow().from('orders.csv').toArray())
exactly<Record<string, unknown>[]>()(await flow().from(createReadStream('orders.csv')).toArray())

for await (const row of orders.derive({ net: 'total * 0.8' })) {
  exactly<number>()(row.id)
  exactly<unknown>()(row.net)
}
const declared = flow().from('a.csv', { columns: { n: 'float', at: { type: 'timestamp' }, sum: 'decimal' } })
for await (const row of declared.derive({ sum: '1', more: '2' })) {
  exactly<number | null>()(row.n)
  exactly<Date | null>()(row.at)
  exactly<unknown>()(row.sum)
}

// Sinks, runs and streams.
orders.to(async (rows) => exactly<Order[]>()(rows))
orders.to(collect<Order>())
orders.to(collect())
orders.to(createWriteStream('out.csv'), { format: 'csv' })
flow({ errors: async (rows) => exactly<ErrorRow[]>()(rows) })
flow({ errors: collect() })
exactly<Report>()(
  await orders.to('out.csv').run({ signal: shutdownSignal(), metrics: new Registry(), drainTimeout: '3s' }),
)
await (await load('job.yaml')).run().catch((error) => error instanceof RunError && exactly<JobReport>()(error.report))
await pipeline(
  moreOrders,
  transform<Order>((rows) => rows.filter(({ id }) => id > 1)),
  createWriteStream('out'),
)

// The options of every connector and format.
const nullValues = ['NA'] as const
flow().from('a.csv', { nullValues, encoding: 'latin1', layout: 'a.yaml', maxRecordBytes: 9, totals: 'skip' })
flow().from('kafka://localhost/a', { group: 'g', start: new Date(), stop: 'end', format: 'csv', delimiter: ';' })
flow().from('https://localhost/a', { page: { offset: 'skip' }, rows: 'data', auth: { token: 't' }, timeout: '3s' })
flow().from('sqlite:a.db', { query: 'SELECT 1', incremental: { column: 'id' } })
orders.to('kafka://localhost/a', { key: 'id', headers: { a: 'id' }, create: { partitions: 1 }, compression: 'gzip' })
orders.to('sqlite:a.db', { table: 'a', mode: 'merge', key: ['id'] })
orders.to('a.parquet', { codec: 'zstd', columns: { id: 'int' }, layout: 'a.yaml', format: 'parquet' })
orders.lookup('a.xlsx', { match: 'id', sheet: 2 }).rules('rules.csv', { delimiter: ';' })

// Parts of one's own.
const every = defineOperator({
  verb: 'every',
  summary: 'Keeps every nth row of a batch.',
  options: (z) => z.strictObject({ every: z.int(), offset: z.int().default(0) }),
  bind: ({ every, offset }) => ({
    push: (batch, out) =>
      out.emit(
        'out',
        withRows(
          batch,
          batch.rows.filter((row) => row % every === offset),
        ),
      ),
  }),
})
const numbers = defineSource({
  name: 'numbers',
  summary: 'Gives one row.',
  carries: 'rows',
  options: (z) => z.strictObject({ from: z.string(), n: z.int() }),
  open: ({ n }) => ({ read: () => [{ objects: [{ n: n + 1 }] }] }),
})
const log = defineSink({
  name: 'log',
  summary: 'Prints rows.',
  carries: 'rows',
  options: (z) => z.strictObject({ to: z.string() }),
  open: ({ to }) => ({ write: (batch) => console.log(to.length, objectsOf(batch)) }),
})
const shout = defineFunction({
  name: 'SHOUT',
  parameters: ['text'],
  returns: 'text',
  call: (text) => text.toUpperCase(),
})
flow({ use: [every, numbers, log, shout] })
  .from<Order>('numbers', { n: 1 })
  .filter('n > 0')
  .to('log', { colour: true })
transform((rows) => rows.lookup('numbers', { match: 'n', n: 1 }), { use: [numbers] })
const anyOrders: Port<Order> = orders
anyOrders.union(orders).to('out.csv') satisfies Flow
orders.union(anyOrders)
declare const kept: SinkOptions
anyOrders.to('out.csv', kept)
orders.to('out.csv', kept)
orders.apply(every, { every: 2, id: 'halve' })

// Misuse, which must not compile.
// @ts-expect-error: no such field
orders.filter((order) => order.totl)
// @ts-expect-error: a map gives a row
orders.map((order) => order.id)
// @ts-expect-error: rows of another type
orders.to(async (_rows: { name: string }[]) => {})
// @ts-expect-error: rows of another type
orders satisfies Port<{ name: string }>
// @ts-expect-error: no such option
orders.filter('id > 1', { kep: false })
// @ts-expect-error: no such option
flow().from('a.csv', { delimeter: ';' })
// @ts-expect-error: no such option
flow().from<Order>('kafka://localhost/a', { group: 'g', strat: 'latest' })
// @ts-expect-error: only a sink has it
flow().from('a.csv', { roll: '1h' })
// @ts-expect-error: no such option
orders.filter('id > 1').reject.to('sqlite:a.db', { table: 'a', mdoe: 'merge' })
// @ts-expect-error: no such option
orders.lookup('a.csv', { match: 'id', onMis: 'fail' })
// @ts-expect-error: no such option
orders.rules('rules.yaml', { asOff: 'day' })
// @ts-expect-error: no such option
flow({ errors: { to: 'errors.csv', most: 1 } })
// @ts-expect-error: no such option
transform((rows) => rows, { fromat: 'csv' })
// @ts-expect-error: no such value
orders.to('sqlite:a.db', { mode: 'upsert' })
// @ts-expect-error: no such value
orders.filter('id > 1', { nullOrder: 'middle' })
// @ts-expect-error: a list is needed
orders.route('id > 1')
// @ts-expect-error: no such type
flow().from('a.csv', { columns: { n: 'integer' } })
// @ts-expect-error: rows are objects
flow().from([1, 2, 3])
// @ts-expect-error: a sink ends the line
orders.to('out.csv').filter('id > 1')
// @ts-expect-error: not a duration
orders.toArray({ drainTimeout: 'soon' })
// @ts-expect-error: its own option has another type
orders.apply(every, { every: 'second' })
// @ts-expect-error: it must give text
defineFunction({ name: 'F', parameters: [], returns: 'text', call: () => new Date() })
