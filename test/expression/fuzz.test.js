import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { describeFunctions, ExpressionError, parse } from '../../dist/lib/expression/index.js'
import { property } from '../data/property.js'
import { jsonSpans } from '../data/spans.js'
import { json, results, typed, untyped } from './support.js'

const columns = {
  u: untyped('int', ['1', '', 'x', '-2.5']),
  d: untyped('date', ['2024-01-31', '', '0001-01-01', '9999-12-31']),
  j: json([{ a: [1] }, new Date(0), Number.NaN, 'é']),
  s: jsonSpans(['a"', 1.5, undefined, true]),
  i: typed('int', ['0', null, '9223372036854775807', '-9223372036854775808']),
  f: typed('float', ['NaN', '-Infinity', '1e308', '-0.5']),
  b: typed('bytes', ['YQ==', null, '', 'YWI=']),
}
const options = { params: { p: { value: 'x' }, list: { value: [1, null] } } }

const atoms = [
  ...Object.keys(columns),
  'j.a[0]',
  ':p',
  'NULL',
  'TRUE',
  '0',
  '-1',
  '2.5',
  '1e30',
  "''",
  "'1'",
  "'%_'",
  "'day'",
  "'YYYY'",
  "'99.9'",
  "'2024-02-29'",
  "INTERVAL '1 month'",
  'CURRENT_DATE',
]
const operators = '+ - * / % ^ || ~ DIV = <> < >= AND OR LIKE ILIKE'.split(' ').concat('IS DISTINCT FROM')
const types = 'text int decimal(3,1) float bool date timestamp interval bytes json'.split(' ')
const functions = describeFunctions().map(({ name }) => name)

/** Gives what `work` does, or nothing if it throws an `ExpressionError` with a place inside the text. */
function unlessRefused(text, work) {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error
    const { start, end } = error.place
    assert.ok(start >= 0 && start <= end && end <= text.length, `the place ${start} to ${end} is outside the text`)
  }
}

const punctuation = [...'(),.\'"[]’:!\\', '::', '/*', '--', ':list']
const keywords =
  'NOT IN IS BETWEEN CASE WHEN THEN ELSE END CAST( AS FROM FOR ESCAPE DATE INTERVAL TRIM( EXTRACT( POSITION( SUBSTRING('.split(
    ' ',
  )
const token = fc.oneof(...[atoms, operators, punctuation, keywords, types].map((list) => fc.constantFrom(...list)))
const soup = fc.tuple(fc.array(token), fc.constantFrom(' ', '')).map(([tokens, gap]) => tokens.join(gap))

property(
  t,
  'any text is parsed or refused',
  [fc.oneof(soup, soup, fc.string({ unit: 'binary' }))],
  (text) => {
    unlessRefused(text, () => parse(text))
  },
  5000,
)

const { tree } = fc.letrec((tie) => {
  const part = tie('tree')
  const form = (build, ...parts) => fc.tuple(...parts).map((values) => `(${build(...values)})`)
  return {
    tree: fc.oneof(
      { maxDepth: 3, depthSize: 'small' },
      { arbitrary: fc.constantFrom(...atoms), weight: 3 },
      form((a, operator, b) => `${a} ${operator} ${b}`, part, fc.constantFrom(...operators), part),
      form(
        (name, operands) => `${name}(${operands})`,
        fc.constantFrom(...functions),
        fc.array(part, { minLength: 1, maxLength: 3 }),
      ),
      form(
        (name, a, type) => `${name}(${a} AS ${type})`,
        fc.constantFrom('CAST', 'TRY_CAST'),
        part,
        fc.constantFrom(...types),
      ),
      form((a, b, c) => `${a} BETWEEN ${b} AND ${c}`, part, part, part),
      form((a, b, c) => `${a} IN (${b}, ${c})`, part, part, part),
      form((a, b, c) => `CASE ${a} WHEN ${b} THEN ${c} ELSE ${a} END`, part, part, part),
      form((name, a, b) => `${name}(${a}, ${b})`, fc.constantFrom('COALESCE', 'NULLIF', 'GREATEST'), part, part),
    ),
  }
})

property(
  t,
  'any expression is refused, or gives each row what it would alone',
  [tree],
  (text) => {
    const together = unlessRefused(text, () => results(text, columns, options))
    if (!together) return
    assert.deepEqual(
      together.flatMap((_, row) => results(text, columns, { ...options, rows: [row] })),
      together,
    )
    assert.doesNotMatch(together.map((result) => result?.message ?? result).join(), /undefined|\[object/i)
  },
  5000,
)
