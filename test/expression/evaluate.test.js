import t from 'tap'
import { defineFunction, evaluate, evaluateAsText, matches } from '../../dist/lib/expression/index.js'
import { json, results, untyped } from './support.js'

t.test('values come back as JavaScript sees them', async (t) => {
  const row = { Total: 250, Discount: 0.1, id: 2n ** 60n, at: new Date(0), tags: ['a'], ' Order Date ': '2024-01-05' }
  const cases = [
    ['Total * (1 - Discount)', 225],
    ['total + 0.5', 250.5],
    ['CAST(Total AS decimal(5, 2))', '250.00'],
    ['id + 1', 2n ** 60n + 1n],
    ["at + INTERVAL '1 s'", new Date(1000)],
    ['at < [order date]', true],
    ['"Order Date"::date + 1', '2024-01-06'],
    ['tags', ['a']],
    ['tags[1]', null],
    ["‘it’’s’ || 'O’Brien' || ’1′", 'it’sO’Brien1'],
  ]
  for (const [expression, expected] of cases) t.strictSame(evaluate(expression, row), expected, expression)
  t.same([evaluateAsText('1.50 * 2'), evaluateAsText('NULL'), evaluateAsText('tags', row)], ['3.00', 'null', '["a"]'])
  t.same(
    [matches('a > 1', { a: 2 }), matches('a > 1', { a: null }), matches('NOT a > 1', { a: null })],
    [true, false, false],
  )
})

t.test('words of the grammar can name columns where nothing else fits', async (t) => {
  t.equal(evaluate('end - from + date + größe + 名前', { end: 5, from: 1, date: 1, größe: 1, 名前: 1 }), 7)
})

t.test('a bad row throws an error with a code', async (t) => {
  t.throws(() => evaluate('1 / a', { a: 0 }), { code: 'division_by_zero' })
  t.throws(() => matches('a > 1', { a: 'two' }), { code: 'not_a_number', message: 'column a: "two" is not a number' })
})

t.test('parameters are values', async (t) => {
  const having = (params) => ({ params })
  t.equal(matches('a = :who', { a: 'x' }, having({ who: "x' OR '1'='1" })), false)
  t.equal(evaluate(':load.rows + 1', {}, having({ 'load.rows': 2 })), 3)
  t.equal(matches('a IN (:list, 5)', { a: 2 }, having({ list: [1, 2] })), true)
  t.equal(matches('a NOT IN (:list)', { a: null }, having({ list: [] })), true)
  t.throws(() => evaluate(':list + 1', {}, having({ list: [] })), /is a list/)
})

t.test('what was compiled for one call does not leak into the next', async (t) => {
  t.strictSame(
    [1, '1', 2].map((p) => evaluate(':p', {}, { params: { p } })),
    [1, '1', 2],
  )
  t.same(
    [{ a: 1 }, { A: 2 }, { A: 3, a: 4 }].map((row) => evaluate('a', row)),
    [1, 2, 4],
  )
  const giving = (value) => defineFunction({ name: 'F', parameters: [], returns: 'int', call: () => value })
  t.same(
    [1, 2].map((value) => evaluate('F()', {}, { functions: [giving(value)] })),
    [1, 2],
  )
})

t.test("a user's function", async (t) => {
  const using = (parameters, returns, call, name = 'f') => ({
    functions: [defineFunction({ name, parameters, returns, call })],
  })
  const calls = []
  const spy = using(['int', 'decimal', 'date', 'timestamp', 'json'], 'bool', (...values) => calls.push(values) > 0)
  t.equal(evaluate("F(a, 1.50, '2024-01-05', DATE '1970-01-01', a)", { a: '7' }, spy), true)
  t.equal(evaluate('F(a, 1, NULL, NULL, 1)', { a: 1 }, spy), null)
  t.strictSame(calls, [[7, '1.50', '2024-01-05', new Date(0), '7']], 'sees JavaScript values, and no null')

  t.equal(
    evaluate(
      "UPPER('a')",
      {},
      using(['text'], 'text', () => 'mine', 'upper'),
    ),
    'mine',
    'hides a built-in one',
  )
  t.equal(
    evaluate(
      'f()',
      {},
      using([], 'int', () => undefined),
    ),
    null,
  )
  t.throws(
    () =>
      evaluate(
        'f()',
        {},
        using([], 'int', () => 1.5),
      ),
    /the result of f: "1.5" is not a whole number/,
  )
  t.throws(
    () =>
      evaluate(
        'f()',
        {},
        using([], 'int', () => Promise.reject(new Error('late'))),
      ),
    /promise/,
  )
  t.throws(() => using(['txet'], 'int', () => 1), /unknown type txet/)

  let count = 0
  const counting = using([], 'int', () => ++count)
  t.same(
    results('f() BETWEEN 2 AND 2', { a: json([0, 0, 0]) }, counting),
    ['false', 'true', 'false'],
    'runs once a row',
  )

  const cause = new Error('refused')
  const throwing = using(['int'], 'int', (value) => {
    if (value === 2) throw cause
    return value
  })
  const [first, second] = results('f(a)', { a: untyped('int', ['1', '2']) }, throwing)
  t.same([first, second.code, second.message], ['1', 'function_threw', 'f threw: refused'])
  t.equal(second.cause, cause)
})
