import { flow } from 'millrace'
import { failureOf, numbered } from '../../support/flows.js'
import { workspace } from '../../support/workspace.js'
import { dump, load } from './helpers.js'

export function sourceCases(t, fresh) {
  t.test('gives exact values', async (t) => {
    const db = await fresh()
    const [json, bytes, blob] = db.dialect === 'sqlite' ? ['JSON', 'BLOB', "x'00ff'"] : ['json', 'bytea', "'\\x00ff'"]
    await db.sql(`
      CREATE TABLE t (i bigint, n numeric(10,2), f double precision, b boolean, d date, at timestamp, s text, j ${json}, y ${bytes});
      INSERT INTO t VALUES (-9223372036854775808, 1.5, 0.1, true, '2024-02-29', '2024-01-02 03:04:05.000006', 'a,"é"',
        '{"n":12345678901234567890.10}', ${blob}), (null, null, null, null, null, null, '', null, null)`)
    t.equal(
      await dump(db, 'T', { format: 'jsonl' }),
      '{"i":-9223372036854775808,"n":1.50,"f":0.1,"b":true,"d":"2024-02-29","at":"2024-01-02T03:04:05.000006Z",' +
        '"s":"a,\\"é\\"","j":{"n":12345678901234567890.10},"y":"AP8="}\n' +
        '{"i":null,"n":null,"f":null,"b":null,"d":null,"at":null,"s":"","j":null,"y":null}\n',
    )
    const [row] = await flow().from(db.location, { table: 't' }).select(['i', 'n', 'd', 'y']).toArray()
    t.strictSame(row, { i: -(2n ** 63n), n: '1.50', d: '2024-02-29', y: Buffer.of(0, 255) })
  })

  t.test('binds parameters as values', async (t) => {
    const db = await fresh()
    await db.sql(`CREATE TABLE t (id int, s text, at timestamp);
      INSERT INTO t VALUES (1, ':s', '2024-01-01 10:00:00'), (2, 'x''; DROP TABLE t; --', '2024-01-01 12:00:00')`)
    const ids = (where, params) => dump(db, `SELECT id FROM t WHERE ${where}`, { params })
    t.equal(await ids('s = :s; -- :other', { s: "x'; DROP TABLE t; --" }), 'id\n2\n')
    t.equal(await ids("s = ':s' /* :other; */"), 'id\n1\n')
    t.equal(await ids('id IN (:ids)', { ids: [2, 3] }), 'id\n2\n')
    t.equal(await ids('at > :at', { at: new Date('2024-01-01T11:00:00Z') }), 'id\n2\n')
    t.equal(await ids('(id = 1) = :yes', { yes: true }), 'id\n1\n')
    t.match(await failureOf(ids('id = :idd', { id: 1 })), { message: /unknown parameter :idd.*Did you mean id\?/s })
  })

  t.test('options fit in the location, for the command line', async (t) => {
    const { location } = await fresh()
    const at = (options) => `${location}${location.includes('?') ? '&' : '?'}${options}`
    const job = { params: { v: 'x' }, flow: [{ from: at(`query=SELECT \${v} FROM t`) }, { to: '-' }] }
    const { millrace } = workspace(t, { 'in.csv': 'a,b,v\n1,1,x\n1,2,y\n1,2,z\n', 'job.json': JSON.stringify(job) })
    t.match(await millrace(['convert', 'in.csv', location]), { status: 2, stderr: /end the location in \?table=name/ })
    t.match(await millrace(['convert', 'in.csv', at('table=t&mod=merge')]), { status: 2, stderr: /Did you mean mode/ })
    t.has(await millrace(['convert', 'in.csv', at('table=t&mode=merge&key=a,b')]), { status: 0 })
    t.has(await millrace(['convert', at('query=SELECT v FROM t ORDER BY b'), '-']), { stdout: 'v\nx\nz\n' })
    t.match(await millrace(['run', 'job.json']), { status: 2, stderr: /Write :v/ })
  })

  t.test('refuses what it cannot read, and never writes', async (t) => {
    const db = await fresh()
    await db.sql('CREATE TABLE orders (id int); INSERT INTO orders VALUES (1)')
    const refusal = async (options) =>
      (await failureOf(flow().from(db.location, options).to('discard').check())).message
    t.match(await refusal({ table: 'ordrs' }), /has no table ordrs.*Did you mean orders\?/s)
    t.match(await refusal({}), /by table or by query/)
    t.match(await refusal({ query: 'SELECT id, id FROM orders' }), /two columns named id/)
    t.match(await refusal({ query: 'SELECT 1; DELETE FROM orders' }), /must be one statement/)
    t.match(await refusal({ query: 'SELECT idd FROM orders' }), /idd/)
    t.match(await refusal({ query: 'DELETE FROM orders RETURNING id' }), /syntax error/)
    t.equal(await dump(db, 'orders'), 'id\n1\n')
  })

  t.test("a value that is not of its column's type is a row error", async (t) => {
    const db = await fresh()
    await db.sql("CREATE TABLE t (id int, d date); INSERT INTO t VALUES (1, '2024-01-01'), (2, 'infinity'), (3, null)")
    const errors = []
    t.equal(await dump(db, 't', { errors: (rows) => void errors.push(...rows) }), 'id,d\n1,2024-01-01\n3,\n')
    t.match(errors, [{ source: 't', position: 2, message: 'column d: "infinity" is not a date', record: /infinity/ }])
  })

  t.test('reads one snapshot, in order, while the flow writes to the same table', async (t) => {
    const db = await fresh()
    await load(db, numbered(40_000))
    await flow().from(db.location, { table: 't' }).derive({ n: 'n + 40000' }).to(db.location, { table: 't' }).run()
    t.equal(await dump(db, 'SELECT count(*) AS c, max(n) AS m FROM t'), 'c,m\n80000,80000\n')
    const first = await flow().from(db.location, { query: 'SELECT n FROM t ORDER BY n DESC' }).limit(2).toArray()
    t.strictSame(first, [{ n: 80_000 }, { n: 79_999 }])
    const evens = flow().from(db.location, { table: 't' }).filter('n % 2 = 0')
    await evens.to(db.location, { table: 't', mode: 'replace', retryFor: 0 }).run()
    t.equal(await dump(db, 'SELECT count(*) AS c FROM t'), 'c\n40000\n', 'the reader that stopped early left no lock')
  })
}
