import { Readable } from 'node:stream'
import { flow } from 'millrace'
import t from 'tap'
import { jsonl } from '../../../dist/connectors/formats/json/format.js'
import { withColumn } from '../../../dist/lib/data/spellings.js'
import { repeated } from '../../../dist/lib/data/vector.js'
import { workspace } from '../../support/workspace.js'
import { convert, settings } from './support.js'

const space = workspace(t)
const records = [
  '{ "id": 1, "x": 1.50, "s": "\\u00e9" }',
  '{"s":null,"id":9007199254740993,"u":{"a": [1e3]}}',
  '{"id":3}',
]
const input = ['in.jsonl', `${records.join('\n')}\n`]

async function writes(t, shape, expected, from = input, output = 'out.jsonl') {
  for (const run of settings)
    t.equal((await convert(space, from, output, { shape, run })).text, `${expected.join('\n')}\n`)
}

t.test('untouched records pass as they came', async (t) => {
  await writes(t, (rows) => rows.filter('id <> 3'), records.slice(0, 2))
  await writes(t, (rows) => rows.route(['id > 0', 'id = 1']), [records[0], ...records])
  space.write('parts/1.jsonl', records[0])
  space.write('parts/2.jsonl', records.slice(1).join('\n'))
  await flow().from(space.path('parts/*.jsonl')).filter('id > 0').to(space.path('all.jsonl')).run()
  t.equal(space.read('all.jsonl'), input[1])
})

t.test('a changed record keeps the order and the bytes of its other fields', async (t) => {
  await writes(t, (rows) => rows.derive({ z: 'u.a', s: "'new'" }), [
    '{"id":1,"x":1.50,"s":"new","z":null}',
    '{"s":"new","id":9007199254740993,"u":{"a": [1e3]},"z":[1e3]}',
    '{"id":3,"s":"new","z":null}',
  ])
  await writes(t, (rows) => rows.map(({ id, ...rest }) => ({ n: id, ...rest })), [
    '{"n":1,"x":1.50,"s":"\\u00e9"}',
    '{"n":9007199254740993,"s":null,"u":{"a": [1e3]}}',
    '{"n":3}',
  ])
})

t.test('drop and rename leave fields in their places, and select sets an order', async (t) => {
  const renamed = ['{"n":1,"s":"\\u00e9"}', '{"s":null,"n":9007199254740993,"u":{"a": [1e3]}}', '{"n":3}']
  await writes(t, (rows) => rows.drop('x').rename({ n: 'id' }), renamed)
  await writes(t, (rows) => rows.drop('u'), [records[0], '{"s":null,"id":9007199254740993}', records[2]])
  await writes(t, (rows) => rows.select(['x', 'id']), ['{"x":1.50,"id":1}', '{"id":9007199254740993}', '{"id":3}'])
})

t.test('a CSV gets every field of the file', async (t) => {
  const expected = ['id,x,s,u', '1,1.50,é,', '9007199254740993,,,"{""a"": [1e3]}"', '3,,,']
  await writes(t, undefined, expected, input, 'out.csv')
  await writes(t, undefined, ['u', '"[1,""a b""]"'], ['in.json', '[{"u": [\n  1,\n  "a b"\n]}]'], 'out.csv')
})

t.test('an array has its commas between any pieces, and its brackets without rows', async (t) => {
  await writes(t, undefined, ['[', records.join(',\n'), ']'], input, 'out.json')
  await writes(t, (rows) => rows.filter('id = 3'), ['[', records[2], ']'], input, 'out.json')
  await writes(t, (rows) => rows.filter('id = 0'), ['[', ']'], input, 'out.json')
})

t.test('an endless flow cannot write an array', async (t) => {
  const endless = flow().from('generate:orders', { rate: 10 })
  await t.rejects(endless.to(space.path('endless.json')).run(), /json needs an end.*jsonl/s)
  t.notOk(space.list().some((name) => name.includes('endless')))
})

t.test('untyped columns are typed, also through a function and in a union', async (t) => {
  const csv = ['in.csv', 'n;price;day;ok;zip;note\n1;1,50;31.1.2024;TRUE;01234;\n;2;1.2.2024;false;5;"a ""b"""\n']
  const expected = [
    '{"n":1,"price":1.50,"day":"2024-01-31","ok":true,"zip":"01234","note":null}',
    '{"n":null,"price":2,"day":"2024-02-01","ok":false,"zip":"5","note":"a \\"b\\""}',
  ]
  await writes(t, undefined, expected, csv)
  const shape = (rows) => rows.map((row) => ({ n: row.n || 'none', price: row.price }))
  await writes(t, shape, ['{"n":1,"price":1.50}', '{"n":"none","price":2}'], csv)

  const both = flow()
  const [a, b] = ['v,w\n1,1\n', 'v;w\n2,5;x\n'].map((content, index) => both.from(space.write(`${index}.csv`, content)))
  await a.union(b).to(space.path('both.jsonl')).run()
  t.equal(space.read('both.jsonl'), '{"v":1,"w":"1"}\n{"v":2.5,"w":"x"}\n')
})

t.test('a value that contradicts the sample of a pipe is an error row', async (t) => {
  const errors = []
  const pipe = Readable.from([Buffer.from(`zip\n${'1\n'.repeat(10_000)}01\n2\n`)])
  const rows = flow({ errors: async (failed) => void errors.push(...failed) }).from(pipe, { format: 'csv' })
  await rows.to(space.path('zips.jsonl')).run()
  t.ok(space.read('zips.jsonl') === `${'{"zip":1}\n'.repeat(10_000)}{"zip":2}\n`)
  t.match(errors, [{ position: 10_002, message: /column zip: "01" does not fit the int.*types: text/ }])
})

t.test('JavaScript values lose nothing, or fail their row', async (t) => {
  const circle = {}
  circle.next = circle
  const errors = []
  const rows = [{ a: [Number.NaN, 2n ** 64n], b: new Date(0), c: Buffer.from('hi') }, circle, { a: null, b: undefined }]
  await flow({ errors: async (failed) => void errors.push(...failed) })
    .from(rows)
    .to(space.path('js.jsonl'))
    .run()
  t.equal(
    space.read('js.jsonl'),
    '{"a":["NaN",18446744073709551616],"b":"1970-01-01T00:00:00.000Z","c":"aGk="}\n{"a":null}\n',
  )
  t.match(errors, [{ position: 2, code: 'unwritable' }])
})

t.test('a Date that holds no time does not pass as null', async (t) => {
  const rows = flow().from([{ at: new Date('never'), inner: [new Date('never')] }])
  rows.to(space.path('never.csv'))
  await rows.to(space.path('never.jsonl')).run()
  t.equal(space.read('never.csv'), 'at,inner\nInvalid Date,"[""Invalid Date""]"\n')
  t.equal(space.read('never.jsonl'), '{"at":"Invalid Date","inner":["Invalid Date"]}\n')
})

t.test('framed records go in and out by row number', async (t) => {
  const bytes = Buffer.from('\xff{"a":\n1}\0{"a\xfe{"a":3}', 'latin1')
  const { batch, bad } = jsonl.reading.decodeRecords(bytes, Int32Array.of(1, 9, 10, 13, 14, 21))
  t.strictSame([[...batch.rows], bad.map(({ line, record }) => [line, record])], [[0, 2], [[1, '{"a']]])

  const encoder = jsonl.writing.bind({}, { schema: { columns: [], recordOrder: true } })
  const encoded = (batch) => {
    const { bytes, bounds } = encoder.encodeRecords(batch, t.fail)
    return Array.from(batch.rows, (row) => Buffer.from(bytes.subarray(bounds[2 * row], bounds[2 * row + 1])).toString())
  }
  t.strictSame(encoded(batch), ['{"a":\n1}', '{"a":3}'])
  t.strictSame(encoded(withColumn(batch, 'b', repeated('int', 7, 3))), ['{"a":1,"b":7}', '{"a":3,"b":7}'])
})

t.test('an empty text stays empty where the cell that is kept after it starts with a quote', async (t) => {
  const rows = flow().from(space.write('keys.csv', 'a,b\n,1\n"x,y",2\nlonger,3\n'), { columns: { a: 'text' } })
  await rows.aggregate({ n: 'COUNT(*)' }, { by: 'a' }).to(space.path('keys.jsonl')).run()
  t.equal(space.read('keys.jsonl'), '{"a":"","n":1}\n{"a":"x,y","n":1}\n{"a":"longer","n":1}\n')
})
