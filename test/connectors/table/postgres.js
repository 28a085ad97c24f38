import { execFileSync } from 'node:child_process'
import { inspect } from 'node:util'
import { flow } from 'millrace'
import { csvOf, failureOf, numbered } from '../../support/flows.js'
import { needs } from '../../support/needs.js'
import { startPostgres } from '../../support/postgres.js'
import { workspace } from '../../support/workspace.js'
import { open } from './contract.js'
import { dump, load, merging } from './helpers.js'

export function postgresCases(t, fresh, server) {
  t.test('lets PostgreSQL round or cut nothing', async (t) => {
    const db = await fresh()
    await db.sql(`CREATE DOMAIN price AS numeric(4,1);
      CREATE TABLE t (p price, v varchar(2), at timestamp(0), m money, small int2, u uuid)`)
    const rows = [
      { p: 1.25 },
      { p: 1000 },
      { v: 'ab ' },
      { at: new Date(500) },
      { m: 0.001 },
      { small: 40_000 },
      { u: 'x' },
      { v: '\0' },
    ]
    const reasons = [/rounded to fit price/, /overflow/, /cut/, /rounded/, /rounded/, /out of range/, /uuid/, /NUL/]
    t.match(await load(db, rows), reasons)
    await load(db, 'p,v,at,m,u\n1.20,😀é,2024-01-01T01:00:00+01:00,1234.5,\n')
    t.equal(await dump(db, 't'), 'p,v,at,m,small,u\n1.2,😀é,2024-01-01T00:00:00Z,1234.50,,\n')
  })

  t.test('nor a fraction within a time, an interval or an array', async (t) => {
    const db = await fresh()
    await db.sql('CREATE TABLE t (a time(0), b time, c interval(1), d numeric(4,1)[], e "char")')
    const rows = ['10:00:00.6,,,,', ',10:00:00.0000001,,,', ',,1.25 seconds,,', ',,,{1.25},', ',,,,ab']
    const fitting = '10:00:00.000,10:00:00.000001,1.50 seconds,{1.20},a'
    const errors = await load(db, csvOf('a,b,c,d,e', [...rows, fitting]))
    t.match(errors, [/rounded/, /rounded/, /rounded/, /rounded/, /cut/])
    t.equal(await dump(db, 't'), 'a,b,c,d,e\n10:00:00,10:00:00.000001,00:00:01.5,{1.2},a\n')
  })

  t.test("the server's settings change no value", async (t) => {
    const settings = ['TimeZone=Asia/Tokyo', 'DateStyle=German', 'bytea_output=escape', 'extra_float_digits=-3']
    const db = {
      location: `${server.url}?options=${encodeURIComponent(settings.map((each) => `-c${each}`).join(' '))}`,
    }
    const query =
      "SELECT timestamptz '2024-01-02 03:04Z' AS at, date '2024-01-02' AS d, '\\x00'::bytea AS y, 0.1::float8 + 0.2 AS f"
    t.equal(await dump(db, query), 'at,d,y,f\n2024-01-02T03:04:00Z,2024-01-02,AA==,0.30000000000000004\n')
  })

  t.test('reads rows far longer than a packet, and fails on a fault after the first rows', async (t) => {
    const db = await fresh()
    const rows = await flow()
      .from(db.location, { query: `SELECT repeat('"é', 1000000) AS s FROM generate_series(1, 3)` })
      .toArray()
    t.ok(rows.length === 3 && rows.every(({ s }) => s === '"é'.repeat(1_000_000)))
    const failure = await failureOf(dump(db, 'SELECT 1 / (100000 - n) AS x FROM generate_series(1, 100000) n'))
    t.match(failure.message, /division by zero/)
  })

  t.test('writes to a named schema, a partitioned table and an identity column', async (t) => {
    const db = await fresh()
    await db.sql(`CREATE SCHEMA "Other";
      CREATE TABLE "Other".t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v text) PARTITION BY RANGE (id);
      CREATE TABLE "Other".low PARTITION OF "Other".t FOR VALUES FROM (0) TO (10)`)
    t.match(await load(db, 'id,v\n5,a\n50,b\n', { table: 'other.T', ...merging }), [/^3: no partition/])
    await load(db, 'v\nc\n', { table: 'other.t' })
    await load(db, 'v\nd\n', { table: 'other.made' })
    t.equal(await dump(db, 'other.t'), 'id,v\n5,a\n1,c\n')
    t.match(await failureOf(load(db, `${'x'.repeat(64)}\n1\n`)), { message: /longer than the 63 bytes/ })
  })

  t.test('a missing right fails the run, and is no bad row', async (t) => {
    const db = await fresh()
    await db.sql('CREATE ROLE guest LOGIN; CREATE TABLE public.guarded (n int)')
    const guest = { location: server.url.replace('millrace@', 'guest@') }
    t.match(await failureOf(load(guest, 'n\n1\n', { table: 'guarded' })), { message: /permission denied/ })
  })

  t.test('a transaction with a failed statement does not pass for committed', async (t) => {
    const database = await open(t, await fresh())
    await database.begin()
    await failureOf(database.execute('SELECT 1 / 0'))
    t.match(await failureOf(database.commit()), { message: /rolled the transaction back/ })
  })

  t.test('logs in over TLS, and shows no password', async (t) => {
    if (!needs(t, { program: 'openssl', debianPackage: 'openssl' })) return
    const space = workspace(t)
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=localhost'
    execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
      cwd: space.folder,
      stdio: 'ignore',
    })
    const [ca, password] = [space.read('cert'), 'se/cret@#1']
    const files = { 'server.crt': ca, 'server.key': space.read('key') }
    const guarded = await startPostgres({ password, files, settings: { ssl: 'on' } })
    t.teardown(() => guarded.close())
    const address = `127.0.0.1:${guarded.port}/postgres`
    const location = `postgresql://millrace@${address}`
    const loading = flow().from(numbered(50_000)).to(guarded.url, { table: 't', ssl: { ca } })
    const shown = [await loading.run(), loading.toJSON()]
    t.equal((await flow().from(location, { table: 't', password, ssl: { ca } }).toArray()).length, 50_000)

    for (const [given, options, message] of [
      [location, {}, /asks for a password/],
      [location, { password: 'secret' }, /password authentication failed/],
      [location, { password, ssl: true }, /self.signed certificate/],
      [`${guarded.url}?sslmode=require`, {}, /self.signed certificate/],
      [`${location}?password=secret`, {}, /password authentication failed/],
      [`postgres://millrace:secret@${address}`, { table: undefined }, /table/],
      [`postgres://millrace:${password}@${address}`, {}, /not that of a database/],
    ]) {
      const failure = await failureOf(load({ location: given }, 'n\n1\n', options))
      t.match(failure.message, message)
      shown.push(failure)
    }
    t.notMatch(inspect(shown, { depth: 9 }), /cret/)
  })
}
