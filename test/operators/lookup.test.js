import { Readable } from 'node:stream'
import { flow } from 'millrace'
import t from 'tap'
import { csvOf, failureOf, numbered, stageOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const shop = { 'in.csv': 'n,id\n1,10\n2,99\n3,\n', 'ref.csv': 'id,name\n10,Acme\n,Nobody\n,No one\n' }

/** Looks in.csv up in ref.csv. `text` runs a port into a file, and gives what it holds. */
function setUp(t, files, options, { from, errors } = {}) {
  const { path, read } = workspace(t, files)
  const [input, reference] = ['in', 'ref'].map((stem) => path(Object.keys(files).find((name) => name.startsWith(stem))))
  const rows = flow(undefined, { errors })
    .from(input, from)
    .lookup(reference, { id: 'who', ...options })
  async function text(port = rows, name = 'out.csv') {
    await port.to(path(name)).run()
    return read(name)
  }
  return { rows, text, path, read }
}

const refusal = async (t, ...given) => (await failureOf(setUp(t, ...given).text())).message

t.test('a miss passes with nulls, is rejected or fails, and a blank key matches nothing', async (t) => {
  t.strictSame(await setUp(t, shop, { match: 'ID' }).rows.toArray(), [
    { n: '1', id: '10', name: 'Acme' },
    { n: '2', id: '99', name: null },
    { n: '3', id: '', name: null },
  ])

  const { rows, path, read } = setUp(t, shop, { match: 'id', onMiss: 'reject' })
  rows.reject.to(path('rest.csv'))
  const stage = stageOf(await rows.to(path('out.csv')).run(), 'who')
  t.same([read('out.csv'), read('rest.csv')], ['n,id,name\n1,10,Acme\n', 'n,id\n2,99\n3,\n'])
  t.has(stage, {
    rowsIn: 3,
    rowsOut: { out: 1, reject: 2, error: 0 },
    counts: { lookup_requests: { hit: 1, miss: 2 } },
  })

  t.match(await refusal(t, shop, { match: 'id', onMiss: 'fail' }), /in\.csv:3.*no row for id "99"/)
})

t.test('slips are refused, with a way out', async (t) => {
  t.match(await refusal(t, shop, { match: 'id', return: ['nmae'] }), /the reference: unknown column nmae/)
  t.match(await refusal(t, shop, { match: { di: 'id' } }), /unknown column di/)
  t.match(await refusal(t, shop, { match: 'id', retrun: ['name'] }), /unknown option retrun\n.*Did you mean return/)
  t.match(await refusal(t, shop, { match: 'id', return: { N: 'name' } }), /column N already/)
  t.match(await refusal(t, shop, { match: 'id', adding: ['name'] }), /unknown option adding\n.*millrace list lookup/)
  t.match(await refusal(t, shop, {}), /nothing to match on/)
  t.match(
    await refusal(t, shop, { match: 'id', columns: { id: 'int' } }, { from: { columns: { id: 'date' } } }),
    /cannot match id \(date\) with id \(int\)/,
  )
  const records = { 'in.csv': shop['in.csv'], 'ref.jsonl': '{"id":10,"name":"Acme"}\n' }
  t.match(await refusal(t, records, { match: 'id', return: ['names'] }), /no row .* column names\n.*Did you mean name/)

  const { rows, text, read } = setUp(t, shop, { match: 'id' })
  t.match((await failureOf(text(rows, 'ref.csv'))).message, /ref\.csv is also read by "who.reference"/)
  t.equal(read('ref.csv'), shop['ref.csv'])
})

t.test('a bad row or a repeated key in the reference stops the run, even with errors set', async (t) => {
  const refusalFor = (reference, options, from) =>
    refusal(t, { ...shop, 'ref.csv': reference }, { match: 'id', ...options }, { from, errors: 'discard' })
  t.match(await refusalFor('id,name\n1,a\n2,b,c\n'), /ref\.csv:3: /)
  t.match(await refusalFor('id,v\n1,2\n2,x\n', { columns: { v: 'int' } }), /ref\.csv:3: column v: "x"/)
  t.match(await refusalFor('id,v\n1,2\nx,3\n', {}, { columns: { id: 'int' } }), /ref\.csv:3: column id: "x"/)
  t.match(await refusalFor('id,v\n7,a\n8,b\n7,c\n'), /ref\.csv:4: id "7" is the key of another row too, at .*:2/)
})

t.test('keys are exact text, unless a side is typed', async (t) => {
  const files = { 'in.csv': 'id\n2\n02\n2.0\n2.5\nabc\n', 'ref.csv': 'id,v\n2,b\n' }
  t.equal(await setUp(t, files, { match: 'id' }).text(), 'id,v\n2,b\n02,\n2.0,\n2.5,\nabc,\n')
  const errors = []
  const typed = setUp(t, files, { match: 'id', columns: { id: 'int' } }, { errors: (rows) => errors.push(...rows) })
  t.equal(await typed.text(), 'id,v\n2,b\n02,b\n2.0,b\n2.5,\n')
  t.match(errors, [{ stage: 'who', position: 6, message: /"abc" is not a number/ }])

  const days = { 'in.csv': 'day\n2024-02-01\n', 'ref.csv': 'day;v\n01/02/2024;a\n13/02/2024;b\n' }
  t.equal(
    await setUp(t, days, { match: 'day' }, { from: { columns: { day: 'date' } } }).text(),
    'day,v\n2024-02-01,a\n',
  )
})

t.test('returned text is read by the reference’s own notation, and only where it is used', async (t) => {
  const files = {
    'in.csv': 'id\n1\n2\n9\n',
    'ref.csv':
      'id;rate;zip;day;note\n1;1,50;12345;01/02/2024;a,b\n2;10,25;54321;03/04/2024;"say ""hi"""\n3;2,5;01234;;\n',
  }
  const all = () => setUp(t, files, { match: 'id' })
  const csv = 'id,rate,zip,day,note\n1,"1,50",12345,01/02/2024,"a,b"\n2,"10,25",54321,03/04/2024,"say ""hi"""\n9,,,,\n'
  t.equal(await all().text(), csv)
  t.same(await all().rows.filter('rate > 2').derive({ twice: 'rate * 2' }).select(['twice']).toArray(), [
    { twice: '20.50' },
  ])
  t.match((await failureOf(all().rows.filter("day > DATE '2024-01-01'").toArray())).message, /reads two ways/)

  const { rows, text } = all()
  t.equal(
    await text(rows.select(['id', 'rate', 'zip']), 'out.jsonl'),
    '{"id":1,"rate":1.50,"zip":"12345"}\n{"id":2,"rate":10.25,"zip":"54321"}\n{"id":9,"rate":null,"zip":null}\n',
  )
})

t.test('only the returned columns can be written, for many more rows than the reference has', async (t) => {
  const files = { 'in.csv': csvOf('id', new Array(30_000).fill(1)), 'ref.csv': 'id,a,b\n1,first,second\n' }
  const { rows, text } = setUp(t, files, { match: 'id' })
  t.ok((await text(rows.select(['a', 'b']))) === csvOf('a,b', new Array(30_000).fill('first,second')))
})

t.test('values come back as they were given', async (t) => {
  const values = [
    new Date(5),
    Buffer.from('x'),
    2n ** 70n,
    1e300,
    Number.NaN,
    { a: [1, null] },
    { at: new Date(0) },
    '',
    0.1,
    null,
  ]
  const found = await flow()
    .from(numbered(values.length))
    .lookup(
      values.map((value, index) => ({ n: index + 1, value })),
      { match: 'n' },
    )
    .toArray()
  t.strictSame(
    found.map(({ value }) => value),
    values,
  )

  const declared = {
    i: 'int',
    d: 'decimal',
    f: 'float',
    b: 'bool',
    day: 'date',
    at: 'timestamp',
    s: 'text',
    x: 'bytes',
  }
  const files = {
    'in.csv': 'id\n1\n2\n',
    'ref.csv': 'id,i,d,f,b,day,at,s,x\n1,9007199254740993,1.50,1e-7,yes,2024-02-29,2024-01-01 10:00:00.5,,eA==\n',
  }
  t.strictSame(await setUp(t, files, { match: 'id', columns: declared }).rows.toArray(), [
    {
      id: '1',
      i: 9007199254740993n,
      d: '1.50',
      f: 1e-7,
      b: true,
      day: '2024-02-29',
      at: new Date('2024-01-01T10:00:00.5Z'),
      s: '',
      x: Buffer.from('x'),
    },
    { id: '2', ...Object.fromEntries(Object.keys(declared).map((name) => [name, null])) },
  ])
})

t.test('JSON on both sides keeps its values, and a clash fails its row', async (t) => {
  const files = {
    'in.jsonl': '{"id":1}\n{"id":"2"}\n{"id":1,"big":0}\n{}\n',
    'ref.json': '[{"id":1.0,"big":12345678901234567890,"tags":[\n"a"]},{"id":2,"late":"\\u00e9"}]',
  }
  const errors = []
  const { rows, text } = setUp(t, files, { match: 'id' }, { errors: (failed) => errors.push(...failed) })
  t.same((await text(rows, 'out.jsonl')).split('\n'), [
    '{"id":1,"big":12345678901234567890,"tags":["a"],"late":null}',
    '{"id":"2","big":null,"tags":null,"late":"\\u00e9"}',
    '{"big":null,"tags":null,"late":null}',
    '',
  ])
  t.match(errors, [{ code: 'name_clash', position: 3 }])
})

t.test('a reference that can be read only once is still sampled', async (t) => {
  const piped = Readable.from([Buffer.from('n;rate\n1;1,5\n2;0,5\n')])
  const rows = flow().from(numbered(2)).lookup(piped, { format: 'csv', match: 'n' }).filter('rate > 1')
  t.same(await rows.toArray(), [{ n: 1, rate: '1,5' }])
})

t.test('ranges go by the samples, and must not overlap unless told', async (t) => {
  const files = { 'in.csv': 'kg\n9\n10\n500\n-1\n', 'ref.csv': 'from,to,band\n0,10,light\n10,,heavy\n' }
  const bands = { between: { kg: ['from', 'to'] }, return: 'band' }
  t.equal(
    await setUp(t, files, { ...bands, upperBound: 'excluded' }).text(),
    'kg,band\n9,light\n10,heavy\n500,heavy\n-1,\n',
  )
  t.match(await refusal(t, files, bands), /ref\.csv:3: from "10", to "" overlaps/)

  const rates = [
    { from: '2024-01-01', to: '2024-01-31', rate: 1 },
    { from: '2024-02-01', to: null, rate: 2 },
  ]
  const rows = flow().from([{ at: new Date('2024-01-31') }, { at: '2024-03-01' }, { at: null }])
  t.same(
    (await rows.lookup(rates, { between: { at: ['from', 'to'] } }).toArray()).map(({ rate }) => rate),
    [1, 2, null],
  )
})

t.test('a large reference gives the same on any number of threads', async (t) => {
  const wide = (n) => `${n}`.padEnd(600, '.')
  const keys = Array.from({ length: 60_000 }, (_, n) => (n * 7919) % 33_000)
  const { path, read } = workspace(t, {
    'in.csv': csvOf('n', keys),
    'ref.csv': csvOf(
      'n,wide',
      numbered(30_000).map(({ n }) => `${n},${wide(n)}`),
    ),
  })
  const rows = flow().from(path('in.csv')).lookup(path('ref.csv'), { match: 'n' })
  const lookups = rows.derive({ wide: 'LEFT(wide, 8)' }).to(path('out.csv'))
  const expected = csvOf(
    'n,wide',
    keys.map((n) => `${n},${n > 0 && n <= 30_000 ? wide(n).slice(0, 8) : ''}`),
  )
  for (const threads of [1, 2]) {
    await lookups.run({ threads, chunkBytes: 4096 })
    t.ok(read('out.csv') === expected)
  }
})

t.test('replace swaps a reference, whose password is in no id', async (t) => {
  const production = flow()
    .from([{ id: 1 }])
    .lookup('kafka://user:secret@127.0.0.1:1/customers', { match: 'id', format: 'json' })
  const rows = await production.toArray({ replace: { 'lookup-customers': [{ id: 1, tier: 'gold' }] } })
  t.strictSame(rows, [{ id: 1, tier: 'gold' }])
})
