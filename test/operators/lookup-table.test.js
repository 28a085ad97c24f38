import { flow } from 'millrace'
import t from 'tap'
import { failureOf, stageOf, ticks, until } from '../support/flows.js'
import { workspace } from '../support/workspace.js'
import { batchSource, onBothDatabases } from './database-support.js'

const modes = ['full', 'partial', 'none']

onBothDatabases(t, (t, { dialect, location, server, sql }) => {
  const { write } = workspace(t)
  let tables = 0

  /** A table whose column `k` has these SQL values, and whose `v` numbers them from 0. */
  async function tableOf(declared, values) {
    const table = `ref${++tables}`
    await sql(
      `CREATE TABLE ${table} (k ${declared}, v int); INSERT INTO ${table} VALUES ${values.map((k, v) => `(${k}, ${v})`)}`,
    )
    return table
  }

  async function agree(t, input, options, expected, name) {
    for (const cache of modes) {
      const rows = await flow()
        .from(input)
        .lookup(location, { match: 'k', return: ['v'], cache, batchSize: 2, ...options })
        .toArray({ params: { least: 1 } })
      t.strictSame(
        rows.map(({ v }) => v),
        expected,
        `${name}, cache ${cache}`,
      )
    }
  }

  t.test('the cache modes give the same rows, whatever the database takes for equal', async (t) => {
    if (server) await sql(`CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)`)
    const uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
    const cases = [
      ['int', [2, 'NULL'], ['2', '02', '2.0', '2.5', '', '99999999999', '1e30'], [0, 0, 0, null, null, null, null]],
      ['text', ["'2'", "'é'", "''", "'a''b'"], ['2', '02', 'é', '', "a'b", 'a\0'], [0, null, 1, null, 3, null]],
      ['text COLLATE nocase', ["'a'", "'A'"], ['A', 'a', 'b', 'a '], [1, 0, null, null]],
      ['decimal(9,2)', [1.5], ['1.50', '1.500', '1.501'], [0, 0, null]],
      ['real', [0.1], ['0.1', '0.10000000001', '1e300'], [0, null, null]],
      ['date', ["'2024-01-31'", "'2024-02-01 00:00:00'"], ['31/01/2024', '01/02/2024', '02/02/2024'], [0, 1, null]],
      ['timestamp', ["'2024-01-31T10:00:00Z'"], ['2024-01-31 12:00+02:00', '2024-01-31 12:00'], [0, null]],
      ['boolean', ["'true'"], ['yes', '0'], [0, null]],
      server
        ? ['uuid', [`'${uuid}'`], [uuid, uuid.toUpperCase(), 'x'], [0, null, null]]
        : ['', [2, "'3'"], ['2', '02', '3', '03'], [0, 0, 1, null]],
      ...(server ? [['char(3)', ["'a'"], ['a', 'a  '], [null, 0]]] : []),
    ]
    for (const [declared, values, keys, expected] of cases) {
      const input = write('in.csv', `k,n\n${keys.map((key) => `${key},1\n`).join('')}`)
      await agree(t, input, { table: await tableOf(declared, values) }, expected, declared)
    }
  })

  t.test('values, queries, declared types, composite keys and ranges', async (t) => {
    const table = await tableOf('text', ["'2'", "'03'", "'03'"])
    const input = [
      { k: 2, n: 0 },
      { k: 3, n: 1 },
      { k: '03', n: 2 },
    ]
    await agree(t, input, { table, onDuplicate: 'all' }, [0, null, 1, 2], 'a number is its shortest text')
    await agree(t, input, { table, onDuplicate: 'all', columns: { k: 'int' } }, [0, 1, 2, 1, 2], 'declared')
    await agree(t, input, { table, match: { k: 'k', n: 'v' } }, [0, null, 2], 'composite')
    await agree(t, input, { table, between: { n: ['v', 'v'] } }, [0, null, 2], 'range')
    await agree(t, input, { query: `SELECT * FROM ${table} WHERE v <> :least` }, [0, null, 2], 'query')
    for (const cache of modes) {
      const failure = async (input) =>
        (await failureOf(flow().from(input).lookup(location, { table, match: 'k', cache }).toArray())).message
      t.match(await failure([{ k: '03' }]), /"03" is the key of another row too/)
      if (cache !== 'full') t.match(await failure([{ k: new Date(0) }]), /cannot match the date/)
    }
  })

  t.test('a partial cache asks for each key once, and outlives a restart of the server', async (t) => {
    const table = await tableOf('int', [1, 2, 3])
    const [rows, keys] = [[], (...some) => some.map((k) => ({ k }))]
    const restart = () => until(() => rows.length > 0).then(server?.restart)
    const report = await flow(undefined, { use: [batchSource({ k: 0 }, [keys(1, 2, 1), restart, keys(2, 3)])] })
      .from('batches')
      .lookup(location, { id: 'ref', table, match: 'k', cache: 'partial' })
      .to((some) => rows.push(...some))
      .run()
    t.same(
      rows.map(({ v }) => v),
      [0, 1, 0, 1, 2],
    )
    t.same(stageOf(report, 'ref').counts.lookup_cache, { hit: 1, miss: 3 })
  })

  t.test('an endless flow sees changes in every mode', async (t) => {
    const table = await tableOf('int', [1])
    const [latest, stop] = [{}, new AbortController()]
    const endless = flow(undefined, { use: [ticks()] })
    const keys = endless.from('ticks').derive({ k: '1' })
    for (const cache of modes) {
      keys
        .lookup(location, { table, match: 'k', cache, refresh: 20, ttl: 20 })
        .to((rows) => void Object.assign(latest, { [cache]: rows.at(-1).v }))
    }
    const running = endless.run({ signal: stop.signal })
    const allSee = (v) => Promise.race([running, until(() => modes.every((cache) => latest[cache] === v))])
    await allSee(0)
    await sql(`UPDATE ${table} SET v = 7`)
    await allSee(7)
    stop.abort()
    await running
    t.same(latest, { full: 7, partial: 7, none: 7 }, dialect)
  })
})
