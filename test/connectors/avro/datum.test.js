import assert from 'node:assert/strict'
import { isUtf8 } from 'node:buffer'
import fc from 'fast-check'
import t from 'tap'
import { decodeDatums } from '../../../dist/connectors/formats/avro/datum/decode.js'
import { datumEncoder } from '../../../dist/connectors/formats/avro/datum/encode.js'
import { columnsOf, parseSchema } from '../../../dist/connectors/formats/avro/schema/schema.js'
import { batchOfObjects, objectsOf } from '../../../dist/lib/data/objects.js'
import { property } from '../../data/property.js'
import { tables } from './arbitraries.js'
import { long, record, sized, typeOf } from './support.js'

const parse = (schema) => parseSchema(JSON.stringify(schema))

/** Decodes datums that have other bytes between them, as the values of a topic do. */
function decode(datums, writer, reader, padding = 100) {
  let end = 0
  const bounds = datums.flatMap(({ length }) => {
    end += 2 + length
    return [end - length, end]
  })
  const bytes = Uint8Array.from(
    Buffer.concat([...datums.flatMap((datum) => [Buffer.from('""'), datum]), Buffer.alloc(padding)]),
  )
  return decodeDatums(bytes, Int32Array.from(bounds), { writer, reader, source: 'test' })
}

function encode(batch, schema, columns = []) {
  const { bytes, bounds, rows } = datumEncoder(schema, columns)(batch, (_, { message }) => assert.fail(message))
  return Array.from(rows, (_, i) => Buffer.from(bytes.subarray(bounds[2 * i], bounds[2 * i + 1])))
}

const datumsOf = ({ schema, stored }) => stored.map((value) => typeOf(schema).toBuffer(value))

/** The same cells in new vectors, which cannot be copied as the bytes that they came as. */
const touched = (batch) => ({ ...batch, columns: new Map(Array.from(batch.columns, ([name, v]) => [name, { ...v }])) })

property(
  t,
  'every way to read and write agrees with avsc',
  [tables],
  (table) => {
    const [schema, datums] = [parse(table.schema), datumsOf(table)]
    const { batch, bad } = decode(datums, schema)
    assert.deepEqual(bad, [])
    assert.deepEqual(objectsOf(batch), table.seen)
    assert.deepEqual(objectsOf(decode(datums, schema, undefined, 0).batch), table.seen, 'with no room to look ahead')
    assert.deepEqual(encode(batch, schema, columnsOf(schema)), datums)
    assert.deepEqual(encode(touched(batch), schema, columnsOf(schema)), datums)
    assert.deepEqual(encode(batchOfObjects(table.seen, 'test'), schema), datums)
  },
  300,
)

property(
  t,
  'a reader schema that reverses the fields changes no value',
  [tables],
  (table) => {
    const reader = parse({ ...table.schema, name: 'Other', fields: table.schema.fields.toReversed() })
    assert.deepEqual(objectsOf(decode(datumsOf(table), parse(table.schema), reader).batch), table.seen)
  },
  200,
)

const nearPowers = fc
  .tuple(fc.bigInt(0n, 62n), fc.bigInt(-2n, 2n), fc.constantFrom(1n, -1n))
  .map(([power, offset, sign]) => sign * 2n ** power + offset)

property(
  t,
  'longs are exact, flat and nested',
  [fc.oneof(nearPowers, fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n))],
  (n) => {
    const schema = parse(record({ flat: 'long', nested: { type: 'array', items: 'long' } }))
    const datum = Buffer.concat([long(n), long(1), long(n), long(0)])
    const { batch } = decode([datum], schema)
    const value = Number.isSafeInteger(Number(n)) ? Number(n) : n
    assert.deepEqual(objectsOf(batch), [{ flat: value, nested: [value] }])
    assert.deepEqual(encode(touched(batch), schema), [datum])
  },
)

const edgeBytes = fc.constantFrom(0x21, 0x22, 0x23, 0x7f, 0x80, 0xa2, 0xbf, 0xc0, 0xc2, 0xdf, 0xe0, 0xed, 0xf0, 0xff)

property(
  t,
  'a string is taken just when it is UTF-8',
  [fc.array(edgeBytes, { maxLength: 6 })],
  (codes) => {
    const bytes = Buffer.from(codes)
    const { batch } = decode(
      [Buffer.concat([sized(bytes), long(2 ** 40)])],
      parse(record({ text: 'string', n: 'long' })),
    )
    assert.deepEqual(objectsOf(batch), isUtf8(bytes) ? [{ text: String(bytes), n: 2 ** 40 }] : [])
  },
  5000,
)

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255), fc.nat(2)), { minLength: 1, maxLength: 3 })

property(
  t,
  'a damaged datum is a bad record or a valid one, and spoils no other',
  [tables, edits],
  (table, changes) => {
    const [datum, ...others] = datumsOf(table)
    if (!datum) return
    const bytes = [...datum]
    for (const [at, byte, how] of changes) bytes.splice(at % (bytes.length + 1), +(how > 0), ...(how < 2 ? [byte] : []))
    const schema = parse(table.schema)
    const { batch, bad } = decode([Buffer.from(bytes), ...others], schema)
    const rows = objectsOf(batch)
    assert.equal(rows.length + bad.length, table.seen.length)
    assert.deepEqual(rows.slice(1 - bad.length), table.seen.slice(1))
    if (bad.length > 0) return assert.equal(bad[0].record, Buffer.from(bytes).toString('base64'))
    try {
      typeOf(table.schema).fromBuffer(Buffer.from(bytes))
    } catch (error) {
      assert.match(error.message, /precision loss/)
    }
  },
  300,
)

t.test('trailing bytes and false counts are bad records', async (t) => {
  const schema = parse(record({ items: { type: 'array', items: 'null' } }))
  const datums = [[0], [0, 7], [...long(2 ** 40), 0], [2]].map(Buffer.from)
  for (const reader of [undefined, parse({ ...JSON.parse(schema.text), doc: 'another' })]) {
    const { batch, bad } = decode(datums, schema, reader)
    t.strictSame(objectsOf(batch), [{ items: [] }])
    t.match(
      bad.map(({ line, problem }) => `${line} ${problem.message}`),
      [/^1 .*left after the last field/, /^2 .*too many values/, /^3 .*past the end/],
    )
  }
})
