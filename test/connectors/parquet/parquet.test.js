import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { Readable } from 'node:stream'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { parquetWriteBuffer } from 'hyparquet-writer'
import { flow } from 'millrace'
import t from 'tap'
import { property } from '../../data/property.js'
import { workspace } from '../../support/workspace.js'
import { literal, sql, textsIn, typesIn, writeWithDuckDb } from './duckdb.js'

const space = workspace(t)
const output = space.path('out.parquet')
let count = 0
const theirs = (query, options) => writeWithDuckDb(space.path(`${count++}.parquet`), query, options)
const saved = (bytes) => space.write(`${count++}.parquet`, Buffer.from(bytes))

async function withErrors(build) {
  const errors = []
  const result = await build(flow('f', { errors: (some) => errors.push(...some) }))
  return { result, errors: errors.map(({ position, message }) => `${position}: ${message}`) }
}

t.test('untyped columns get a type only where no value loses by it', async (t) => {
  const lines = [
    'id,zip,price,big,day,at,ok,note,none',
    '1,01234,1.5,1,2024-03-15,2024-03-15 10:00:00.000001,true,"a ""b""",',
  ]
  const input = space.write(
    'in.csv',
    [...lines, '9007199254740993,2,-0.25,-12345678901234567890.5,,,false,,'].join('\n'),
  )
  await flow().from(input).to(output).run()
  t.strictSame(Object.values(await typesIn(output)), [
    'BIGINT',
    'VARCHAR',
    'DECIMAL(18,2)',
    'DECIMAL(38,1)',
    'DATE',
    'TIMESTAMP WITH TIME ZONE',
    'BOOLEAN',
    'VARCHAR',
    'VARCHAR',
  ])
  t.strictSame(await textsIn(output), [
    ['1', '01234', '1.50', '1.0', '2024-03-15', '2024-03-15 10:00:00.000001+00', 'true', 'a "b"', null],
    ['9007199254740993', '2', '-0.25', '-12345678901234567890.5', null, null, 'false', null, null],
  ])
  await flow().from(input, { types: 'text' }).select(['id']).to(output).run()
  t.strictSame(await typesIn(output), { id: 'VARCHAR' })
})

t.test("a value that contradicts a pipe's sample fails its row alone", async (t) => {
  const pipe = Readable.from([`a,n\n${'x,1\n'.repeat(10_000)}y,01\nz,2\n`])
  const { errors } = await withErrors((f) => f.from(pipe, { format: 'csv' }).to(output).run())
  t.match(errors, [/^10002: column n: "01" does not fit the int/])
  t.strictSame((await textsIn(output)).slice(9_999), [
    ['x', '1'],
    ['z', '2'],
  ])
})

t.test('JSON, objects and computed columns', async (t) => {
  const input = space.write('in.jsonl', '{"a":{"n":0.12345678901234567891},"b":1,"c":"é\\n"}\n{"b":"x"}\n')
  await flow().from(input).to(output).run()
  t.strictSame(await typesIn(output), { a: 'JSON', b: 'JSON', c: 'VARCHAR' })
  t.strictSame(await textsIn(output), [
    ['{"n":0.12345678901234567891}', '1', 'é\n'],
    [null, '"x"', null],
  ])
  const rows = [{ at: new Date(5), bytes: Buffer.of(0, 255), list: [1, null], x: 0.1 }]
  await flow().from(rows).to(output).run()
  t.strictSame(await flow().from(output).toArray(), rows)
  await flow()
    .from(await theirs('SELECT 1.25::DECIMAL(4,2) d, 1::TINYINT n'))
    .derive({ d: 'd * d', n: 'n + 1000' })
    .to(output)
    .run()
  t.strictSame((await textsIn(output))[0].map(Number), [1.5625, 1001])
})

t.test('nanoseconds are never lost', async (t) => {
  const at = (i) => `make_timestamp_ns(${i})`
  const fine = await theirs(`SELECT ${at(-1)} a, [${at(1)}] b`)
  t.strictSame(await flow().from(fine).toArray(), [
    { a: '1969-12-31T23:59:59.999999999', b: ['1970-01-01T00:00:00.000000001'] },
  ])
  await flow().from(fine).to(output).run()
  t.strictSame(await textsIn(output), await textsIn(fine))

  const late = await theirs(`SELECT ${at('1000 * i + (i = 19999)::INT')} a FROM range(20000) t(i)`)
  const { errors } = await withErrors((f) => f.from(late).to('discard').run())
  t.match(errors, [/^20000: column a: 1970-01-01T00:00:00.019999001 is finer .* declare the column as text/])
  t.strictSame(
    (
      await flow()
        .from(late, { columns: { a: 'text' } })
        .toArray()
    ).at(-1),
    { a: '1970-01-01T00:00:00.019999001' },
  )
})

/** A file whose one column holds these values under another type. */
function relabelled(data, element, change = (bytes) => bytes) {
  const schema = [
    { name: 'root', num_children: 1 },
    { name: 'v', repetition_type: 'REQUIRED', ...element },
  ]
  const bytes = parquetWriteBuffer({
    columnData: [{ name: 'v', data }],
    schema,
    codec: 'UNCOMPRESSED',
    statistics: false,
  })
  return saved(Buffer.from(change(Buffer.from(bytes).toString('latin1')), 'latin1'))
}

t.test('INT96, intervals and times', async (t) => {
  const stamp = Buffer.alloc(12)
  stamp.writeBigInt64LE(86_399_999_999_000n)
  stamp.writeInt32LE(5_373_484, 8)
  // In the footer, the type of the column and of its chunk go from FIXED_LEN_BYTE_ARRAY to INT96.
  const input = relabelled([stamp], { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12 }, (text) =>
    text.replaceAll('\x15\x0e', '\x15\x06'),
  )
  await flow().from(input).to(output).run()
  t.strictSame(await textsIn(input), [['9999-12-31 23:59:59.999999']])
  t.strictSame(await textsIn(output), [['9999-12-31 23:59:59.999999+00']])

  const others = await theirs(
    "SELECT INTERVAL '14 months 2 days 3 seconds' i, '23:59:59.000000007'::TIME_NS t, MAP {[1]: 2} m",
  )
  const expected = [
    { i: { months: 14, days: 2, milliseconds: 3000 }, t: '23:59:59.000000007', m: [{ key: [1], value: 2 }] },
  ]
  t.strictSame(await flow().from(others).toArray(), expected)
  await flow().from(others).to(output).run()
  t.strictSame(await textsIn(output), await textsIn(others))
})

t.test('a width of integer is written as a converted type, which Arrow can read', async (t) => {
  const logical_type = { type: 'INTEGER', bitWidth: 8, isSigned: false }
  await flow()
    .from(relabelled([255], { type: 'INT32', logical_type }))
    .to(output)
    .run()
  const annotations = `SELECT converted_type, logical_type FROM parquet_schema(${literal(output)}) WHERE name = 'v'`
  t.strictSame(await sql(annotations), [['UINT_8', null]])
})

t.test('a value with no form here fails its row', async (t) => {
  const dates = await theirs("FROM (VALUES (1, DATE '2024-03-15'), (2, DATE 'infinity'), (3, NULL)) t(n, d)")
  t.strictSame(await withErrors((f) => f.from(dates).toArray()), {
    result: [
      { n: 1, d: '2024-03-15' },
      { n: 3, d: null },
    ],
    errors: ['2: column d: the year is not between 1 and 9999'],
  })
  const texts = relabelled(['é', 'a?'], { type: 'BYTE_ARRAY', converted_type: 'UTF8' }, (text) =>
    text.replace('a?', 'a\xc3'),
  )
  t.strictSame(await withErrors((f) => f.from(texts).toArray()), {
    result: [{ v: 'é' }],
    errors: ['2: column v: the text is not UTF-8'],
  })
})

t.test('many pages of the second version, and lists that cross them', async (t) => {
  const rows = Array.from({ length: 300 }, (_, n) => ({
    n,
    text: n % 7 ? `t"${n}` : null,
    list: n % 5 ? Array(n % 4).fill(n) : null,
  }))
  const schema = [
    { name: 'root', num_children: 3 },
    { name: 'n', type: 'INT32', repetition_type: 'REQUIRED' },
    { name: 'text', type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'OPTIONAL' },
    { name: 'list', converted_type: 'LIST', repetition_type: 'OPTIONAL', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { name: 'element', type: 'INT32', repetition_type: 'REQUIRED' },
  ]
  const encodings = { n: 'BYTE_STREAM_SPLIT', text: 'DELTA_BYTE_ARRAY' }
  const columnData = Object.keys(rows[0]).map((name) => ({
    name,
    data: rows.map((row) => row[name]),
    encoding: encodings[name],
  }))
  t.strictSame(
    await flow()
      .from(saved(parquetWriteBuffer({ columnData, schema, pageSize: 50, rowGroupSize: 128 })))
      .toArray(),
    rows,
  )
})

t.test('threads, chunk sizes and large row groups change nothing', async (t) => {
  const query = `SELECT i, 'a,"' || i % 9 k, CASE WHEN i % 3 > 0 THEN i / 8 END x FROM range(270000) t(i)`
  const files = []
  for (const [groupRows, settings] of [
    [20_480, { threads: 1 }],
    [20_480, { threads: 3, chunkBytes: 4096 }],
    [300_000, {}],
  ]) {
    const input = await theirs(query, `ROW_GROUP_SIZE ${groupRows}`)
    await flow().from(input).filter('_line = i + 1').to(output).run(settings)
    files.push(readFileSync(output))
  }
  t.ok(files.every((file) => file.equals(files[0])))
  t.strictSame(await sql(`SELECT count(*)::INT FROM (${query} INTERSECT FROM ${literal(output)})`), [[270_000]])
  const bounds = `SELECT stats_min_value, stats_max_value FROM parquet_metadata(${literal(output)}) WHERE row_group_id = 1`
  t.strictSame((await sql(bounds)).slice(0, 2), [
    ['100000', '199999'],
    ['a,"0', 'a,"8'],
  ])
})

async function textWorks(t, repeats) {
  const texts = Array(repeats).fill(['b,c', 'say "x"', '"', '', 'line\nend', 'a\tb\r', ' é\\', null]).flat()
  const input = await theirs(`SELECT unnest([${texts.map((text) => (text === null ? 'NULL' : literal(text)))}]) k, 1 n`)
  const encodings = await sql(`SELECT encodings FROM parquet_metadata(${literal(input)}) WHERE column_id = 0`)
  t.equal(/DICTIONARY/.test(encodings), repeats > 1)
  const twin = texts.map((k) => ({ k, n: 1 }))
  const flows = [
    (rows) => rows.sort(['k']),
    (rows) => rows.distinct(['k']),
    (rows) => rows.aggregate({ n: 'COUNT(*)', most: 'MAX(k)' }, { by: ['k'] }),
    (rows) => rows.filter(`k IN ('b,c', 'say "x"') OR k IS NULL`),
    (rows, source, options) =>
      rows.lookup(source, { match: 'k', return: { found: 'k' }, onDuplicate: 'first', ...options }),
  ]
  for (const [build, name] of flows.flatMap((build) =>
    ['out.csv', 'out.tsv', 'out.jsonl'].map((name) => [build, name]),
  )) {
    const texts = []
    for (const [source, options] of [
      [input, {}],
      [twin, { columns: { k: 'text' } }],
    ]) {
      await build(flow().from(source, options), source, options).to(space.path(name)).run()
      texts.push(space.read(name))
    }
    t.equal(texts[0], texts[1])
  }
}

t.test('its text works in every verb and output', (t) => textWorks(t, 1))
t.test('and so does that of a dictionary', (t) => textWorks(t, 40))

t.test('only reads some columns, and leaves the others undecoded', async (t) => {
  const input = await theirs("SELECT {x: 1, y: 2} a, DATE 'infinity' b, make_timestamp_ns(1) c")
  t.strictSame(
    await flow()
      .from(input, { only: ['C', 'a'] })
      .toArray(),
    [{ a: { x: 1, y: 2 }, c: '1970-01-01T00:00:00.000000001' }],
  )
  await t.rejects(flow().from(input, { only: 'cc' }).toArray(), /unknown column cc.*Did you mean c/s)
})

t.test('pipes, gzip, globs and a file for each value', async (t) => {
  const rows = [
    { k: 'a', n: 1 },
    { k: 'b', n: 2 },
  ]
  await flow().from(rows).to(space.path('by/{k}.parquet')).run()
  t.strictSame(await flow().from(space.path('by/*.parquet')).toArray(), rows)
  const bytes = readFileSync(space.path('by/a.parquet'))
  t.strictSame(
    await flow()
      .from(Readable.from([bytes]), { format: 'parquet' })
      .toArray(),
    [rows[0]],
  )
  t.strictSame(
    await flow()
      .from(space.write('a.parquet.gz', gzipSync(bytes)))
      .toArray(),
    [rows[0]],
  )
})

const sound = Array.from({ length: 40 }, (_, n) => ({ n, k: `k${n % 3}` }))
await flow().from(sound).to(space.path('sound.parquet'), { codec: 'none', rowGroupSize: 25 }).run()
const soundBytes = readFileSync(space.path('sound.parquet'))

t.test('a file that is cut short or is not Parquet is refused', async (t) => {
  const refuses = (bytes, message) => t.rejects(flow().from(saved(bytes)).toArray(), message)
  await refuses('', /it is empty/)
  await refuses('a,b\n1,2\n', /not a Parquet file/)
  await refuses('PARE', /encrypted/)
  await refuses(soundBytes.subarray(0, -1), /damaged: it ends too soon/)
  await refuses(Buffer.concat([soundBytes.subarray(0, 60), soundBytes.subarray(61)]), /:1: .* damaged: in column n/)
})

property(
  t,
  'a changed byte in our file gives the same rows or a clear error',
  [
    fc.integer({ min: 0, max: soundBytes.length - 9 - soundBytes.readUInt32LE(soundBytes.length - 8) }),
    fc.integer({ min: 1, max: 255 }),
  ],
  async (at, bits) => {
    const bytes = Buffer.from(soundBytes)
    bytes[at] ^= bits
    const rows = await flow()
      .from(saved(bytes))
      .toArray()
      .catch((error) => error)
    if (rows instanceof Error) assert.match(rows.message, /damaged|not a Parquet file|too many/)
    else assert.deepEqual(rows, sound)
  },
  60,
)
