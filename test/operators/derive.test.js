import { PassThrough } from 'node:stream'
import { text } from 'node:stream/consumers'
import { flow } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

async function derived(csv, columns, options) {
  const out = new PassThrough()
  const running = flow(options).from([csv], { format: 'csv' }).derive(columns).to(out).run()
  return (await Promise.all([running, text(out)]))[1]
}

const cases = [
  ['a new name is appended', { c: 'a + 1' }, 'a,b,c\n1.50,007,2.50\n'],
  ['an existing one is replaced in place', { a: 'a * 2' }, 'a,b\n3.00,007\n'],
  ['each column sees those before it', { c: 'a + 1', a: 'c + 1', d: 'a' }, 'a,b,c,d\n3.50,007,2.50,3.50\n'],
  ['a copy keeps its text', { c: 'b' }, 'a,b,c\n1.50,007,007\n'],
  ['constants need no quotes', { c: 5, d: true, e: 'NULL' }, 'a,b,c,d,e\n1.50,007,5,true,\n'],
  ['names and values are quoted as CSV needs', { 'c,d': `'x"' || b` }, 'a,b,"c,d"\n1.50,007,"x""007"\n'],
]
for (const [name, columns, wanted] of cases) {
  t.test(name, async (t) => t.equal(await derived('a,b\n1.50,007\n', columns), wanted))
}

t.test('a file with no rows still gets the new header', async (t) => {
  t.equal(await derived('a,b\n', { c: 'a' }), 'a,b,c\n')
})

t.test('a row fails once, at its first fault', async (t) => {
  const errors = collect()
  t.equal(await derived('a,b\n0,x\n1,2\n', { c: '1 % a', d: 'b + 1' }, { errors }), 'a,b,c,d\n1,2,0,3\n')
  t.match(errors.rows, { length: 1, 0: { code: 'division_by_zero', record: '0,x' } })
})

t.test('a column cannot use a later one', async (t) => {
  t.match(await failureOf(derived('a,b\n1,2\n', { c: 'd', d: 'a' })), {
    name: 'FlowError',
    message: /unknown column d/,
  })
})

t.test('_file and _line hold for any chunk size, after a map too', async (t) => {
  const space = workspace(t, { 'a.csv': 'x,y\n"two\nlines",1\n\nb,2\n', 'b.csv': 'x,y\nc,3\n' })
  const rows = flow().from(space.path('*.csv'))
  const wanted = [`${space.path('a.csv')}:2`, `${space.path('a.csv')}:5`, `${space.path('b.csv')}:2`]
  for (const port of [rows, rows.map((row) => ({ ...row }))]) {
    for (const chunkBytes of [1, 7, 1000]) {
      const places = await port.derive({ at: "_file || ':' || _line" }).toArray({ chunkBytes, threads: 1 })
      t.strictSame(
        places.map(({ at }) => at),
        wanted,
      )
    }
  }
})

t.test('a name that is a whole number is refused where its lost place would decide a value', async (t) => {
  const unclear = /not known whether \w+ is to use the old (a|2024) or the new one/
  t.match(await failureOf(derived('a\n1\n', { a: 'a * 2', 2024: 'a' })), { message: unclear })
  t.match(await failureOf(derived('2024,a\n1,2\n', { b: '"2024"', 2024: '0' })), { message: unclear })
  t.equal(await derived('2023,2024\n1,2\n', { 2023: '"2023" * 2', 2024: '"2024" * 2' }), '2023,2024\n2,4\n')
  t.equal(await derived('a\n1\n', { 2024: 'a + 1', b: '"2024" + 1' }), 'a,2024,b\n1,2,3\n')
})

t.test('no option passes over the name __proto__', async (t) => {
  const named = (value) => ({ ['__proto__']: value })
  const space = workspace(t, { 'in.csv': 'a,__proto__\n1,2\n' })
  const rows = (options) => flow().from(space.path('in.csv'), options)
  for (const port of [
    rows().derive(named('a')),
    rows().rename(named('a')),
    rows().aggregate(named('COUNT(*)'), { by: 'a' }),
    rows().lookup([{ a: 1, b: 2 }], { match: 'a', return: named('b') }),
    rows({ columns: named('int') }),
  ]) {
    t.match(await failureOf(port.toArray()), { message: /__proto__ cannot be a name here/ })
  }
  t.strictSame(await rows().rename({ b: '__proto__' }).toArray(), [{ a: '1', b: '2' }])
  t.strictSame(
    await flow()
      .from([named(1)])
      .derive({ b: '__proto__' })
      .select('b')
      .toArray(),
    [{ b: 1 }],
  )
})

t.test('a nested field cannot be set, but can be copied out under its path', async (t) => {
  const space = workspace(t, { 'in.jsonl': '{"user":{"tier":"gold"}}\n' })
  const user = { tier: 'gold' }
  for (const source of [space.path('in.jsonl'), [{ user }]]) {
    const deriving = (expression) => flow().from(source).derive({ 'user.tier': expression }).toArray()
    await t.rejects(deriving('MASK(user.tier)'), /cannot set a field inside user/)
    t.strictSame(await deriving('user.tier'), [{ user, 'user.tier': 'gold' }])
  }
})
