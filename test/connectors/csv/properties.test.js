import assert from 'node:assert/strict'
import fc from 'fast-check'
import { parseString } from 'fast-csv'
import { flow } from 'millrace'
import t from 'tap'
import { property, textOf } from '../../data/property.js'
import { workspace } from '../../support/workspace.js'
import { readCsv, writeCsv } from './support.js'

const oracle = (text, options) => parseString(text, options).toArray()
const cell = textOf(['a', '1', ',', ';', '"', "'", '\\', '\n', '\r\n', 'é', '😀', '§', 'x y', '#'], 4)
const table = fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 6 })
const chunkBytes = fc.integer({ min: 1, max: 40 })
const lineEnd = fc.constantFrom('\n', '\r\n', '\r')
const countLines = (text) => text.split(/\r\n|\r|\n/).length
const dialect = fc.constantFrom(
  { delimiter: ',' },
  { delimiter: '\t' },
  { delimiter: '§' },
  { delimiter: ',', quote: "'" },
  { delimiter: ';', escape: '\\' },
)

function spell(cells, { delimiter, quote = '"', escape: mark = quote }) {
  const escaped = (text) => [...text].map((each) => (each === quote || each === mark ? mark + each : each)).join('')
  return cells.map((text) => (/^[a1é]+$/.test(text) ? text : quote + escaped(text) + quote)).join(delimiter)
}

property(
  t,
  'rows, lines and error rows match fast-csv at any chunk size',
  [table, dialect, lineEnd, chunkBytes, fc.nat(6)],
  async (rows, options, end, chunkBytes, short) => {
    const records = [['a', 'b', 'c'], ...rows.map((cells, i) => (i === short ? cells.slice(1) : cells))].map((cells) =>
      spell(cells, options),
    )
    const text = records.join(end) + end
    const lineOf = (i) => countLines(records.slice(0, i + 1).join(end)) + 1
    const expected = (await oracle(text, options)).slice(1).map((cells, i) => [...cells, lineOf(i)])
    const read = await readCsv(text, { ...options, skip: 0, chunkBytes, lines: true })
    assert.deepEqual(
      read.rows,
      expected.filter((_, i) => i !== short),
    )
    assert.deepEqual(
      read.errors.map(({ position, record }) => [position, record]),
      short < rows.length ? [[lineOf(short), records[short + 1]]] : [],
    )
  },
  200,
)

property(
  t,
  'padding and trailing delimiters change no value',
  [table, fc.constantFrom(',', ', '), fc.constantFrom('', ','), lineEnd, chunkBytes],
  async (rows, delimiter, tail, end, chunkBytes) => {
    const text = [['a', 'b', 'c'], ...rows]
      .map((cells) => spell(cells, { delimiter }) + (tail && delimiter) + end)
      .join('')
    assert.deepEqual((await readCsv(text, { delimiter: ',', skip: 0, chunkBytes })).rows, rows)
  },
  150,
)

property(
  t,
  'fast-csv and the reader read back what is written',
  [table, dialect],
  async (rows, options) => {
    const text = await writeCsv(
      rows.map(([a, b, c]) => ({ a, b, c })),
      options,
    )
    assert.deepEqual(await oracle(text, options), [['a', 'b', 'c'], ...rows])
    assert.deepEqual((await readCsv(text, options)).rows, rows)
  },
  150,
)

const noise = fc.array(fc.constantFrom(...Buffer.from('a1,,,""\'\\ \t\n\n\r\0é'), 0xff), { maxLength: 60, size: 'max' })

property(
  t,
  'any bytes are accounted for, alike at any chunk size',
  [fc.constantFrom('a,b', 'a, b', 'a,b,', 'a'), noise, dialect, chunkBytes],
  async (header, noise, { quote, escape: mark }, chunkBytes) => {
    const bytes = Buffer.concat([Buffer.from(`${header}\n`), Buffer.from(noise), Buffer.from('z')])
    const options = { delimiter: ',', skip: 0, quote, escape: mark, lines: true }
    const read = await readCsv(bytes, options)
    assert.deepEqual(await readCsv(bytes, { ...options, chunkBytes }), read)
    const records = [
      ...read.rows.map((cells) => cells.join()),
      ...read.errors.map(({ code, record }) =>
        code === 'bad_encoding' ? Buffer.from(record, 'base64').toString() : record,
      ),
    ]
    const lines = records.reduce((sum, record) => sum + countLines(record), read.blank)
    assert.equal(lines, countLines(bytes.toString()) - 1)
  },
  200,
)

t.test('threads change nothing', async (t) => {
  const rows = fc.sample(fc.tuple(cell, cell, cell), { seed: 1, numRuns: 20_000 })
  const space = workspace(t)
  const text = [
    'a,b,c',
    ...rows.map((cells, i) => spell(i % 997 === 996 ? cells.slice(1) : cells, { delimiter: ',' })),
  ].join('\r\n')
  const input = space.write('in.csv', text)
  const expected = (await oracle(text)).filter((cells) => cells.length === 3)
  let firstErrors
  for (const threads of [1, 2, 3]) {
    await flow('copy', { errors: space.path('errors.csv') })
      .from(input)
      .to(space.path('out.csv'))
      .run({ threads, chunkBytes: 101 })
    assert.deepEqual(await oracle(space.read('out.csv')), expected)
    firstErrors ??= space.read('errors.csv')
    t.equal(space.read('errors.csv'), firstErrors)
  }
})
