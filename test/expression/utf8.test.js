// Functions that work on a cell's bytes must give what they give for a string.

import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { valuesOf } from '../../dist/lib/data/vector.js'
import { property, textOf } from '../data/property.js'
import { csvSpans, jsonSpans } from '../data/spans.js'
import { results, typed } from './support.js'

const letters = [...'aabAZ@[`{1  ",\\\n\réÉßİıΣŉɐⱥ～😀𐐀𠀀', 'e\u0301']
const text = fc.oneof(textOf(letters, 12), textOf(['a', 'b', ' '], 12))
const part = fc.oneof(textOf(letters, 2), textOf(['a', 'b', ' '], 2))
const columnOf = (value) => fc.array(fc.option(value), { minLength: 10, maxLength: 10 })
const literal = part.map((value) => `'${value}'`)
const count = fc.oneof(fc.integer({ min: -14, max: 14 }), fc.constantFrom('n', '9007199254740993'))
const other = fc.oneof(fc.constant('b'), literal)

/** Fills each `?` of a template from an arbitrary. */
const form = (template, ...parts) => fc.tuple(...parts).map((filled) => template.replace(/\?/g, () => filled.shift()))

const classes = ['\\s+', '\\s', '[^a-z]', '[ab]+', '\\D', '\\W+', 'a', 'a+', '[[:alpha:]]', '[é😀]+', '\\,', 'a|b', '.']

const { texts, others } = fc.letrec((tie) => {
  const operand = fc.oneof({ maxDepth: 2 }, fc.constant('a'), tie('texts'))
  const call = (names, ...rest) =>
    form(`?(?${', ?'.repeat(rest.length)})`, fc.constantFrom(...names.split(' ')), operand, ...rest)
  const quoted = (values) => fc.constantFrom(...values).map((value) => `'${value}'`)
  return {
    texts: fc.oneof(
      call('UPPER LOWER TRIM LTRIM RTRIM'),
      call('TRIM LTRIM RTRIM CONCAT COALESCE NULLIF', other),
      call('LEFT RIGHT SUBSTRING CONCAT', count),
      call('SUBSTRING', count, count),
      call('SPLIT_PART', other, count),
      call('REPLACE', other, other),
      call('REGEXP_REPLACE', quoted(classes), literal, quoted(['', 'g', 'gi'])),
      form('? || ?', operand, fc.oneof(other, count)),
      form('CASE WHEN n > 0 THEN ? WHEN n < -3 THEN ? END', operand, other),
    ),
    others: fc.oneof(
      call('LENGTH OCTET_LENGTH'),
      call('STRPOS STARTS_WITH ENDS_WITH CONTAINS LEVENSHTEIN', other),
      form("(?) ILIKE '?' ESCAPE ''", operand, textOf([...letters, ...'%%%%%%%%__'], 4)),
      form('(?) < ?', operand, other),
    ),
  }
})

const layouts = [
  (values) => csvSpans(values, { type: 'text' }),
  (values) => csvSpans(values, { type: 'text', quoteAll: true }),
  jsonSpans,
]

function outcomes(expression, columns, rows) {
  try {
    return results(expression, columns, { rows }).map((outcome) => outcome?.message ?? outcome)
  } catch (error) {
    if (!error.place) throw error
    return error.message
  }
}

property(
  t,
  'text functions give the same on bytes as on strings',
  [
    fc.oneof(texts, others),
    columnOf(text),
    columnOf(part),
    columnOf(fc.integer({ min: -6, max: 6 }).map(String)),
    fc.subarray([...Array(10).keys()]),
  ],
  (expression, a, b, counts, rows) => {
    const n = typed('int', counts)
    const expected = outcomes(expression, { a: valuesOf('text', a), b: valuesOf('text', b), n }, rows)
    for (const layout of layouts) {
      assert.deepEqual(outcomes(expression, { a: layout(a), b: layout(b), n }, rows), expected)
    }
  },
  4000,
)

t.test('every character changes its case as it does in a string', async (t) => {
  const characters = []
  for (let code = 1; code < 0x20100; code++)
    if (code < 0xd800 || code > 0xdfff) characters.push(String.fromCodePoint(code))
  for (const name of ['UPPER', 'LOWER']) {
    const expected = results(`${name}(a)`, { a: valuesOf('text', characters) })
    const found = results(`${name}(a)`, { a: csvSpans(characters, { type: 'text' }) })
    t.same(
      characters.filter((_, row) => found[row] !== expected[row]),
      [],
    )
  }
})

const masks = ['DD/MM/YYYY', 'FMDDth Month YY', 'Dy, DD Mon YYYY HH12:MI AM', 'YYYY-DDD HH24:MI:SS.US', 'YYYYMMDD"é"MS']

property(
  t,
  'dates are read the same from bytes as from strings',
  [
    fc.constantFrom(...masks),
    fc.date({ noInvalidDate: true, min: new Date(-6e13), max: new Date(25e13) }),
    fc.nat(),
    part,
  ],
  (mask, moment, place, stray) => {
    const [whole] = results(`TO_CHAR(a, '${mask}')`, { a: typed('timestamp', [moment.toISOString()]) })
    const at = place % whole.length
    const a = [whole, whole.slice(0, at), whole.slice(0, at) + stray + whole.slice(at + 1)]
    const expected = outcomes(`TO_TIMESTAMP(a, '${mask}')`, { a: valuesOf('text', a) })
    for (const layout of layouts) assert.deepEqual(outcomes(`TO_TIMESTAMP(a, '${mask}')`, { a: layout(a) }), expected)
  },
)
