import { deflateRawSync } from 'node:zlib'
import { flow } from 'millrace'
import t from 'tap'
import { workspace } from '../../support/workspace.js'
import { block, container, fromAvro, gathering, header, logical, long, record, sized, toBytes } from './support.js'

const read = (schema, values, options) => fromAvro(container(schema, values), options).toArray()
const withDefault = (type, value, more) => ({ field: { type, default: value, ...more } })
const suits = (symbols, more) => ({ type: 'enum', name: 'Suit', symbols, ...more })

t.test('expressions reach typed and nested fields', async (t) => {
  const schema = record({
    day: logical('int', 'date'),
    note: ['null', 'string'],
    user: record({ tier: 'string' }, 'User'),
  })
  const values = ['"quoted"', null, 'a"b', ''].map((note, day) => ({
    day,
    note: note === null ? null : { string: note },
    user: { tier: day < 3 ? 'gold' : 'tin' },
  }))
  const notesWhere = async (condition) =>
    (await fromAvro(container(schema, values)).filter(condition).toArray()).map(({ note }) => note)
  t.strictSame(await notesWhere("user.tier = 'gold' AND day > DATE '1970-01-01'"), [null, 'a"b'])
  t.strictSame(await notesWhere(`note IN ('"quoted"', 'quoted', '')`), ['"quoted"', ''])
  t.strictSame(await notesWhere(`note LIKE 'a"_' OR note IS NULL`), [null, 'a"b'])
})

t.test('odd but valid files', async (t) => {
  t.strictSame(await read('"long"', [long(5)]), [{ value: 5 }], 'a schema that is no record')
  t.strictSame(await read(record({ a: 'int' }), []), [], 'no blocks')
  t.strictSame(await read(record({ a: 'null' }), [{ a: null }]), [{ a: null }], 'records of no bytes')
  t.strictSame(await read(record({ a: logical('int', 'novel') }), [{ a: 1 }]), [{ a: 1 }], 'an unknown logical type')
  const sloppy = record({ a: withDefault(['int', 'null'], null) })
  t.strictSame(await read(sloppy, [Buffer.from([0, 4])]), [{ a: 2 }], 'an invalid default')
  const counted = Buffer.concat([long(-2), long(2), long(7), long(8), long(0)])
  t.strictSame(await read(record({ a: { type: 'array', items: 'int' } }), [counted]), [{ a: [7, 8] }], 'sized items')
  const list = record({ n: 'int', next: ['null', 'Thing'] })
  t.strictSame(await read(list, [{ n: 1, next: { Thing: { n: 2, next: null } } }]), [
    { n: 1, next: { n: 2, next: null } },
  ])
  const nanos = record({ a: logical('long', 'timestamp-nanos') })
  t.strictSame(await read(nanos, [{ a: -1 }]), [{ a: '1969-12-31T23:59:59.999999999Z' }])
})

t.test('a value that cannot be used is a row error', async (t) => {
  const cases = [
    ['string', sized([0xc3, 0x28]), /column a: a string is not UTF-8/],
    [logical('int', 'date'), long(3e6), /3000000 is not a day/],
    [logical('long', 'timestamp-millis'), long(2n ** 63n - 1n), /9223372036854775807 is not a time/],
    [logical('int', 'time-millis'), long(-1), /not a time of day/],
    [{ type: 'map', values: 'null' }, Buffer.concat([long(1), sized('__proto__'), long(0)]), /__proto__/],
  ]
  for (const [type, datum, message] of cases) {
    const { errors, options } = gathering()
    const rows = await fromAvro(container(record({ a: type }), [long(0), datum, long(0)]), {}, options).toArray()
    t.equal(rows.length, 2)
    t.match(errors, [{ position: 2, message, record: datum.toString('base64') }])
  }
})

t.test('a reader schema', async (t) => {
  const writer = record({ old: 'int', gone: 'string', suit: suits(['A', 'Z']) })
  const schema = record(
    {
      renamed: { field: { type: 'double', aliases: ['old'] } },
      suit: suits(['B', 'A'], { default: 'B' }),
      added: withDefault(logical('int', 'date'), 1),
      big: withDefault('long', 2n ** 62n + 1n),
    },
    'Renamed',
  )
  const values = [{ old: 1, gone: 'x', suit: 'Z' }]
  t.strictSame(await read(writer, values, { schema }), [
    { renamed: 1, suit: 'B', added: '1970-01-02', big: 2n ** 62n + 1n },
  ])

  const text = JSON.stringify(record({ gone: 'string' }))
  t.strictSame(await read(writer, values, { schema: text }), [{ gone: 'x' }], 'as JSON text')
  const job = 'flow:\n  - { from: in.avro, schema: thing.avsc }\n  - to: "-"\n'
  const { millrace } = workspace(t, { 'a/job.yaml': job, 'a/thing.avsc': text, 'a/in.avro': container(writer, values) })
  t.equal((await millrace(['run', 'a/job.yaml'])).stdout, 'gone\nx\n', "as a path from the job's folder")

  await t.rejects(read(writer, values, { schema: record({ other: 'int' }) }), /cannot be read with the given.*other/)
  await t.rejects(read(writer, values, { schema: record({ old: 'integer' }) }), /schema is not valid.*integer/)
  await t.rejects(read(writer, values, { schema: 'nowhere.avsc' }), /cannot be read.*nowhere\.avsc/)
})

t.test('resolution keeps what a value means', async (t) => {
  const as = async (from, to, datum) =>
    (await read(record({ a: from }), [datum], { schema: record({ a: to }, 'B') }))[0].a
  const decimal = (scale) => logical('bytes', 'decimal', { precision: 9, scale })
  const [millis, micros] = ['millis', 'micros'].map((unit) => logical('long', `timestamp-${unit}`))
  t.strictSame(await as(millis, ['null', micros], long(1500)), new Date(1500))
  t.equal(await as(millis, 'long', long(1500)), 1500)
  t.equal(await as(decimal(1), decimal(3), sized([15])), '1.500')
  t.equal(await as('long', 'double', long(-(2n ** 53n))), -(2 ** 53))
  t.equal(await as('long', ['double', 'long'], long(2n ** 53n + 1n)), 2n ** 53n + 1n)
  t.equal(await as('string', ['bytes', 'string'], sized('x')), 'x')
  await t.rejects(as(micros, millis, long(1500)), /does not fit a timestamp in milliseconds/)
  await t.rejects(as(decimal(1), decimal(0), sized([15])), /"1.5" does not fit a decimal/)
  await t.rejects(as('bytes', 'string', sized([0xff])), /not UTF-8/)
  await t.rejects(as(logical('long', 'time-micros'), micros, long(1)), /cannot be read with the given schema/)
})

t.test('rows and their places do not depend on chunks or threads', async (t) => {
  // Some values hold the marker itself, which misleads the cutting.
  const rows = Array.from({ length: 4000 }, (_, id) => ({ id, text: id % 7 ? `row "${id}"` : '0123456789abcdef' }))
  const { path } = workspace(t, { 'in.avro': container(record({ id: 'int', text: 'string' }), rows, 9) })
  for (const run of [
    { chunkBytes: 64, threads: 1 },
    { chunkBytes: 300, threads: 2 },
    { chunkBytes: 4096, threads: 3 },
    {},
  ]) {
    const copy = await toBytes(flow().from(path('in.avro')).filter('id % 2 = 0'), { codec: 'snappy' }, run)
    t.strictSame(
      await fromAvro(copy).toArray(),
      rows.filter(({ id }) => id % 2 === 0),
    )
    await t.rejects(flow().from(path('in.avro')).filter('1 / (id - 3210) < 9').to('discard').run(run), /in\.avro:3211/)
  }
})

t.test('a file that compresses very well is read a few blocks at a time', async (t) => {
  const packed = block(1000, deflateRawSync(Buffer.concat(Array(1000).fill(sized('x'.repeat(1000))))))
  const file = Buffer.concat([header(record({ text: 'string' }), 'deflate'), ...Array(300).fill(packed)])
  const { millrace } = workspace(t, { 'in.avro': file, 'cut.avro': file.subarray(0, 9 * packed.length) })
  t.match(await millrace(['filter', '_line > 299999', 'in.avro', '--output-format', 'csv']), {
    stdout: /^text\nx{1000}\n$/,
  })
  t.match(await millrace(['convert', 'cut.avro', 'discard']), {
    stderr: /cut\.avro:8001: the file ends inside a block/,
  })
})
