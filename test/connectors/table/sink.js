import { existsSync } from 'node:fs'
import { flow } from 'millrace'
import { record } from 'millrace/testing'
import { csvOf, failureOf, numbered, stageOf, ticks, until } from '../../support/flows.js'
import { workspace } from '../../support/workspace.js'
import { dump, load, merging } from './helpers.js'

export function sinkCases(t, fresh) {
  t.test('makes a missing table, with types that lose nothing', async (t) => {
    const db = await fresh()
    const csv =
      'id,zip,total,long,ok,day,at,none\n1,01234,1.50,1234567890123456.789,true,13/01/2024,2024-01-01T00:00:00.000001Z,\n'
    const path = workspace(t).write('in.csv', csv)
    await flow().from(path).to(db.location, { table: "a 'b'; --" }).run()
    t.equal(
      await dump(db, "a 'b'; --", { format: 'jsonl' }),
      '{"id":1,"zip":"01234","total":1.50,"long":1234567890123456.789,"ok":true,"day":"2024-01-13",' +
        '"at":"2024-01-01T00:00:00.000001Z","none":null}\n',
    )
    await load(db, [{ 'x"); --': 0.1 + 0.2, big: 2n ** 62n, nested: { a: [1] }, at: new Date(0), y: Buffer.of(1) }])
    t.equal(
      await dump(db, 't', { format: 'jsonl' }),
      '{"x\\"); --":0.30000000000000004,"big":4611686018427387904,"nested":{"a":%[1]},"at":"1970-01-01T00:00:00Z","y":"AQ=="}\n'.replace(
        '%',
        db.dialect === 'sqlite' ? '' : ' ',
      ),
    )
    await load(db, 'a,b\n', { table: 'empty' })
    t.equal(await dump(db, 'empty'), 'a,b\n')
    t.match(await failureOf(load(db, 'id,ID\n1,2\n', { table: 'twins' })), { message: /id and ID would be one column/ })
  })

  t.test("a value that a pipe's sample did not foresee is a row error", async (t) => {
    const db = await fresh()
    const lines = [...numbered(10_000).map(({ n }) => n), '007']
    t.match(await load(db, csvOf('n', lines)), [/^10002: column n: "007" does not fit the int/])
  })

  t.test('pairs columns by name, and refuses those that fit nowhere', async (t) => {
    const db = await fresh()
    await db.sql(`CREATE TABLE t (id int NOT NULL, "Full Name" text, kind text DEFAULT 'new',
      twice int GENERATED ALWAYS AS (2 * id) STORED)`)
    await load(db, 'FULL NAME,Id\nAda,1\n')
    t.equal(await dump(db, 't'), 'id,Full Name,kind,twice\n1,Ada,new,2\n')
    const refusal = async (csv, options) => {
      const { name, message } = await failureOf(load(db, csv, options))
      return `${name}: ${message}`
    }
    t.match(await refusal('id,knd\n2,a\n'), /^FlowError.*t has no column for knd. Did you mean kind\?/s)
    t.match(await refusal('kind\na\n'), /^FlowError.*no column fills id/s)
    t.match(await refusal('id,twice\n2,4\n'), /^FlowError.*works out twice itself/s)
    t.match(await refusal('id,ID\n2,3\n'), /^FlowError.*id and ID are one column/s)
    t.match(await refusal('id\n2\n', { mode: 'merge' }), /needs a key/)
    t.match(await refusal('id\n2\n', { key: 'id' }), /key is for a merge/)
    t.match(await refusal('id\n2\n', { mode: 'merge', key: 'di' }), /unknown column di/)
  })

  t.test('takes the fields of a stream as they appear', async (t) => {
    for (const chunkBytes of [16, 4096]) {
      const db = await fresh()
      await db.sql("CREATE TABLE t (id int, kind text DEFAULT 'new')")
      const rows = [{ id: 1 }, { ID: 2, kind: 'a' }, { id: 3 }, { id: 4, other: 1 }, { id: 5, ID: 6 }]
      const lines = rows.map((row) => JSON.stringify(row)).join('\n')
      const errors = await load(db, lines, {}, { source: { format: 'jsonl' }, chunkBytes })
      t.match(errors, [/^4: t has no column for other/, /^5: the row has two fields for id/])
      t.equal(await dump(db, 't'), 'id,kind\n1,new\n2,a\n3,\n')
    }
  })

  t.test("reads untyped cells by Millrace's rules", async (t) => {
    const db = await fresh()
    await db.sql('CREATE TABLE t (i int, n numeric(6,2), d date, b boolean, s text)')
    const good = ['007;1.234,50;13.01.2024;yes;007', '1;2,5;02.01.2024;0; a\\N ']
    const bad = ['1,5;;;;', ';1,2345678901234567891;;;', ';;today;;', ';;2024-01-01 10:00;;', ';;;maybe;']
    const errors = await load(db, csvOf('i;n;d;b;s', [...good, ...bad]), {}, { source: { decimal: ',' } })
    t.match(errors, [/column i: /, /column n: .*rounded/, /column d: "today"/, /column d: .*time of day/, /column b: /])
    t.equal(await dump(db, 't'), 'i,n,d,b,s\n7,1234.50,2024-01-13,true,007\n1,2.50,2024-01-02,false, a\\N \n')
    t.match(await failureOf(load(db, 'd\n01/02/2024\n')), { message: /dateOrder/ })

    await load(db, 'i,s\n8,\n')
    await load(db, 'i,s\n9,\n', {}, { source: { columns: { s: 'text' } } })
    t.equal(await dump(db, 'SELECT i FROM t WHERE s IS NULL'), 'i\n8\n', 'a blank is null, and an empty text is not')
    t.match(await load(db, [{ s: '\ud800' }]), [/half a surrogate pair/])
  })

  t.test('sends refused rows to the error port, and loads the rest', async (t) => {
    const db = await fresh()
    await db.sql(`CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1);
      CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL CHECK (n > 0), p int REFERENCES parent)`)
    const path = workspace(t).write('in.csv', 'id,n,p\n1,1,1\n1,2,1\n2,,1\n3,0,1\n4,1,9\n5,1,\n')
    const failure = await failureOf(flow().from(path).to(db.location, { table: 't' }).run())
    t.match(failure.message, /in.csv:3: .*unique.*in the record "1,2,1"/is)
    t.equal(await dump(db, 't'), 'id,n,p\n', 'with nowhere to send it, nothing is loaded')

    const loading = flow().from(path).to(db.location, { id: 'sink', table: 't' })
    loading.stage('sink').error.to(db.location, { table: 'refused' })
    t.match(stageOf(await loading.run(), 'sink'), { rowsIn: 6, rowsOut: { out: 2, error: 4 } })
    t.equal(await dump(db, 't'), 'id,n,p\n1,1,1\n5,1,\n')
    const reasons = [/unique/i, /null/i, /check/i, /foreign key/i]
    t.match(
      await flow().from(db.location, { table: 'refused' }).toArray(),
      reasons.map((message, i) => ({ code: 'refused', position: i + 3, message })),
    )
  })

  t.test('merges by key', async (t) => {
    const db = await fresh()
    t.match(await load(db, 'id,v\na,1\nb,2\n,3\n ,4\nb,5\n', merging), [/^4: column id: a key cannot be null/, /^5: /])
    await load(db, 'ID,v\nc,6\na,\n', merging)
    await load(db, 'id\nb\nd\n', merging)
    t.equal(await dump(db, 'SELECT * FROM t ORDER BY id'), 'id,v\na,\nb,5\nc,6\nd,\n')

    for (const constraint of [', PRIMARY KEY (b, a)', '']) {
      await db.sql(`DROP TABLE t; CREATE TABLE t (a int, b text, v int, kept text NOT NULL${constraint});
        INSERT INTO t VALUES (1, 'x', 0, 'old')`)
      const errors = await load(db, 'a,b,v\n1,x,1\n1,y,2\n01,x,3\n', { mode: 'merge', key: ['a', 'b'] })
      t.match(errors, [/^3: .*null.*kept|kept.*null/i])
      t.equal(await dump(db, 't'), 'a,b,v,kept\n1,x,3,old\n', 'a column that rows lack stays as it is')
    }
  })

  t.test('replaces all at once, or not at all', async (t) => {
    const db = await fresh()
    await load(db, 'n\n1\n')
    let seen
    async function* rows(ending) {
      yield* numbered(30_000)
      seen = await dump(db, 't')
      ending()
    }
    const failing = () => {
      throw new Error('cut off')
    }
    t.match(await failureOf(load(db, rows(failing), { mode: 'replace' })), { message: /cut off/ })
    await load(db, rows(Number), { mode: 'replace' })
    t.equal(seen, 'n\n1\n', 'a reader sees the old rows meanwhile')
    t.equal(await dump(db, 'SELECT count(*) AS c FROM t'), 'c\n30000\n')

    await db.sql('CREATE TABLE p (n int PRIMARY KEY); CREATE TABLE c (n int REFERENCES p ON DELETE CASCADE)')
    t.match(await failureOf(load(db, 'n\n1\n', { table: 'p', mode: 'replace' })), {
      message: /also delete or change rows of c/,
    })
  })

  t.test('commits all its tables together, and before any file', async (t) => {
    const db = await fresh()
    await db.sql(
      'CREATE TABLE p (n int PRIMARY KEY); CREATE TABLE t (n int REFERENCES p DEFERRABLE INITIALLY DEFERRED)',
    )
    const space = workspace(t)
    const rows = flow().from(numbered(3))
    rows.to(space.path('out.csv'))
    rows.to(db.location, { table: 'other' })
    t.match(await failureOf(rows.to(db.location, { table: 't' }).run()), { message: /foreign key/i })
    t.strictSame([space.list(), (await db.tables()).sort()], [[], ['p', 't']])
    await rows.to(db.location, { table: 'p' }).run()
    t.equal(await dump(db, 't'), 'n\n1\n2\n3\n')
  })

  t.test('check makes no file and no table', async (t) => {
    const db = await fresh()
    await flow().from(numbered(1)).to(db.location, { table: 't' }).check()
    t.notOk(db.path && existsSync(db.path))
    t.strictSame(await db.tables(), [])
  })

  t.test('tombstones follow deletes', async (t) => {
    const db = await fresh()
    const gone = (key) => record(null, { key })
    const records = [
      gone('9'),
      record({ id: 1 }),
      record({ id: 2 }),
      gone('1'),
      gone('2'),
      record({ id: 2 }),
      gone('x'),
      gone(null),
    ]
    t.match(await failureOf(load(db, records, merging)), { message: /a tombstone.*deletes: true/s })
    t.match(await load(db, records, { ...merging, deletes: true }), [/^0:6: .*not a number/, /^0:7: .*null or blank/])
    t.equal(await dump(db, 't'), 'id\n2\n')
    const report = await flow()
      .from(records)
      .to(db.location, { id: 'sink', table: 't', ...merging, deletes: false })
      .run()
    t.equal(await dump(db, 'SELECT id FROM t ORDER BY id'), 'id\n1\n2\n')
    t.match(stageOf(report, 'sink'), { rowsIn: 8, rowsOut: { out: 3 } })

    const pairs = [record({ a: 1, b: 'x' }), record({ a: 1, b: 'y' }), gone('{"a":1,"B":"x"}'), gone('1')]
    const errors = await load(db, pairs, { table: 'pairs', mode: 'merge', key: ['a', 'b'], deletes: true })
    t.strictSame(errors, ["0:3: the tombstone's key has no field a"])
    t.equal(await dump(db, 'pairs'), 'a,b\n1,y\n')
  })

  t.test('an endless flow commits at each checkpoint, before its source does', async (t) => {
    const db = await fresh()
    const events = []
    const endless = (options) =>
      flow({ use: [ticks(events)] })
        .from('ticks')
        .to(db.location, { table: 't', ...options })
    t.match(await failureOf(endless({ mode: 'replace' }).check()), { message: /cannot replace a table/ })
    const stop = new AbortController()
    const run = endless().run({ signal: stop.signal })
    const commits = () => events.filter(({ event }) => event === 'source commit')
    const { position } = await until(() => commits()[0])
    t.equal(await dump(db, `SELECT count(*) AS c FROM t WHERE n <= ${position}`), `c\n${position}\n`)
    stop.abort()
    await run
    t.equal(await dump(db, 'SELECT count(*) AS c FROM t'), `c\n${commits().at(-1).position}\n`)
  })

  t.test('two loaders at once make one table, and take turns', async (t) => {
    const db = await fresh()
    const rows = numbered(2000).map(({ n }) => ({ id: n }))
    await Promise.all([load(db, rows, merging), load(db, rows, merging)])
    t.equal(await dump(db, 'SELECT count(*) AS c FROM t'), 'c\n2000\n')
  })
}
