import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { encodeKeys, packKeys } from '../../dist/lib/data/keys/key.js'
import { ABSENT, KeyTable, sharedRoomFor } from '../../dist/lib/data/keys/key-table.js'
import { read } from '../../dist/lib/data/read.js'
import { allRows } from '../../dist/lib/data/rows.js'
import { valuesOf } from '../../dist/lib/data/vector.js'
import { property, textOf } from './property.js'
import { csvSpans, jsonSpans } from './spans.js'

const keysOf = (vectors, size) => encodeKeys(vectors, allRows(size), size)
const textsOf = ({ bytes, starts, ends, nulls }) =>
  Array.from(starts, (start, row) => (nulls[row] ? null : Buffer.from(bytes.subarray(start, ends[row])).toString()))
const typed = (type, texts) => read(csvSpans(texts), type, allRows(texts.length), texts.length, assert.fail)

const text = fc.oneof(textOf(['a', 'b', '\0'], 14), textOf(['"', ',', '\\', 'é', '😀', '\n', 'x'.repeat(130)], 3))
const cell = fc.option(text, { freq: 8 })
const shapes = [
  (texts) => csvSpans(texts, { type: 'text' }),
  (texts) => csvSpans(texts, { type: 'text', quoteAll: true }),
  (texts) => valuesOf('text', texts),
  (texts) => valuesOf('json', texts),
  jsonSpans,
]

property(
  t,
  'one column’s key is its UTF-8 text, however it is held',
  [fc.array(cell), fc.constantFrom(...shapes)],
  (texts, shape) => {
    const keys = keysOf([shape(texts)], texts.length)
    assert.deepEqual(textsOf(keys), texts)
    assert.deepEqual(textsOf(packKeys(keys, allRows(texts.length).toReversed())), texts.toReversed())
  },
)

t.test('plain cells are not copied', async (t) => {
  const spans = csvSpans(['a', '', 'b,c'])
  const keys = keysOf([spans], 3)
  t.equal(keys.bytes, spans.bytes)
  t.same(textsOf(keys), ['a', null, 'b,c'], 'and a blank is marked')
})

t.test('equal values are spelled alike', async (t) => {
  const spelled = (vector, size) => textsOf(keysOf([vector], size))
  t.same(spelled(typed('decimal', ['1.50', '100', '100.00', '-0.0', '1e25', '']), 6), [
    '1.5',
    '100',
    '100',
    '0',
    `1${'0'.repeat(25)}`,
    null,
  ])
  t.same(spelled(typed('float', ['1.50', '-0', '1e-7', 'NaN']), 4), ['1.5', '0', '0.0000001', 'NaN'])
  t.same(spelled(typed('int', ['007', '9007199254740993']), 2), ['7', '9007199254740993'])
  t.same(spelled(typed('date', ['1 Feb 2024']), 1), ['2024-02-01'])
  const values = [1.5, 10n, true, { b: 1, a: [2] }]
  t.same(spelled(valuesOf('json', values), 4), ['1.5', '10', 'true', '{"a":[2],"b":1}'])
  const sources = ['1.50', '1e1', '-0', '{"b":1}', '0.12345678901234567890']
  t.same(
    spelled(
      {
        ...csvSpans(sources.map((source) => source.replaceAll('"', "'"))),
        bytes: Buffer.from(sources.join()),
        syntax: 'json',
        type: 'json',
      },
      5,
    ),
    ['1.5', '10', '0', '{"b":1}', '0.1234567890123456789'],
  )
})

property(
  t,
  'a table numbers keys as a Map of their cells does',
  [
    fc.integer({ min: 1, max: 3 }),
    fc.array(fc.array(fc.tuple(cell, cell, cell), { size: 'medium' }), { maxLength: 4 }),
  ],
  (width, batches) => {
    const [table, expected] = [new KeyTable(), new Map()]
    for (const [number, batch] of batches.entries()) {
      const vectors = Array.from({ length: width }, (_, part) =>
        shapes[(number + part) % shapes.length](batch.map((row) => row[part])),
      )
      const [keys, rows] = [keysOf(vectors, batch.length), allRows(batch.length)]
      const names = batch.map((row) => JSON.stringify(row.slice(0, width)))
      assert.deepEqual(
        [...new KeyTable(structuredClone(table.share())).find(keys, rows)],
        names.map((name) => expected.get(name) ?? ABSENT),
      )
      for (const name of names) if (!expected.has(name)) expected.set(name, expected.size)
      assert.deepEqual(
        [...table.add(keys, rows)],
        names.map((name) => expected.get(name)),
      )
      assert.deepEqual(
        [...keys.nulls],
        batch.map((row) => +row.slice(0, width).includes(null)),
      )
    }
  },
  300,
)

t.test('a table keeps its ids as it grows, and tells apart long keys with one hash', async (t) => {
  const size = 200_000
  const keys = keysOf(
    [
      valuesOf(
        'text',
        Array.from({ length: size }, (_, n) => (n % 2 ? `${n}` : `customer number ${n}`)),
      ),
    ],
    size,
  )
  keys.words = keys.words.map((word, at) => (at % 6 === 1 ? word & 0x7fff : word))
  const room = sharedRoomFor(size, keys.bytes.length)
  for (const table of [new KeyTable(), new KeyTable(room)]) {
    t.ok(table.add(keys, allRows(size)).every((id, row) => id === row))
    t.ok(table.find(keys, allRows(size)).every((id, row) => id === row))
    const { slots, bounds, bytes } = table.share()
    t.ok([slots, bounds, bytes].every(({ buffer }) => buffer instanceof SharedArrayBuffer))
  }
  const longKeys = Array.from({ length: size / 2 }, (_, n) => `customer number ${2 * n}`).join('')
  t.equal(
    Buffer.from(room.bytes).toString('latin1', 0, room.bounds[size]),
    longKeys,
    'the shared room holds the long keys',
  )
})
