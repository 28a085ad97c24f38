import assert from 'node:assert/strict'
import { Readable } from 'node:stream'
import fc from 'fast-check'
import { defineSource, flow } from 'millrace'
import t from 'tap'
import { property } from '../../data/property.js'
import { workspace } from '../../support/workspace.js'
import { tables } from './arbitraries.js'
import { bytesIn, container, fromAvro, gathering, logical, readWithAvsc, record, toBytes } from './support.js'

const fromCsv = (text, options, flowOptions) =>
  flow(flowOptions).from(bytesIn(Buffer.from(text)), { format: 'csv', ...options })
const typesOf = ({ fields }) => Object.fromEntries(fields.map(({ name, type }) => [name, type]))

t.test('a schema is derived from the columns', async (t) => {
  const csv = 'id,zip,total,day,paid\n1,01234,1.50,2024-02-29,true\n2,,-20.25,,\n'
  const { path } = workspace(t, { 'in.csv': csv })
  const bytes = await toBytes(flow().from(path('in.csv')))
  t.strictSame(typesOf((await readWithAvsc(bytes)).schema), {
    id: ['null', 'long'],
    zip: ['null', 'string'],
    total: ['null', logical('bytes', 'decimal', { precision: 38, scale: 2 })],
    day: ['null', logical('int', 'date')],
    paid: ['null', 'boolean'],
  })
  t.equal(String(await toBytes(fromAvro(bytes), { format: 'csv' })), csv)
  t.strictSame(await toBytes(flow().from(path('in.csv'))), bytes, 'every run writes the same bytes')
})

t.test("a value that a pipe's sample did not foresee is a row error", async (t) => {
  await t.rejects(toBytes(fromCsv(`zip\n${'12345\n'.repeat(10_001)}01234\n`)), /:10003.*"01234" does not fit/s)
})

t.test('column names that Avro does not allow come back as they were', async (t) => {
  const csv = 'Order Date,Order_Date,2nd,café,日付,名前,__proto__\na,b,c,d,e,f,g\n'
  const bytes = await toBytes(fromCsv(csv))
  const names = Object.keys(typesOf((await readWithAvsc(bytes)).schema))
  t.strictSame(names, ['Order_Date_2', 'Order_Date', '_2nd', 'cafe', '_', '__2', '___proto__'])
  t.equal(String(await toBytes(fromAvro(bytes), { format: 'csv' })), csv)
})

t.test('nested data with no schema is kept as JSON text', async (t) => {
  const rows = [{ a: { b: [1, 2n ** 63n], c: 'é"' } }, { a: '5' }, { a: 5 }, { a: null }]
  const bytes = await toBytes(flow().from(rows))
  t.strictSame((await readWithAvsc(bytes)).values[0].a, { string: '{"b":[1,9223372036854775808],"c":"é\\""}' })
  t.strictSame(await fromAvro(bytes).toArray(), rows)
})

t.test('long decimals in nested JSON keep every digit', async (t) => {
  const line = '{"a":[12345678901234567.89,0.10],"b":[1.10000000000000009]}\n'
  const fromJson = () => flow().from(bytesIn(Buffer.from(line)), { format: 'jsonl' })
  t.equal(String(await toBytes(fromAvro(await toBytes(fromJson())), { format: 'jsonl' })), line)

  const items = logical('bytes', 'decimal', { precision: 20, scale: 2 })
  const schema = record({ a: { type: 'array', items }, b: { type: 'array', items: 'double' } })
  const rows = await fromAvro(await toBytes(fromJson(), { schema })).toArray()
  t.strictSame(rows, [{ a: ['12345678901234567.89', '0.10'], b: [1.1] }])
})

t.test('no rows make a valid file', async (t) => {
  t.match(await readWithAvsc(await toBytes(fromCsv('a,b\n'))), {
    values: [],
    schema: { fields: [{ name: 'a' }, { name: 'b' }] },
  })
  t.strictSame(await fromAvro(await toBytes(flow().from([]))).toArray(), [])
})

t.test('Avro to Avro', async (t) => {
  const suit = { type: 'enum', name: 'Suit', symbols: ['A', 'B'] }
  const fields = { first: suit, second: 'Suit', either: ['int', 'long'], user: record({ tier: 'string' }, 'User') }
  const schema = { ...record(fields), namespace: 'shop', doc: 'Kept.' }
  const values = [{ first: 'A', second: 'B', either: { long: 1 }, user: { tier: 'gold' } }]
  const { write } = workspace(t)
  const fromFile = (bytes) => flow().from(write('in.avro', bytes))
  const source = await toBytes(fromFile(container(schema, values)), { codec: 'deflate' })
  t.strictSame(await readWithAvsc(await toBytes(fromFile(source))), { schema, values, codec: 'deflate' })

  const changed = await readWithAvsc(await toBytes(fromFile(source).derive({ first: 'LOWER(first)' })))
  t.match(changed.schema, { name: 'shop.Thing' })
  t.match(typesOf(changed.schema), { first: ['null', 'string'], second: { ...suit, name: 'shop.Suit' } })
  t.strictSame(changed.values, [{ ...values[0], first: { string: 'a' } }])

  const demote = (row) => Object.assign(row.user, { tier: 'tin' }) && row
  const mapped = await toBytes(fromAvro(source).map(demote), { schema })
  t.strictSame((await readWithAvsc(mapped)).values[0].user, { tier: 'tin' }, 'a change in place is written')
})

t.test('a record keeps its branch where another has the same fields', async (t) => {
  const schema = record({ event: ['Opened', 'Closed'].map((name) => record({ id: 'int' }, name)) })
  const values = [{ event: { Closed: { id: 1 } } }, { event: { Opened: { id: 2 } } }]
  const rows = fromAvro(container(schema, values)).map((row) => row)
  t.strictSame((await readWithAvsc(await toBytes(rows, { schema }))).values, values)
})

t.test('a given schema', async (t) => {
  const schema = record({
    order_id: 'int',
    note: 'string',
    tags: ['null', { type: 'array', items: 'string' }],
    country: { field: { type: 'string', default: 'BE' } },
    spare: ['null', 'int'],
  })
  const written = await toBytes(fromCsv('tags,Order ID,note\n"[""a""]",007,\n,8,x\n'), { schema })
  t.strictSame(await fromAvro(written).toArray(), [
    { order_id: 7, note: '', tags: ['a'], country: 'BE', spare: null },
    { order_id: 8, note: 'x', tags: null, country: 'BE', spare: null },
  ])
  await t.rejects(toBytes(fromCsv('order_id,note,extra\n1,a,b\n'), { schema }), /no field for the column extra/)
  await t.rejects(toBytes(fromCsv('order_id\n1\n'), { schema }), /no column fills the schema's field note/)
  await t.rejects(toBytes(fromCsv('a\n1\n'), { schema: '{"type":"nope"}' }), /schema is not valid.*nope/)
  await t.rejects(toBytes(fromCsv('a\n1\n'), { codec: 'xz' }), /codec/)

  const { path } = workspace(t, { 'thing.avsc': JSON.stringify(schema) })
  t.strictSame(await toBytes(fromAvro(written), { schema: path('thing.avsc') }), written, 'as a path')
})

t.test('a value that does not fit is a row error, and the other rows are written', async (t) => {
  const decimal = logical('bytes', 'decimal', { precision: 4, scale: 2 })
  const user = record({ tier: 'string' }, 'User')
  const cases = [
    ['int', 1, 2 ** 31, /column a: "2147483648" does not fit an int/],
    ['long', 1, 1.5, /"1.5" is not a whole number/],
    ['long', 1, null, /does not allow null/],
    ['float', 1, 1e300, /does not fit a float/],
    ['string', 'a', '\ud800', /surrogate/],
    [decimal, '99.99', '100', /does not fit a decimal of 4 digits/],
    [decimal, '-0.10', '0.001', /does not fit a decimal/],
    [logical('long', 'timestamp-millis'), new Date(1), '2024-01-01T00:00:00.0001Z', /in milliseconds/],
    [logical('int', 'time-millis'), '00:00:00.500', '24:00:00', /a time of day/],
    [logical('string', 'uuid'), '0826cc06-d2e3-4599-b4ad-af5fa6905cdb', 'x', /a uuid/],
    [{ type: 'enum', name: 'Suit', symbols: ['A'] }, 'A', 'Z', /"Z" does not fit an enum of A/],
    [{ type: 'fixed', name: 'Two', size: 2 }, Buffer.alloc(2), Buffer.alloc(3), /a fixed of 2 bytes/],
    [['int', 'boolean'], true, 'maybe', /does not fit int or boolean/],
    [['null', user], { tier: 'a' }, { tier: 'a', age: 1 }, /the schema has no field age/],
    [['string', user], { tier: 'a' }, { tear: 'a' }, /column a\.tier/],
    [{ type: 'array', items: user }, [], [{ tier: 'a' }, {}], /column a\.1\.tier: there is no value/],
  ]
  for (const [type, good, bad, message] of cases) {
    const { errors, options } = gathering()
    const bytes = await toBytes(flow(options).from([{ a: good }, { a: bad }, { a: good }]), {
      schema: record({ a: type }),
    })
    t.strictSame(await fromAvro(bytes).toArray(), [{ a: good }, { a: good }])
    t.match(errors, [{ position: 2, message }])
  }
  const stray = flow().from(Readable.from([{ a: 1 }, { a: 2, b: 3 }]))
  await t.rejects(toBytes(stray, { schema: record({ a: 'int' }) }), /the schema has no field b/)
})

t.test('an endless flow is refused', async (t) => {
  const open = async () => ({ endless: true, schema: { columns: [{ name: 'a', type: 'int' }] }, async *read() {} })
  const options = (z) => z.strictObject({ from: z.string() })
  const ticks = defineSource({ name: 'ticks', summary: 'Never ends.', carries: 'rows', options, open })
  const { path, list } = workspace(t)
  await t.rejects(
    flow({ use: [ticks] })
      .from('ticks')
      .to(path('out.avro'))
      .run(),
    /an Avro container cannot be added to/,
  )
  t.strictSame(list(), [])
})

/** Text has no negative zero, JSON no infinity, and CSV cannot tell null from an empty string. */
const holds = {
  avro: () => true,
  csv: (value) => value !== '' && !Object.is(value, -0) && value?.length !== 0,
  jsonl: (value) => typeof value !== 'number' || (Number.isFinite(value) && !Object.is(value, -0)),
}

const isFlat = (type) =>
  Array.isArray(type) ? type.includes('null') && type.every(isFlat) : !/record|map|array/.test(type.type)

property(
  t,
  'every type survives each format',
  [tables, fc.constantFrom(...Object.keys(holds))],
  async (table, format) => {
    const fields = table.schema.fields.filter(({ type }) => format === 'avro' || isFlat(type))
    const rows = table.seen.map((row) => Object.fromEntries(fields.map(({ name }) => [name, row[name]])))
    if (fields.length === 0 || !rows.every((row) => Object.values(row).every(holds[format]))) return
    const schema = { ...table.schema, fields }
    const between = await toBytes(fromAvro(container(table.schema, table.stored), { schema }), { format })
    const back = await toBytes(fromAvro(between, { format }), { schema })
    assert.deepEqual(await fromAvro(back).toArray(), rows)
  },
  300,
)
