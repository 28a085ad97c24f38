import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { valuesOf } from '../../dist/lib/data/vector.js'
import { property, textOf } from '../data/property.js'
import { csvSpans, jsonSpans } from '../data/spans.js'
import { results, typed } from './support.js'

const letters = ['a', 'b', 'a', '"', ',', '\\', '\n', 'é', 'e\u0301', '😀', '～']
const text = textOf(letters, 4)
const cells = fc.array(fc.option(text), { minLength: 12, maxLength: 12 })
const comparator = fc.constantFrom('=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM')
const literal = (value) => `'${value}'`

const layouts = [
  (values) => csvSpans(values, { type: 'text' }),
  (values) => csvSpans(values, { type: 'text', quoteAll: true }),
  jsonSpans,
]

const textCondition = fc.oneof(
  comparator.map((operator) => `a ${operator} b`),
  fc.tuple(comparator, text).map(([operator, value]) => `a ${operator} ${literal(value)}`),
  fc.array(text, { minLength: 1, maxLength: 40, size: 'max' }).map((values) => `a IN (${values.map(literal)})`),
  textOf([...letters, '%', '%', '%', '%'], 5).map((pattern) => `a LIKE ${literal(pattern)} ESCAPE ''`),
)

property(
  t,
  'undecoded text gives what decoded text does',
  [textCondition, cells, cells],
  (condition, a, b) => {
    const expected = results(condition, { a: valuesOf('text', a), b: valuesOf('text', b) })
    for (const layout of layouts) assert.deepEqual(results(condition, { a: layout(a), b: layout(b) }), expected)
  },
  2000,
)

const plainLetters = ['a', 'b', '😀', '\n']

property(
  t,
  'LIKE agrees with a regular expression',
  [textOf([...plainLetters, '%', '_']), fc.array(textOf(plainLetters), { minLength: 8 })],
  (pattern, a) => {
    const regex = new RegExp(`^${pattern.replaceAll('%', '.*').replaceAll('_', '.')}$`, 'su')
    assert.deepEqual(
      results(`a LIKE '${pattern}'`, { a: csvSpans(a) }),
      a.map((value) => String(regex.test(value))),
    )
  },
)

const units = fc.oneof(
  fc.bigInt(-20n, 20n),
  fc.bigInt(2n ** 53n - 9n, 2n ** 53n + 9n),
  fc.bigInt(-(2n ** 56n), 2n ** 56n),
)
const decimal = fc.tuple(units, fc.oneof(fc.nat(2), fc.nat(30)))
const spelled = ([digits, scale]) => `${digits}e-${scale}`

/** A number, and another at or just beside it on a finer scale. */
const neighbours = fc.tuple(decimal, fc.nat(4), fc.bigInt(-1n, 1n)).map(([[digits, scale], finer, step]) => [
  [digits, scale],
  [digits * 10n ** BigInt(finer) + step, scale + finer],
])

property(
  t,
  'decimals compare exactly',
  [fc.oneof(neighbours, fc.tuple(decimal, decimal)), fc.boolean()],
  (pair, swapped) => {
    const [a, b] = swapped ? pair.toReversed() : pair
    const gap = a[0] * 10n ** BigInt(b[1]) - b[0] * 10n ** BigInt(a[1])
    const columns = { a: typed('decimal', [spelled(a)]), b: typed('decimal', [spelled(b)]) }
    for (const right of ['b', spelled(b)]) {
      const found = results(`CONCAT(a < ${right}, a IN (${right}), a > ${right})`, columns)
      assert.deepEqual(found, [`${gap < 0}${gap === 0n}${gap > 0}`])
    }
  },
  2000,
)

const operand = fc.tuple(fc.oneof(units, fc.bigInt(-2000n, 2000n), fc.bigInt(-(10n ** 14n), 10n ** 14n)), fc.nat(6))

property(
  t,
  'a quotient that is only rounded is what the whole quotient rounds to',
  [operand, operand, fc.constantFrom('ROUND(?, #)', 'TRUNC(?, #)', 'ROUND(?)', 'FLOOR(?)', 'CEILING(?)'), fc.nat(13)],
  (a, b, template, places) => {
    const rounded = (value) => template.replace('?', value).replace('#', places)
    const columns = { a: typed('decimal', [spelled(a)]), b: typed('decimal', [spelled(b)]) }
    const [quotient] = results('a / b', columns)
    const expected = quotient.code ? [quotient] : results(rounded('q'), { q: typed('decimal', [quotient]) })
    assert.deepEqual(results(rounded('a / b'), columns), expected)
  },
  4000,
)
