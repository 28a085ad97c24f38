import { statementsIn } from '../../../dist/lib/component/sql-text.js'
import { TypedValue } from '../../../dist/lib/component/table.js'
import { batchOfObjects, objectsOf } from '../../../dist/lib/data/objects.js'
import { openDatabase } from '../../../dist/lib/runtime/databases.js'
import { failureOf, numbered } from '../../support/flows.js'
import { load } from './helpers.js'

export async function open(t, { location }, options = {}, signal = new AbortController().signal) {
  const database = await openDatabase(location, options, { directory: '.', signal })
  t.teardown(() => database.close())
  return database
}

const unexpected = (_, problem) => {
  throw new Error(problem.message)
}

export function contractCases(t, fresh) {
  t.test('describes a table', async (t) => {
    const database = await open(t, await fresh())
    t.equal(await database.describe('t'), undefined)
    await database.execute(`CREATE TABLE "T.1" (a int, b text NOT NULL DEFAULT '', c date UNIQUE, PRIMARY KEY (b, a));
      CREATE UNIQUE INDEX partial ON "T.1" (a) WHERE a > 0`)
    const table = await database.describe('"t.1"')
    t.match(table, {
      columns: [{ type: 'int' }, { type: 'text', nullable: false, hasDefault: true }, { type: 'date', nullable: true }],
      primaryKey: ['b', 'a'],
    })
    t.strictSame(table.uniqueKeys.map(String).sort(), ['b,a', 'c'])
  })

  t.test('runs scripts with parameters, and gives exact values', async (t) => {
    const database = await open(t, await fresh())
    const at = '2024-01-02T03:04:05.000006Z'
    const params = { 'step.id': 2n ** 63n - 1n, at: new TypedValue('timestamp', at), none: null }
    const script =
      'CREATE TABLE t (id bigint, at timestamp); INSERT INTO t VALUES (:step.id, :at), (1, :none); SELECT * FROM t;'
    const { changes, rows } = await database.run(script, params)
    t.strictSame(changes, 2)
    t.strictSame(rows, [
      { id: 2n ** 63n - 1n, at },
      { id: 1, at: null },
    ])
    t.strictSame(await database.query('DELETE FROM t WHERE id = 1 RETURNING id'), [{ id: 1 }])
  })

  t.test('finds statements and parameters', async (t) => {
    const { dialect } = await fresh()
    const [sql, count] =
      dialect === 'sqlite'
        ? [
            'CREATE TRIGGER x AFTER INSERT ON t BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; SELECT 2; END; SELECT [:no], `;`, :yes',
            2,
          ]
        : [
            "DO $x$ :no; $$ $x$; SELECT E'\\':no', a[1:no], :yes::int /* /* */ :no */; CREATE FUNCTION f() BEGIN ATOMIC SELECT 1; END;",
            3,
          ]
    const statements = statementsIn(sql, dialect)
    t.strictSame([statements.length, new Set(statements.flatMap(({ names }) => names))], [count, new Set(['yes'])])
  })

  t.test('fetches by keys, from a staging table that ends with its transaction', async (t) => {
    const database = await open(t, await fresh())
    const staging = await database.staging([
      { name: 'n', type: 'int' },
      { name: 's', type: 'text' },
    ])
    await database.load(
      staging,
      batchOfObjects(
        numbered(2000).map(({ n }) => ({ n, s: `é${n % 2}` })),
        '',
      ),
      unexpected,
    )
    const selection = await database.select({ table: staging.name, columns: ['n'] })
    const failed = []
    const found = async (keys) =>
      (await selection.fetch(batchOfObjects(keys, ''), (row) => failed.push(row))).flatMap((batch) => objectsOf(batch))
    t.strictSame(await found([{ n: '02' }, { n: 2 }, { n: null }, { n: 'x' }, { n: 2 ** 40 }]), [{ n: 2 }])
    t.strictSame(failed, [3])
    t.strictSame(
      await found([
        { n: 1, s: 'é1' },
        { n: 2, s: 'é1' },
        { n: 3, s: '\0' },
      ]),
      [{ n: 1 }],
    )
    t.equal((await found(numbered(1500))).length, 1500)
    t.equal((await found([...numbered(3000), ...numbered(3000)])).length, 2000)
    await database.commit()
    t.equal(await database.describe(staging.name), undefined)
  })

  t.test('fetches few keys or many, near or far apart, in the order of a query', async (t) => {
    const db = await fresh()
    await load(
      db,
      numbered(12_000).map(({ n }) => ({ n, k: n >> 1, j: 1 })),
    )
    const database = await open(t, db)
    for (const order of ['', 'ORDER BY n DESC']) {
      const selection = await database.select({ query: `SELECT * FROM t ${order}` })
      for (const [count, step, rest] of [
        [3, 2],
        [1100, 2],
        [1100, 5],
        [1100, 5, { j: 1 }],
      ]) {
        const keys = Array.from({ length: count }, (_, i) => ({ k: 1 + i * step, ...rest }))
        const found = (await selection.fetch(batchOfObjects(keys, ''), unexpected)).flatMap((batch) => objectsOf(batch))
        found.sort((a, b) => a.k - b.k || (order ? 0 : b.n - a.n))
        t.equal(`${found.map(({ n }) => n)}`, `${keys.flatMap(({ k }) => [2 * k + 1, 2 * k])}`)
      }
    }
  })

  t.test('undoes work that throws, and goes on after a rollback', async (t) => {
    const database = await open(t, await fresh())
    const table = await database.create('t', [{ name: 'n', type: 'int' }], ['n'])
    await database.commit()
    const merge = (session, n) => session.merge(table, ['n'], batchOfObjects([{ n }], ''), unexpected)
    await merge(database, 1)
    await database.rollback()
    const twice = (session) => merge(session, 2).then(() => session.execute('INSERT INTO t VALUES (2)'))
    t.match(await failureOf(database.atomically(twice)), { message: /unique/i })
    await merge(database, 3)
    await database.commit()
    t.strictSame([await database.query('SELECT * FROM t'), database.transactions], [[{ n: 3 }], 3])
  })

  t.test('a signal ends the wait for a lock', async (t) => {
    const db = await fresh()
    await db.sql('CREATE TABLE t (n int)')
    const stop = new AbortController()
    const [holder, waiter] = [await open(t, db), await open(t, db, {}, stop.signal)]
    const table = await waiter.describe('t')
    await holder.lock(table)
    const waiting = failureOf(waiter.lock(table))
    setTimeout(() => stop.abort(), 50)
    t.equal((await waiting).name, 'AbortError')
  })
}
