import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { jsonl } from '../../../dist/connectors/formats/json/format.js'
import { fieldOf } from '../../../dist/lib/data/field.js'
import { objectsOf } from '../../../dist/lib/data/objects.js'
import { jsReader } from '../../../dist/lib/data/read.js'
import { valuesOf } from '../../../dist/lib/data/vector.js'
import { property, textOf } from '../../data/property.js'
import { damaged, isObject, linesOf, objectTexts, parsed, scalar } from './support.js'

const anyObject = objectTexts([' ', '\n', '\r'])

/** Decodes records that have `gap` between them. */
function decode(records, gap = Buffer.alloc(0)) {
  let at = 0
  const bounds = records.flatMap(({ length }) => {
    at += length + gap.length
    return [at - length - gap.length, at - gap.length]
  })
  return jsonl.reading.decodeRecords(Buffer.concat(records.flatMap((each) => [each, gap])), Int32Array.from(bounds))
}

/** Damaged copies of one record, whose keys the indexer will guess, among unrelated ones. */
const records = anyObject.chain((text) => fc.array(damaged(fc.oneof(fc.constant(text), anyObject)), { maxLength: 8 }))
const gap = fc
  .oneof(fc.uint8Array({ maxLength: 9 }), textOf(['"', '}', '1', 'e', ':']))
  .map((each) => Buffer.from(each))

function agreesWithJsonParse(records, gap) {
  const { batch, bad } = decode(records, gap)
  const expected = records.map(parsed)
  assert.deepEqual(
    bad.map(({ line, problem }) => [line, problem.code === 'not_a_row']),
    expected.flatMap((value, line) => (isObject(value) ? [] : [[line, value !== undefined]])),
  )
  // Damage can make an integer long, and those are exact here.
  if (!records.some((record) => /\d{16}/.test(record))) assert.deepEqual(objectsOf(batch), expected.filter(isObject))
}

property(t, 'the indexer accepts what JSON.parse does, with the same values', [records, gap], agreesWithJsonParse)

/** Two records that are long enough to have code made for their shape, and damaged records of that shape. */
const shaped = (a, b, c) => `{"a":${a}, "a longer key" :${b},"é":${c}}`
const opening = [shaped(1, 2, `"${'x'.repeat(20_000)}"`), shaped(3, 4, 5)].map((record) => Buffer.from(record))
const oneLineValue = fc.oneof(scalar, scalar, objectTexts())
const sameShape = damaged(fc.tuple(oneLineValue, oneLineValue, oneLineValue).map((values) => shaped(...values)))

property(t, 'so does the code for one shape', [fc.array(sameShape), gap], (records, gap) =>
  agreesWithJsonParse([...opening, ...records], gap),
)

property(t, 'and it never takes two lines for one record', [fc.array(sameShape), fc.nat()], (records, place) => {
  const bytes = Buffer.concat([...opening, ...records].flatMap((record) => [record, Buffer.from('\n')]))
  const opened = opening[0].length + 1 + opening[1].length
  bytes[opened + (place % (bytes.length - opened))] = 0x0a
  const { batch } = jsonl.reading.decode({ bytes, layout: { framing: 'lines' }, last: true })
  const lines = linesOf(bytes.toString('latin1')).map((line) => parsed(Buffer.from(line, 'latin1')))
  assert.deepEqual(
    Array.from(batch.rows, (row) => batch.origin.lines[row]),
    lines.flatMap((value, line) => (isObject(value) ? line : [])),
  )
})

const nested = fc.oneof(
  anyObject,
  fc.array(anyObject, { maxLength: 3 }).map((items) => `[ ${items} ]`),
)
const names = fc.constantFrom('a', 'A', 'b', 'B', '', '0', '1', 'É', 'A longer key', '__proto__')

property(t, 'a field is the same in bytes as in parsed values', [nested, names], (text, name) => {
  const { batch } = decode([Buffer.from(`{"v":${text}}`)])
  const fieldIn = (vector) => jsReader(fieldOf(vector, name, batch.rows, 1))(0) ?? null
  assert.deepEqual(fieldIn(batch.columns.get('v')), fieldIn(valuesOf('json', [JSON.parse(text)])))
})

/** Records with objects and arrays inside them, for each of which the first two have code made. */
const layered = (a, b, c, d) => `{"v":{"a":${a}, "B":{"a":${b},"b":[${c},{"a":1}]}},"list":[{"a":${d}}]}`
const layeredOpening = [layered(1, `"${'x'.repeat(20_000)}"`, 2, true), layered(3, '"y"', 4, false)]
const layeredText = fc.tuple(...Array(4).fill(oneLineValue)).map((values) => layered(...values))
const layeredRecords = fc.array(
  fc.oneof(
    damaged(layeredText),
    fc.oneof(layeredText, objectTexts()).map((text) => Buffer.from(text)),
  ),
)
const paths = fc.constantFrom('a', 'b', 'B.a', 'b.B', 'B.b.0', 'B.b.1.a', 'B.a.a', 'a.a').map((path) => path.split('.'))

property(t, 'the code for nested shapes accepts what JSON.parse does', [layeredRecords, gap], (records, gap) =>
  agreesWithJsonParse([...layeredOpening.map((text) => Buffer.from(text)), ...records], gap),
)

property(
  t,
  'and finds the fields that parsed values have',
  [layeredRecords, paths, fc.boolean()],
  (drawn, path, late) => {
    // Where the first records differ, the shape is found only once a field is asked for.
    const opening = late ? ['{"other":1}', ...Array(130).fill(layeredOpening[1])] : layeredOpening
    const records = [...opening.map((text) => Buffer.from(text)), ...drawn.filter((record) => !/\d{16}/.test(record))]
    const { batch } = decode(records)
    const { rows, size } = batch
    const found = (vector) => {
      const valueAt = jsReader(path.reduce((outer, name) => fieldOf(outer, name, rows, size), vector))
      return Array.from(rows, (row) => valueAt(row) ?? null)
    }
    const values = records.map((record) => parsed(record)?.v)
    assert.deepEqual(found(batch.columns.get('v')), found(valuesOf('json', values)))
  },
)
