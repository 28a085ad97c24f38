import { flow } from 'millrace'
import t from 'tap'
import { failureOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const linesOf = (...lines) => `${lines.join('\n')}\n`

/** Checks the JSON Lines that a flow writes, with its records in one chunk and in a chunk each. */
async function writes(t, files, build, expected) {
  const { path, read } = workspace(t, files)
  for (const chunkBytes of [1 << 20, 8]) {
    const whole = flow({ errors: 'discard' })
    const from = (name, options) => whole.from(path(name), options)
    await build(from).to(path('out.jsonl')).run({ chunkBytes })
    t.equal(read('out.jsonl'), linesOf(...expected), `in chunks of ${chunkBytes} bytes`)
  }
}

t.test('a union lines up the spellings of a name row by row', (t) => {
  const files = { 'a.csv': 'id,x\n1,a\n', 'b.jsonl': linesOf('{"id":2,"x":5}', '{"ID":3}', '{"ID":4,"id":5}') }
  const expected = ['{"id":1,"x":"a"}', '{"id":2,"x":5}', '{"id":3}', '{"ID":4,"id":5}']
  return writes(t, files, (from) => from('a.csv').union(from('b.jsonl')), expected)
})

t.test('a declared type holds for every spelling of its name', (t) => {
  const files = { 'a.jsonl': linesOf('{"id":"1"}', '{"ID":"two"}', '{"ID":"3"}') }
  return writes(t, files, (from) => from('a.jsonl', { columns: { id: 'int' } }), ['{"id":1}', '{"id":3}'])
})

t.test('JSON inside text keeps its digits', async (t) => {
  const files = { 'a.csv': linesOf('id,j', '1," {""n"":12345678901234567890.10}"', '2,', '3,{', '4,1 2') }
  const expected = ['{"n":12345678901234567890.10}', '{"n":null}']
  await writes(t, files, (from) => from('a.csv', { columns: { j: 'json' } }).select(['j.n']), expected)
  await writes(t, files, (from) => from('a.csv').derive({ n: 'CAST(j AS json).n' }).select(['n']), expected)
})

t.test('a field that is absent stays so through a sort', (t) => {
  const files = { 'a.jsonl': linesOf('{"u":{"k":2,"x":1}}', '{"u":{"k":1}}') }
  return writes(t, files, (from) => from('a.jsonl').select(['u.*']).sort('k'), ['{"k":1}', '{"k":2,"x":1}'])
})

t.test('JavaScript sees a missing nested field as null', async (t) => {
  const { path } = workspace(t, { 'a.jsonl': linesOf('{"u":{"x":1}}', '{"u":{}}', '{"v":1}') })
  t.strictSame(await flow().from(path('a.jsonl')).select(['u.x']).toArray(), [{ x: 1 }, { x: null }, { x: null }])
})

t.test('a missing input is the only fault, whatever stands below it', async (t) => {
  const { path } = workspace(t)
  const some = flow().from(path('a.csv')).filter('id > 1')
  const below = some.union(some.reject).sort('id').lookup(path('b.csv'), { match: 'id' })
  const { message } = await failureOf(below.toArray())
  t.same(
    message.match(/^stage .*?: \w+ \w+/gm).map((fault) => fault.split(': ')[1]),
    ['no file', 'no file'],
  )
})

t.test('a column that is renamed below a function can be used by its new name', async (t) => {
  const { path } = workspace(t, { 'a.csv': 'a\n1\n2\n' })
  const renamed = flow()
    .from(path('a.csv'))
    .map((row) => row)
    .rename({ b: 'a' })
  t.same(await renamed.filter('b > 1').toArray(), [{ b: '2' }])
})

t.test('columns named by numbers keep their places through a function', async (t) => {
  const { path, read } = workspace(t, { 'a.csv': 'name,2024,gone,2023,sum\na,1,x,2,3\n' })
  await flow()
    .from(path('a.csv'))
    .map(({ gone, ...row }) => ({ ...row, more: gone }))
    .to(path('b.csv'))
    .run()
  t.equal(read('b.csv'), 'name,2024,2023,sum,more\na,1,2,3,x\n')
})

t.test('what CSV cannot hold is an error row', async (t) => {
  const { path } = workspace(t, { 'a.jsonl': '{}\n', 'b.jsonl': '{"s":"a\\ud800"}\n' })
  t.match(await failureOf(flow().from(path('a.jsonl')).to(path('a.csv')).run()), {
    message: /:1: the row has no columns/,
  })
  t.match(await failureOf(flow().from(path('b.jsonl')).to(path('b.csv')).run()), { message: /half a surrogate pair/ })
})

t.test('strings that a function puts among numbers rank as numbers', async (t) => {
  const { path } = workspace(t, { 'a.csv': 'id,price\n1,9.5\n2,10.5\n3,100\n' })
  for (const columns of [{}, { price: 'decimal' }]) {
    const changed = () =>
      flow()
        .from(path('a.csv'), { columns })
        .map((row) => (row.id === '1' ? { ...row, price: '99.5' } : row))
    t.same(
      (await changed().sort('price').toArray()).map(({ price }) => price),
      ['10.5', '99.5', '100'],
    )
    t.same(await changed().aggregate({ most: 'MAX(price)' }).toArray(), [{ most: '100' }])
  }
})

t.test('a typed key still matches by value below a function', async (t) => {
  const { path } = workspace(t, {
    'a.csv': 'day,rate\n2010-05-20,1.5\n',
    'b.csv': 'day,rate,name\n20.5.2010,1.50,found\n',
  })
  const [row] = await flow()
    .from(path('a.csv'), { columns: { day: 'date', rate: 'decimal' } })
    .map((row) => row)
    .lookup(path('b.csv'), { match: ['day', 'rate'] })
    .toArray()
  t.equal(row.name, 'found')
})

t.test('a name that a function has removed is free', async (t) => {
  const { path } = workspace(t, { 'a.csv': 'a,b\n1,2\n' })
  const renamed = (change) => flow().from(path('a.csv')).map(change).rename({ b: 'a' }).toArray()
  t.same(await renamed(({ a }) => ({ a })), [{ b: '1' }])
  t.match(await failureOf(renamed((row) => row)), { message: /has a field b already/ })
})

t.test('a sorted union of JSON and CSV has one order of dates and of columns', (t) => {
  const files = { 'a.jsonl': linesOf('{"n":1}', '{"day":"2020-01-01","n":2}'), 'b.csv': 'day,n\n20/5/2020,3\n' }
  const expected = ['{"day":"2020-01-01","n":2}', '{"n":3,"day":"2020-05-20"}', '{"n":1}']
  return writes(t, files, (from) => from('a.jsonl').filter('n > 0').union(from('b.csv')).sort('day'), expected)
})
