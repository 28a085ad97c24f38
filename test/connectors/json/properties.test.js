import assert from 'node:assert/strict'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import { property, textOf } from '../../data/property.js'
import { workspace } from '../../support/workspace.js'
import { convert, damaged, isObject, linesOf, objectTexts, parsed, settings } from './support.js'

// Each case runs whole flows between files.
t.setTimeout(120_000)

const space = workspace(t)
const anyObject = objectTexts([' ', '\n', '\r'])
const anyRun = fc.record({ chunkBytes: fc.integer({ min: 16, max: 300 }), threads: fc.constantFrom(1, 1, 1, 2) })

property(
  t,
  'valid lines pass as they came, and the others are error rows',
  [fc.array(damaged(objectTexts()), { maxLength: 12 }), anyRun],
  async (records, run) => {
    const input = Buffer.concat([Buffer.from('{}\n'), ...records.flatMap((record) => [record, Buffer.from('\r\n')])])
    const { text, errors } = await convert(space, ['in.jsonl', input], 'out.jsonl', { run })
    const isGood = (record) => isObject(parsed(record))
    assert.deepEqual(linesOf(text), ['{}', ...records.filter(isGood).map(String)])
    assert.deepEqual(
      errors.map(({ position }) => position),
      records.flatMap((record, index) => (isGood(record) || /^[ \t\r]*$/.test(record) ? [] : index + 2)),
    )
  },
  40,
)

const arrays = damaged(fc.array(anyObject, { maxLength: 8 }).map((items) => `${items.join(',\n')}]\n`))

property(
  t,
  'an array is read if JSON.parse reads it, and otherwise fails the run',
  [arrays, anyRun],
  async (rest, run) => {
    const input = Buffer.concat([Buffer.from('['), rest])
    const reading = convert(space, ['in.json', input], 'out.jsonl', { run })
    if (parsed(input) === undefined) await assert.rejects(reading, /in\.json:\d+: /)
    else
      assert.deepEqual(
        linesOf((await reading).text)
          .map(Buffer.from)
          .map(parsed),
        parsed(input).filter(isObject),
      )
  },
  60,
)

const reshapes = [
  (rows) => rows.derive({ z: '1', b: "'new'" }),
  (rows) => rows.map((row) => ({ ...row, z: 1, b: 'new' })),
]

property(
  t,
  'changed records have the right values, and the same bytes for any chunk size',
  [fc.array(objectTexts(), { minLength: 1, maxLength: 12 }), fc.constantFrom(...reshapes), anyRun],
  async (texts, shape, run) => {
    fc.pre(
      !texts.some((text) =>
        Object.keys(JSON.parse(text)).some((key) => key !== 'b' && key.trim().toLowerCase() === 'b'),
      ),
    )
    const input = ['in.jsonl', texts.join('\n')]
    const { text } = await convert(space, input, 'out.jsonl', { shape, run })
    assert.equal(text, (await convert(space, input, 'out.jsonl', { shape })).text)
    assert.deepEqual(
      linesOf(text).map((line) => JSON.parse(line)),
      texts.map((each) => ({ ...JSON.parse(each), z: 1, b: 'new' })),
    )
  },
  40,
)

const moments = fc.date({ min: new Date('0001-01-01Z'), max: new Date('9999-12-31Z'), noInvalidDate: true })
const typed = {
  text: fc.oneof(fc.string({ unit: 'binary' }), textOf(['"', '\\', '\n', ',', 'null', '1'])),
  int: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  decimal: fc.tuple(fc.bigInt(), fc.nat()).map(([whole, fraction]) => `${whole}.${fraction}1`),
  float: fc.double().map((value) => value + 0),
  bool: fc.boolean(),
  date: moments.map((moment) => moment.toISOString().slice(0, 10)),
  timestamp: moments,
  bytes: fc.uint8Array({ minLength: 1 }).map((bytes) => Buffer.from(bytes)),
  json: objectTexts()
    .filter((text) => !/-0(?!\.)|e400/.test(text))
    .map(JSON.parse),
}
const columns = Object.fromEntries(Object.keys(typed).map((type) => [type, type]))
const typedRow = fc.record(Object.fromEntries(Object.entries(typed).map(([type, values]) => [type, fc.option(values)])))

property(
  t,
  'every type survives a round trip',
  [fc.array(typedRow, { maxLength: 8 }), fc.constantFrom('json', 'jsonl'), fc.constantFrom(...settings)],
  async (rows, format, run) => {
    const path = space.path(`typed.${format}`)
    await flow().from(rows, { columns }).to(path).run()
    assert.deepEqual(await flow().from(path, { columns }).toArray(run), await flow().from(rows, { columns }).toArray())
  },
  40,
)

const cells = fc.oneof(
  textOf(['0', '1', '25', '-', '.', 'e', '+', ' '], 4),
  textOf(['a', '"', '\\', '\n', '\t', 'é', ',', 'long enough'], 4),
  fc.constantFrom('', '1', '-7', '0.50', '9007199254740993', '2024-02-29', 'true'),
)

property(
  t,
  'untyped cells reach JSON with every character',
  [fc.array(cells, { minLength: 1, maxLength: 4 }), anyRun],
  async (cells, run) => {
    // A column of numbers drops its padding and exponents.
    fc.pre(cells.some((cell) => /[^-+.\de\s]/.test(cell)) || !cells.some((cell) => /[e\s]/.test(cell)))
    const input = `id,v\n${cells.map((cell) => `1,"${cell.replaceAll('"', '""')}"\n`).join('')}`
    const { text } = await convert(space, ['in.csv', input], 'out.jsonl', { run })
    const isNumber = (cell) => /^(?!-0(\.0+)?$)-?(0|[1-9]\d*)(\.\d+)?$/.test(cell)
    // Exponents and groups of digits have tests of their own.
    fc.pre(!cells.some((cell) => /\d( |e[-+]?)\d/.test(cell)))
    const filled = cells.map((cell) => cell.trim()).filter(Boolean)
    const areBare = filled.length > 0 && (filled.every(isNumber) || filled.every((cell) => cell === 'true'))
    const spell = (cell) => (areBare ? cell.trim() || 'null' : JSON.stringify(cell || null))
    assert.deepEqual(
      linesOf(text),
      cells.map((cell) => `{"id":1,"v":${spell(cell)}}`),
    )
  },
  80,
)

const wideCell = fc.oneof(
  fc.constant(null),
  fc.nat(),
  textOf(['a', '"', '\\', '\n', ',', 'é', 'long enough'], 3).map((text) => `x${text}`),
)

property(
  t,
  'wide rows of JSON reach CSV and come back as the same text',
  [fc.array(fc.array(wideCell, { minLength: 27, maxLength: 27 }), { minLength: 1, maxLength: 3 }), anyRun],
  async (table, run) => {
    const rowsOf = (spell) =>
      table.map((cells) => ({ id: 'x', ...Object.fromEntries(cells.map((cell, at) => [`c${at}`, spell(cell)])) }))
    const lines = rowsOf((cell) => cell).map((row) => JSON.stringify(row))
    await convert(space, ['in.jsonl', lines.join('\n')], 'wide.csv', { run })
    await flow().from(space.path('wide.csv'), { types: 'text' }).to(space.path('wide.jsonl')).run(run)
    const back = linesOf(space.read('wide.jsonl')).map((line) => JSON.parse(line))
    assert.deepEqual(
      back,
      rowsOf((cell) => (cell === null ? null : `${cell}`)),
    )
  },
  25,
)
