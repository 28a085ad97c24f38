import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { convert, formatValue } from '../../dist/lib/data/convert.js'
import { Problem } from '../../dist/lib/data/problem.js'
import { read } from '../../dist/lib/data/read.js'
import { allRows } from '../../dist/lib/data/rows.js'
import { valueAt } from '../../dist/lib/data/vector.js'
import { property, textOf } from './property.js'
import { csvSpans } from './spans.js'

const number = fc.oneof(
  textOf([...'00159.,- e'], 5),
  textOf([...'0123456789.'], 18),
  fc.stringMatching(/^-?0{0,3}[0-9]{0,20}[.,]?[0-9]{0,20}$/, { size: 'max' }),
  fc.constantFrom('-0.0000000000000000', '9007199254740992', '9223372036854775808', '-9223372036854775808'),
  fc.integer().map((n) => String(n / 100)),
)

const between = (min, max) => fc.date({ min: new Date(min), max: new Date(max), noInvalidDate: true })
const iso = fc
  .tuple(
    fc.oneof(between('0001-01-01', '9999-12-31'), between('1955-01-01', '2055-01-01')),
    fc.constantFrom(10, 10, 16, 19, 21, 24),
  )
  .map(([date, length]) => date.toISOString().slice(0, length))
const damaged = fc
  .tuple(iso, fc.nat(23), fc.constantFrom(...'01239-:/ Zé'))
  .map(([text, at, character]) => text.slice(0, at) + character + text.slice(at + 1))
const moment = fc.oneof(
  iso,
  damaged,
  fc.constantFrom('', '2023-02-29', '2024-02-29', '2024-04-31', '2024-00-10', '0000-01-01'),
)

const layout = fc.record({
  type: fc.constantFrom('untyped', 'text'),
  quoteAll: fc.boolean(),
  notation: fc.record({ decimal: fc.constantFrom('.', ',', 'plain', 'either') }),
})

for (const [type, cell] of Object.entries({
  int: number,
  decimal: number,
  float: number,
  date: moment,
  timestamp: moment,
})) {
  property(
    t,
    `scanning a ${type} gives what converting does`,
    [fc.array(cell, { minLength: 1, maxLength: 3 }), layout],
    (texts, traits) => {
      const problems = []
      const vector = read(csvSpans(texts, traits), type, allRows(texts.length), texts.length, (row, problem) => {
        problems[row] = problem
      })
      for (const [row, text] of texts.entries()) {
        const expected = convert(text, traits.type, type, traits.notation)
        assert.deepEqual(problems[row] ?? valueAt(vector, row), expected)
        if (vector.spelled && expected !== null)
          assert.equal(expected instanceof Problem || formatValue(expected, type), text)
      }
    },
    3000,
  )
}
