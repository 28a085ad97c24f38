import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import { property } from '../data/property.js'
import { csvOf, failureOf, stageOf, ticks, until } from '../support/flows.js'
import { workspace } from '../support/workspace.js'
import { batchSource, onBothDatabases } from './database-support.js'
import { Model } from './scd-model.js'

const DAY = 86_400_000
const dateOf = (day) => new Date(day * DAY).toISOString().slice(0, 10)
const dayOf = (date) => (date === null ? null : Date.parse(date) / DAY > 1000 ? Infinity : Date.parse(date) / DAY)

onBothDatabases(t, (t, { dialect, location, sql }) => {
  const { write, path, millrace } = workspace(t)
  let tables = 0
  const newTable = () => `dim${++tables}`
  const rowsOf = (query) => flow().from(location, { query }).toArray()
  const linesOf = async (query) => (await rowsOf(query)).map((row) => Object.values(row).map(String).join(' '))

  /** Loads CSV, and gives what each row did or the code of its error, in the order of the lines. */
  async function load(csv, options, from) {
    const errors = []
    const rows = await flow(undefined, { errors: (some) => errors.push(...some) })
      .from(write('in.csv', csv), from)
      .scd(location, { type: 2, key: 'id', ...options })
      .derive({ line: '_line' })
      .toArray()
    const outcomes = rows.map((row) => [row.line, `${row._change} ${row[options.surrogateKey] ?? ''}`.trim()])
    return [...outcomes, ...errors.map(({ position, code }) => [position, code])]
      .sort(([a], [b]) => a - b)
      .map(([, outcome]) => outcome)
  }
  const refusal = async (...given) => (await failureOf(load(...given))).message

  const value = fc.constantFrom(null, '', 'x', 'X')
  const id = fc.constantFrom(null, 'k', 'k', 'k', 'K', 'K', 'é', 'é')
  const change = fc.record({ id, a: value, b: fc.constantFrom(null, 1), step: fc.constantFrom(0, 0, 1, 1, 2, -2) })
  const loads = fc.array(fc.array(fc.array(change, { minLength: 1, maxLength: 5 }), { maxLength: 3 }), { maxLength: 4 })
  const kind = fc.constantFrom([1], [2], [2], [2], [2, true], [3])

  property(
    t,
    'any history, cut anyhow, gives what the model does',
    [kind, loads],
    async ([type, closes], loads) => {
      const [table, model, columns] = [
        newTable(),
        new Model(type, closes),
        { id: 'text', a: 'text', b: 'int', at: 'date' },
      ]
      const options = {
        table,
        type,
        key: 'id',
        effectiveAt: 'at',
        surrogateKey: 'sk',
        onMissing: closes ? 'close' : 'keep',
      }
      const dated = structuredClone(loads)
      dated.flat(2).reduce((day, row) => Object.assign(row, { day: day + row.step }).day, 200)
      async function run(batches) {
        const given = batches.map((rows) => rows.map(({ id, a, b, day }) => ({ id, a, b, at: dateOf(day) })))
        const errors = []
        const rows = await flow(undefined, {
          use: [batchSource(columns, given)],
          errors: (some) => errors.push(...some),
        })
          .from('batches', { columns })
          .scd(location, options)
          .toArray()
        const expected = model.load(batches.flat())
        const isError = (outcome) => !outcome.includes(' ')
        assert.deepEqual(
          rows.map(({ _change, sk }) => `${_change} ${sk}`),
          expected.filter((each) => !isError(each)),
        )
        assert.deepEqual(
          errors.map(({ code }) => code),
          expected.filter(isError),
        )
        if (model.versions.length === 0) return
        const stored = (await rowsOf(`SELECT * FROM ${table} ORDER BY sk`)).map(
          ({ valid_from, valid_to, ...cells }) => ({
            ...cells,
            from: dayOf(valid_from),
            ...(type === 2 && { to: dayOf(valid_to) }),
          }),
        )
        assert.deepEqual(stored, model.versions)
      }
      for (const batches of dated)
        if (batches.length > 0 && !(closes && batches.flat().every((row) => !row.id))) await run(batches)

      // Rows that came in the order of their times can all come again, and change nothing.
      if (closes || dated.flat(2).some(({ step }) => step < 0) || dated.flat().length === 0) return
      const before = structuredClone(model.versions)
      await run(dated.flat())
      if (type !== 3) assert.deepEqual(model.versions, before)
    },
    40,
  )

  t.test('a missing table is made, and versions have flags, keys and the untracked columns', async (t) => {
    const table = newTable()
    const options = { table, track: 'tier', effectiveAt: 'at', currentFlag: 'live', surrogateKey: 'sk' }
    const columns = { columns: { at: 'date' } }
    const first = 'id,tier,zip,at\n1,a,01234,2024-01-01\n1,a,99999,2024-01-05\n2,,1,2024-01-01\n1,b,55555,2024-02-01\n'
    t.same(await load(first, options, columns), ['inserted 1', 'unchanged 1', 'inserted 2', 'updated 3'])
    t.same(await load(first, options, columns), ['unchanged 1', 'unchanged 1', 'unchanged 2', 'unchanged 3'])
    const bad = 'id,tier,zip,at\n1,c,1,2024-01-15\n,a,1,2024-03-01\nx,a,1,2024-03-01\n3,a,1,\n02,n,1,2024-03-01\n'
    t.same(await load(bad, options, columns), ['late_row', 'null_key', 'not_a_number', 'null_time', 'updated 4'])
    t.same(await linesOf(`SELECT * FROM ${table} ORDER BY sk`), [
      '1 1 a 01234 2024-01-01 2024-02-01 false',
      '2 2 null 1 2024-01-01 2024-03-01 false',
      '3 1 b 55555 2024-02-01 null true',
      '4 2 n 1 2024-03-01 null true',
    ])
    await t.rejects(
      sql(`INSERT INTO ${table} (sk, id) VALUES (9, 1)`),
      /unique/i,
      'no one can add a second current row',
    )
  })

  t.test('with no effectiveAt, versions go by the time of the load, and missing keys can be closed', async (t) => {
    const options = { table: newTable(), key: ['id', 'part'], onMissing: 'close', currentFlag: 'live' }
    t.same(await load('id,part,v\n1,a,1.50\n1,b,2\n2,a,3\n3,a,4\n', options), Array(4).fill('inserted'))
    t.same(await load('id,part,v\n1,a,1.5\n1,b,7\n1,b,2\n3,a,x\n', options), [
      'unchanged',
      'updated',
      'updated',
      'not_a_number',
    ])
    t.same(await load('id,part,v\n1,a,1.5\n1,b,2\n2,a,3\n3,a,4\n', options), [
      'unchanged',
      'unchanged',
      'inserted',
      'unchanged',
    ])
    const rows = await rowsOf(`SELECT * FROM ${options.table}`)
    t.equal(rows.length, 7)
    t.equal(rows.filter(({ live }) => live).length, 4)
    t.ok(rows.every(({ live, valid_from, valid_to }) => (live ? valid_to === null : valid_from <= valid_to)))
  })

  t.test('a key is not closed for a line that failed before it came', async (t) => {
    const options = { table: newTable(), type: 2, key: 'id', onMissing: 'close' }
    const loadOf = (csv) => flow({ errors: 'discard' }).from([csv], { format: 'csv' }).scd(location, options).run()
    const current = () => linesOf(`SELECT id, v FROM ${options.table} WHERE valid_to IS NULL ORDER BY id`)
    await loadOf('id,v\n1,a\n2,b\n3,c\n')
    t.match((await loadOf('id,v\n1,x\n2,b,broken\n3,c\n')).notes, [/no missing key was closed/])
    t.same(await current(), ['1 x', '2 b', '3 c'])
    await loadOf('id,v\n1,x\n3,c\n')
    t.same(await current(), ['1 x', '3 c'])
  })

  t.test('types 1 and 3 overwrite, and type 3 keeps what each column held before', async (t) => {
    const [one, three] = [newTable(), newTable()]
    for (const csv of ['id,a,b\n1,p,q\n2,p,q\n', 'id,a,b\n1,r,q\n1,s,q\n2,p,\n', 'id,a,b\n1,s,q\n']) {
      await load(csv, { table: one, type: 1 })
      await load(csv, { table: three, type: 3, previous: { old_a: 'A' } })
    }
    t.same(await linesOf(`SELECT * FROM ${one} ORDER BY id`), ['1 s q', '2 p null'])
    t.same(await linesOf(`SELECT * FROM ${three} ORDER BY id`), ['1 s q r', '2 p null null'])
  })

  t.test('a table of one’s own keeps its names, types and rules, and a refused row ends no version', async (t) => {
    const serial = dialect === 'sqlite' ? 'INTEGER PRIMARY KEY' : 'int GENERATED ALWAYS AS IDENTITY'
    await sql(`CREATE TABLE "Own: ""x""" (sk ${serial}, ID varchar(9), "T'ier" varchar(9) CHECK ("T'ier" <> 'bad'),
      code char(5), rate real, valid_from text, valid_to text, live char(1), note text DEFAULT 'n')`)
    const options = { table: '"Own: ""x"""', effectiveAt: 'at', currentFlag: 'LIVE', surrogateKey: 'sk' }
    const csv = csvOf(
      "id,t'ier,code,rate,at",
      ['1,a', '1,bad', '2,bad', '2,b'].map((row, i) => `${row},ab,0.123456789,2024-01-0${i + 1}`),
    )
    const stripped = async () => (await load(csv, options)).map((outcome) => outcome.split(' ')[0])
    t.same(await stripped(), ['inserted', 'refused', 'refused', 'inserted'])
    t.same(await stripped(), ['unchanged', 'refused', 'late_row', 'unchanged'])
    t.same(await linesOf(`SELECT id, live, note FROM "Own: ""x""" ORDER BY sk`), ['1 Y n', '2 Y n'])
    await sql(`INSERT INTO "Own: ""x""" (id) VALUES ('1')`)
    t.match(await refusal(csv, options), /several current rows for the key \{"id":"1"\}/i)
  })

  t.test('keys and values are compared exactly, whatever the collation', async (t) => {
    if (dialect === 'postgres')
      await sql(`CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)`)
    await sql('CREATE TABLE folded (id text COLLATE nocase, v text COLLATE nocase)')
    await load('id,v\na,x\nA,y\n', { table: 'folded', type: 1 })
    t.same(await load('id,v\na,X\n', { table: 'folded', type: 1 }), ['updated'])
    t.same((await linesOf('SELECT * FROM folded')).sort(), ['A y', 'a X'])
  })

  t.test('a far-off end is not taken for a real one', async (t) => {
    await sql(`CREATE TABLE endless (id int, v text, valid_from date, valid_to date);
      INSERT INTO endless VALUES (1, 'a', '2020-01-01', '9999-12-31')`)
    t.match(await refusal('id,v\n1,a\n', { table: 'endless' }), /ends at 9999-12-31.*Set valid_to to null/s)
  })

  t.test('a new table gets its indexes, even beside an old one that was renamed', async (t) => {
    await load('id,v\n1,a\n', { table: 'again' })
    await sql('ALTER TABLE again RENAME TO former')
    await load('id,v\n1,a\n', { table: 'again' })
    await t.rejects(sql('INSERT INTO again (id) VALUES (1)'), /unique/i)
  })

  t.test('values of every type come again unchanged, and each is seen to change', async (t) => {
    const columns = { i: 'int', n: 'decimal', f: 'float', b: 'bool', at: 'timestamp', j: 'json', s: 'text' }
    const cells = ['9007199254740993', '0.1', '0.3', 'true', '2024-01-01T00:00:00.000001Z', '[1]', 'é']
    const others = ['9007199254740992', '1', '0.30000000000000004', 'false', '2024-01-01T00:00:00Z', '[2]', '']
    const lines = (row) => cells.map((_, id) => [id, ...row(id)])
    const loading = (row) => load(csvOf(`id,${Object.keys(columns)}`, lines(row)), { table: 'typed' }, { columns })
    for (const [row, change] of [
      [() => cells, 'inserted'],
      [(id) => cells.with(id, others[id]), 'updated'],
      [() => cells, 'updated'],
    ]) {
      t.same(new Set(await loading(row)), new Set([change]))
      t.same(new Set(await loading(row)), new Set(['unchanged']))
    }
  })

  t.test('a value that the table cannot hold fails its own row', async (t) => {
    await sql('CREATE TABLE narrow (id int, n numeric(30,2))')
    const outcomes = await load('id,n\n1,1\n2,12345678901234567890.123\n3,3\n', { table: 'narrow', type: 1 })
    t.same(outcomes, ['inserted', 'refused', 'inserted'])
  })

  t.test('slips are refused before any row moves', async (t) => {
    await sql('CREATE TABLE flat (id int PRIMARY KEY, v text, valid_from date, valid_to date)')
    const csv = 'id,v\n1,a\n'
    t.match(await refusal(csv, { table: 'flat' }), /allows one row for each id/)
    t.match(await refusal('id,w\n1,a\n', { table: 'flat', type: 1 }), /flat has no column w, for track/)
    t.match(await refusal(csv, { table: 'none', track: 'id' }), /column id would have two uses/)
    t.match(await refusal(csv, { table: 'none', key: 'di' }), /unknown column di/)
    t.match(await refusal(csv, { table: 'none', type: 1, onMissing: 'close' }), /onMissing is for type 2/)
    t.match(await refusal(csv, { table: 'none', type: 3, previous: { v: 'old' } }), /old is not a tracked column/)
    const endless = flow(undefined, { use: [ticks()] }).from('ticks')
    const closing = endless.scd(location, { table: 'none', type: 2, key: 'n', onMissing: 'close' })
    t.match((await failureOf(closing.run())).message, /needs a load that has every key/)
  })

  t.test('one more rule above it makes no new version', async (t) => {
    const options = { table: newTable(), type: 2, key: 'id' }
    async function changeUnder(checks, tier) {
      const [row] = await flow()
        .from([{ id: 1, tier }])
        .rules({ groups: checks.map((check, i) => ({ id: `g${i}`, all: [{ check }] })) })
        .scd(location, options)
        .toArray()
      return row._change
    }
    t.equal(await changeUnder(['id > 0'], 'a'), 'inserted')
    t.equal(await changeUnder(['id > 0', 'id < 9'], 'a'), 'unchanged')
    t.equal(await changeUnder(['id > 0', 'id < 9'], 'b'), 'updated')
  })

  t.test('it is a sink, in the run’s one transaction', async (t) => {
    const [table, facts] = [newTable(), newTable()]
    const rows = [1, 2, 0].map((id) => ({ id, v: 'a' }))
    const options = { id: 'dim', table, type: 2, key: 'id', surrogateKey: 'sk' }
    const into = (rows) => flow().from(rows).scd(location, options)
    await t.rejects(into(rows).derive({ r: '1 / id' }).to(location, { table: facts }).run())
    for (const name of [table, facts]) await t.rejects(sql(`SELECT * FROM ${name}`), /no such table|does not exist/)

    const report = stageOf(await into(rows).run(), 'dim')
    t.has(report, { rowsIn: 3, rowsOut: { out: 3 }, counts: { scd_rows: { inserted: 3 } } })
    t.notOk(report.dropped?.out)
    const batches = [4, 5, 6].map((id) => [{ id, v: 'a' }])
    const source = batchSource({ id: 0, v: 0 }, batches)
    await flow(undefined, { use: [source] })
      .from('batches')
      .scd(location, options)
      .limit(1)
      .toArray()
    t.equal((await sql(`SELECT * FROM ${table}`)).length, 6, 'a limit below takes no row from it')
  })

  t.test('an endless flow commits at each checkpoint', async (t) => {
    const [table, events, stop] = [newTable(), [], new AbortController()]
    const running = flow(undefined, { use: [ticks(events)] })
      .from('ticks')
      .derive({ id: 'n % 3' })
      .scd(location, { table, type: 2, key: 'id', surrogateKey: 'sk' })
      .run({ signal: stop.signal })
    const { position } = await until(() => events[1])
    t.ok((await sql(`SELECT * FROM ${table}`)).length >= position)
    stop.abort()
    const { rowsIn } = stageOf(await running, `scd-${table}`)
    t.same(await linesOf(`SELECT count(*) AS a, max(sk) AS b, count(valid_to) AS c FROM ${table}`), [
      `${rowsIn} ${rowsIn} ${rowsIn - 3}`,
    ])
  })

  t.test('two loaders at once leave one current row for each key, and no gaps', async (t) => {
    await sql('CREATE TABLE bare (id int, v text, valid_from timestamp, valid_to timestamp)')
    // Each is sure to be in mid-load as the other starts its own, and the first table is made by the race.
    const script = write(
      'loader.mjs',
      `
      import { existsSync, writeFileSync } from 'node:fs'
      import { setTimeout as sleep } from 'node:timers/promises'
      import { flow } from 'millrace'
      const [location, v] = process.argv.slice(2)
      for (const table of ['raced', 'bare']) {
        async function* rows() {
          writeFileSync(table + v, '')
          while (!existsSync(table + 'x') || !existsSync(table + 'y')) await sleep(5)
          for (let id = 0; id < 2000; id++) yield { id, v }
        }
        await flow().from(rows(), { columns: { id: 'int', v: 'text' } }).scd(location, { table, type: 2, key: 'id', track: 'v' }).run()
      }`,
    )
    const { node } = workspace(t)
    const ends = await Promise.all(['x', 'y'].map((v) => node([script, location, v])))
    t.same(
      ends.map(({ status, stderr }) => [status, stderr]),
      [
        [0, ''],
        [0, ''],
      ],
    )
    for (const table of ['raced', 'bare']) {
      const joined = `SELECT count(*) FROM ${table} a JOIN ${table} b ON a.id = b.id AND a.valid_to = b.valid_from AND b.valid_to IS NULL`
      t.same(await linesOf(`SELECT count(*) AS a, count(valid_to) AS b, (${joined}) AS c FROM ${table}`), [
        '4000 2000 2000',
      ])
    }
  })

  t.test('check and bench write nothing', async (t) => {
    const table = newTable()
    await load('id,v\n1,a\n', { table, surrogateKey: 'sk' })
    write('in.csv', 'id,v\n1,b\n2,b\n')
    const stage = (scd, table) => ({
      input: 'in',
      scd,
      table,
      type: 2,
      key: 'id',
      surrogateKey: 'sk',
      onMissing: 'close',
    })
    const stages = [stage(location, table), stage(location, 'unmade'), stage('sqlite:new.db', 'unmade')]
    const job = write('job.json', JSON.stringify({ flow: [{ id: 'in', from: 'in.csv' }, ...stages] }))
    for (const args of [['check'], ['bench', '--seconds', '0.001']])
      t.has(await millrace([...args, job]), { status: 0 })
    t.same(await linesOf(`SELECT v, valid_to FROM ${table}`), ['a null'])
    await t.rejects(sql('SELECT * FROM unmade'))
    t.notOk(existsSync(path('new.db')))
  })
})
