import { createHash } from 'node:crypto'
import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Libsql from 'libsql'
import { flow } from 'millrace'
import { postgresProgram, startPostgres } from '../../test/support/postgres.js'
import { job, script } from '../harness/contenders.js'
import { cached, dataFolder, orderColumns, ordersCsv } from '../harness/inputs.js'

const COLUMNS = `order_id bigint, customer_id bigint, customer_name text, region text, status text, order_dt date,
  start_dt date, end_dt date, total numeric, discount numeric, note text`

function sqliteDigest(path) {
  const hash = createHash('sha256')
  const rows = new Libsql(path).prepare(`SELECT json_array(${orderColumns}) FROM orders`).raw()
  for (const [row] of rows.iterate()) hash.update(row)
  return hash.digest('hex')
}

async function* postgresRaces(server, input, rows, size) {
  const { url } = server
  const psql = (...statements) => ({
    command: [postgresProgram('psql'), url, '-1', '-v', 'ON_ERROR_STOP=1', ...statements.flatMap((sql) => ['-c', sql])],
  })
  const copyInto = (table) => `\\copy ${table} FROM '${input}' CSV HEADER`
  const renew = (key = '') => server.query(`DROP TABLE IF EXISTS orders; CREATE TABLE orders (${COLUMNS}${key})`)
  const loading = {
    outputs: ['orders'],
    digest: async () => JSON.stringify(await server.query('SELECT count(*), sum(hashtext(o::text)) FROM orders o')),
  }
  const load = job({ from: input }, { to: url, table: 'orders' })
  yield {
    name: `CSV to PostgreSQL, ${size}`,
    ...loading,
    reset: () => renew().then(() => server.query('CHECKPOINT')),
    contenders: {
      Millrace: load,
      "psql's \\copy": psql(copyInto('orders')),
      'fast-csv with batched INSERTs': script('peers/pg-inserts.js', input, url),
    },
  }

  const fill = async (where = 'true') => {
    await flow().from(input).filter(where).to(url, { table: 'orders' }).run()
    await server.query('VACUUM ANALYZE orders')
    await server.query('CHECKPOINT')
  }
  let filled
  yield {
    name: `PostgreSQL to CSV, ${size}`,
    outputs: ['out.csv'],
    reset: () => (filled ??= renew().then(() => fill())),
    contenders: {
      Millrace: job({ from: url, table: 'orders' }, { to: 'out.csv' }),
      'pg-query-stream with fast-csv': script('peers/pg-query-stream.js', url),
    },
  }

  const changes = orderColumns.slice(1).map((name) => `${name} = excluded.${name}`)
  yield {
    name: `CSV merged into PostgreSQL, half of ${size} new`,
    ...loading,
    reset: () => renew(', PRIMARY KEY (order_id)').then(() => fill(`order_id <= ${rows / 2}`)),
    contenders: {
      Millrace: job({ from: input }, { to: url, table: 'orders', mode: 'merge', key: 'order_id' }),
      'psql with a staging table': psql(
        'CREATE TEMP TABLE staging (LIKE orders)',
        copyInto('staging'),
        `INSERT INTO orders SELECT * FROM staging ON CONFLICT (order_id) DO UPDATE SET ${changes}`,
      ),
    },
  }
}

export default async function* ({ rows: asked }) {
  const rows = Math.ceil(asked / 3)
  const size = `${rows.toLocaleString('en-US')} rows`
  const input = await ordersCsv(rows)

  const empty = await cached('empty-orders.db', (path) => new Libsql(path).exec(`CREATE TABLE orders (${COLUMNS})`))
  const file = join(dataFolder, 'orders.db')
  yield {
    name: `CSV to SQLite, ${size}`,
    outputs: ['orders'],
    reset() {
      rmSync(file, { force: true })
      copyFileSync(empty, file)
    },
    digest: () => sqliteDigest(file),
    contenders: {
      Millrace: job({ from: input }, { to: `sqlite:${file}`, table: 'orders' }),
      'fast-csv with a prepared statement': script('peers/sqlite-inserts.js', input, file),
    },
  }
  rmSync(file, { force: true })

  const server = await startPostgres({ settings: { fsync: 'on' } })
  try {
    yield* postgresRaces(server, input, rows, size)
  } finally {
    await server.close()
  }
}
