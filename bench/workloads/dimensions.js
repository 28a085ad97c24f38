import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Libsql from 'libsql'
import { flow } from 'millrace'
import { installMissing } from '../../test/support/needs.js'
import { postgresProgram, startPostgres } from '../../test/support/postgres.js'
import { job, script } from '../harness/contenders.js'
import { cached, dataFolder, dice, writeLines } from '../harness/inputs.js'

const tracked = ['name', 'segment', 'country', 'credit']
const columns = { customer_id: 'int', credit: 'int', as_of: 'date' }
const history = { table: 'dim', type: 2, key: 'customer_id', effectiveAt: 'as_of', surrogateKey: 'sk' }

/** Every customer on one day. On the second, a tenth of them have moved. */
function snapshotCsv(rows, day) {
  const [{ below, pick }, moves] = [dice(5), dice(9)]
  const line = (id) => {
    const cells = [
      `Customer ${below(1e6)}`,
      pick(['SMB', 'Enterprise', 'Consumer']),
      pick(['BE', 'DE', 'GB']),
      below(9000),
    ]
    if (day === 2 && moves.below(10) === 0) cells[2] = 'US'
    return `${id},${cells},2024-01-0${day}\n`
  }
  return cached(`snapshot-${rows}-${day}.csv`, (path) => writeLines(path, `customer_id,${tracked},as_of\n`, rows, line))
}

/** Keys follow a power law: of a million customers, the first hundred make 91% of the clicks. */
function clicksCsv(rows) {
  const { below, pick } = dice(3)
  const rank = () => Math.floor(((1 + below(1e9)) / 1e9) ** -2)
  const line = (id) => `${id},${1 + (((rank() % rows) * 7919) % rows)},${pick(['home', 'search', 'basket'])}\n`
  return cached(`clicks-${rows}.csv`, (path) => writeLines(path, 'click_id,customer_id,page\n', rows, line))
}

const STAGING =
  'CREATE TEMP TABLE staging (customer_id bigint, name text, segment text, country text, credit bigint, as_of date)'

const byHand = (differs) => [
  `UPDATE dim AS d SET valid_to = s.as_of FROM staging AS s WHERE d.customer_id = s.customer_id AND d.valid_to IS NULL
    AND (${tracked.map((name) => `d.${name} ${differs} s.${name}`).join(' OR ')})`,
  `INSERT INTO dim SELECT (SELECT max(sk) FROM dim) + row_number() OVER (), s.*, NULL FROM staging AS s
    WHERE NOT EXISTS (SELECT 1 FROM dim AS d WHERE d.customer_id = s.customer_id AND d.valid_to IS NULL)`,
]

const DIGEST = `SELECT count(*) AS a, count(valid_to) AS b, sum(credit * customer_id % 997) AS c, max(sk) AS d,
  count(*) FILTER (WHERE country = 'US' AND valid_to IS NULL AND valid_from = '2024-01-02') AS e FROM dim`

export default async function* ({ rows: asked }) {
  const rows = Math.ceil(asked / 3)
  const size = `${rows.toLocaleString('en-US')} rows`
  const [first, second, clicks] = [await snapshotCsv(rows, 1), await snapshotCsv(rows, 2), await clicksCsv(rows)]

  async function fill(location) {
    await flow().from(first, { columns }).scd(location, history).run()
    await flow().from(first).to(location, { table: 'customers', mode: 'merge', key: 'customer_id' }).run()
  }
  const loading = (name, location, peers) => ({
    name: `Type 2 dimension in ${name}, a tenth of ${size} changed`,
    outputs: ['dim'],
    digest: async () => JSON.stringify(await flow().from(location, { query: DIGEST }).toArray()),
    contenders: { Millrace: job({ from: second }, { scd: location, ...history }), ...peers },
  })
  const looking = (name, location) => ({
    name: `Partial cache of a table in ${name}, ${size} with skewed keys`,
    outputs: ['out.csv'],
    contenders: {
      Millrace: job(
        { from: clicks },
        {
          lookup: location,
          table: 'customers',
          match: 'customer_id',
          return: ['segment', 'country'],
          cache: 'partial',
        },
        { to: 'out.csv' },
      ),
      'one query a row': script('peers/query-a-row.js', clicks, location),
    },
  })

  const filled = await cached(`dimensions-${rows}.db`, async (path) => {
    await fill(`sqlite:${path}`)
    new Libsql(path).exec('PRAGMA wal_checkpoint(TRUNCATE)')
  })
  const file = join(dataFolder, 'dimensions.db')
  const remove = () => ['', '-wal', '-shm'].map((suffix) => rmSync(file + suffix, { force: true }))
  installMissing({ program: 'sqlite3', debianPackage: 'sqlite3' })
  const importing = `.import --csv --skip 1 --schema temp '${second}' staging`
  const sqlite3 = { command: ['sqlite3', '-bail', file, 'BEGIN', STAGING, importing, ...byHand('IS NOT'), 'COMMIT'] }
  yield {
    ...loading('SQLite', `sqlite:${file}`, { 'sqlite3 with a staging table': sqlite3 }),
    reset() {
      remove()
      copyFileSync(filled, file)
    },
  }
  remove()
  yield looking('SQLite', `sqlite:${filled}`)

  const server = await startPostgres({ settings: { fsync: 'on' } })
  const { url } = server
  let filling
  async function restore() {
    filling ??= fill(url)
    await filling
    await server.query(`DELETE FROM dim WHERE sk > ${rows}; UPDATE dim SET valid_to = NULL WHERE valid_to IS NOT NULL`)
    for (const sql of ['VACUUM ANALYZE', 'CHECKPOINT']) await server.query(sql)
  }
  try {
    const statements = [
      STAGING,
      `\\copy staging FROM '${second}' CSV HEADER`,
      'ANALYZE staging',
      ...byHand('IS DISTINCT FROM'),
    ]
    const psql = [
      postgresProgram('psql'),
      url,
      '-1',
      '-v',
      'ON_ERROR_STOP=1',
      ...statements.flatMap((sql) => ['-c', sql]),
    ]
    yield { ...loading('PostgreSQL', url, { 'psql with a staging table': { command: psql } }), reset: restore }
    yield { ...looking('PostgreSQL', url), reset: restore }
  } finally {
    await server.close()
  }
}
