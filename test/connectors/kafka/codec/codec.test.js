import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import fc from 'fast-check'
import t from 'tap'
import { snappy } from '../../../../dist/connectors/compression.js'
import { indexRecords } from '../../../../dist/connectors/kafka/codec/index-records.js'
import { stamp } from '../../../../dist/connectors/kafka/codec/layout.js'
import { mergeBatches } from '../../../../dist/connectors/kafka/codec/merge-batches.js'
import { COMPRESSIONS } from '../../../../dist/connectors/kafka/codec/types.js'
import { murmur2 } from '../../../../dist/lib/data/keys/murmur2.js'
import { build, byPartition, fetchedFrom, numbered, recordsOf, valuesOf } from '../../../support/kafka-records.js'

const theirs = (path) => createRequire(import.meta.url)(`kafkajs/src/${path}`)
const runs = { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 150) }
const holds = (t, property) => t.resolves(async () => fc.assert(property, runs))
const encoding = 'latin1'

const binary = fc.uint8Array({ maxLength: 400, size: 'max' }).map((bytes) => Buffer.from(bytes).toString(encoding))
const record = fc.record(
  {
    partition: fc.nat(3),
    timestamp: fc.oneof(fc.integer({ min: -1, max: 2 ** 50 }), fc.integer({ min: 1.7e12, max: 1.7e12 + 20_000 })),
    key: fc.option(binary),
    value: fc.option(binary),
    headers: fc.array(fc.tuple(fc.constantFrom('a', 'b', 'é😀', ''), fc.option(binary)), { maxLength: 3 }),
  },
  { noNullPrototype: true },
)
const records = fc.array(record, { minLength: 1, maxLength: 80, size: 'medium' })
const readBack = (batches) => recordsOf(fetchedFrom(batches), encoding).map(({ offset, ...rest }) => rest)

t.test('what is built reads back, in batches that keep to the limit, and only what cannot fit is left out', (t) => {
  const limits = fc.record({
    compression: fc.constantFrom(...COMPRESSIONS),
    maxBatchBytes: fc.integer({ min: 61, max: 4000 }),
  })
  const property = fc.property(records, limits, (given, limit) => {
    const { batches, tooLarge } = build(given, { ...limit, encoding })
    assert.ok(
      batches.every(({ bytes }) => bytes.length <= limit.maxBatchBytes && bytes.buffer === batches[0].bytes.buffer),
    )
    assert.ok(tooLarge.every((row) => build([given[row]], { encoding }).batches[0].plainSize > limit.maxBatchBytes))
    assert.deepEqual(byPartition(readBack(batches)), byPartition(given.filter((_, row) => !tooLarge.includes(row))))
  })
  return holds(t, property)
})

t.test('merged batches hold the same records', (t) => {
  const property = fc.property(records, fc.constantFrom(...COMPRESSIONS), (any, compression) => {
    const given = any.map((each) => ({ ...each, partition: 2 }))
    const small = build(given, { compression, maxBatchBytes: 2200, encoding }).batches
    const merged = mergeBatches(small, 1 << 20)
    assert.equal(merged.length, 1)
    assert.deepEqual(readBack(merged), given)
  })
  return holds(t, property)
})

const bytesOf = (text) => (text === null ? null : Buffer.from(text, encoding))
const textOf = (bytes) => bytes?.toString(encoding) ?? null

/** kafkajs keeps headers in an object, and cannot write a null one. */
const tame = (given) =>
  given.map((each) => ({ ...each, partition: 0, headers: each.headers.filter(([, value]) => value).slice(0, 1) }))

t.test('kafkajs reads what we write', (t) => {
  const property = fc.asyncProperty(records, fc.constantFrom('none', 'gzip'), async (any, compression) => {
    const given = tame(any)
    const { bytes } = fetchedFrom(build(given, { compression, encoding }).batches)
    const batch = await theirs('protocol/recordBatch/v0/decoder')(new (theirs('protocol/decoder'))(Buffer.from(bytes)))
    const found = batch.records.map(({ timestamp, key, value, headers }) => ({
      partition: 0,
      timestamp: Number(timestamp),
      key: textOf(key),
      value: textOf(value),
      headers: Object.entries(headers).map(([name, value]) => [name, textOf(value)]),
    }))
    assert.deepEqual(found, given)
    assert.equal(Number(batch.maxTimestamp), Math.max(...given.map(({ timestamp }) => timestamp)))
  })
  return holds(t, property)
})

t.test('we read what kafkajs writes', (t) => {
  const property = fc.asyncProperty(records, fc.nat(1), async (any, compression) => {
    const given = tame(any).map((each) => ({ ...each, timestamp: 1.7e12 + (each.timestamp % 1e8) }))
    const encoded = given.map(({ timestamp, key, value, headers }, offsetDelta) =>
      theirs('protocol/recordBatch/record/v0')({
        offsetDelta,
        timestampDelta: timestamp - given[0].timestamp,
        key: bytesOf(key),
        value: bytesOf(value),
        headers: Object.fromEntries(headers.map(([name, value]) => [name, bytesOf(value)])),
      }),
    )
    const batch = {
      compression,
      records: encoded,
      firstTimestamp: given[0].timestamp,
      lastOffsetDelta: given.length - 1,
    }
    const { buffer: bytes } = await theirs('protocol/recordBatch/v0').RecordBatch(batch)
    const part = { topic: 't', partition: 0, start: 0, end: bytes.length, first: 0, next: given.length, aborted: [] }
    assert.deepEqual(
      recordsOf({ bytes, parts: [part] }, encoding),
      given.map((each, offset) => ({ ...each, offset })),
    )
  })
  return holds(t, property)
})

t.test("murmur2 agrees with kafkajs's", (t) => {
  const oracle = theirs('producer/partitioners/default/murmur2')
  return holds(
    t,
    fc.property(binary, (key) => murmur2(bytesOf(`..${key}.`), 2, 2 + key.length) === oracle(bytesOf(key))),
  )
})

t.test('records out of range, aborted or of a marker are left out, and the rest are indexed in place', async (t) => {
  const batches = [0, 3, 6, 9].flatMap((from) => build(numbered(3, { from })).batches)
  batches[2].bytes[22] |= 0x20
  const { bytes, parts } = fetchedFrom(batches)
  const part = { ...parts[0], end: bytes.length, first: 1, next: 11, aborted: [3] }
  t.same(valuesOf(recordsOf({ bytes, parts: [part] })), ['1', '2', '9', '10'])
  t.equal(indexRecords(bytes, [part]).bytes, bytes)
})

t.test('snappy is read without its framing too', async (t) => {
  const [plain] = build(numbered(50)).batches
  const bytes = Buffer.concat([plain.bytes.subarray(0, 61), snappy.compress(plain.bytes.subarray(61))])
  bytes.writeInt32BE(bytes.length - 12, 8)
  bytes[22] = 2
  t.same(valuesOf(readBack([{ partition: 0, bytes }])), valuesOf(numbered(50)))
})

t.test('a record over the limit is taken if it compresses to fit', async (t) => {
  const given = [{ value: 'a' }, { value: 'x'.repeat(5000) }, { value: 'b' }]
  t.same(build(given, { maxBatchBytes: 1000 }).tooLarge, [1])
  t.same(valuesOf(readBack(build(given, { maxBatchBytes: 1000, compression: 'zstd' }).batches)), valuesOf(given))
})

t.test('damage names its place', async (t) => {
  const { bytes, parts } = fetchedFrom([0, 3].flatMap((from) => build(numbered(3, { from })).batches))
  bytes[bytes.length - 2] ^= 1
  const place = 'topic t, partition 0, offset 3: cannot read the record batch: '
  t.throws(() => indexRecords(bytes, parts), { name: 'Fault', message: `${place}its checksum is wrong` })
  const last = bytes.subarray(parts[1].start)
  last[60] = 0
  stamp(last, { producerId: 1n, epoch: 0, sequence: 0, transactional: false })
  t.throws(() => indexRecords(bytes, parts), { message: `${place}it holds more than the records that it counts` })
  last[16] = 1
  t.throws(() => indexRecords(bytes, parts), { message: /in format 1/ })
})
