import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { decode } from '../../dist/connectors/formats/csv/decode.js'
import { judge, mergeJudgements } from '../../dist/lib/data/judge/judge.js'
import { valuesOf } from '../../dist/lib/data/vector.js'
import { storedFor, verdictOn } from '../../dist/lib/plan/verdict.js'
import { property, textOf } from '../data/property.js'

const moments = [
  '2024-02-29',
  '2023-02-29',
  '2024-01-01T10:00:00Z',
  '2024-01-01 10:00:00.5',
  '13/1/2024',
  '1/2/2024',
  '',
]
const afterOrder = [...moments, '1/13/2024', '30/2/2024', '2/3/24', '2/3/2024 0:00', ' 02/03/2024', '2/3/2024x']
const cells = fc.oneof(
  fc.array(textOf(['0', '1', '90', '123', '.', '.', ',', '-', '/', ':', 'é'], 5), { maxLength: 3 }),
  fc.array(fc.constantFrom(...moments), { maxLength: 4 }),
  fc.array(fc.constantFrom(...afterOrder), { maxLength: 3 }).map((rest) => ['13/1/2024', '1/2/2024', ...rest]),
)

function spansOf(cells) {
  const bytes = new Uint8Array(Buffer.from(cells.map((cell) => `${cell}\tand more\n`).join('')))
  return decode({ bytes, layout: { names: ['v', 'w'], delimiter: 9, nullValues: [] }, last: true }).batch.columns.get(
    'v',
  )
}

const outcomeOf = (judgement) => {
  const verdict = verdictOn(judgement)
  return [storedFor(verdict, true), verdict.notation]
}

property(
  t,
  'cells are judged alike as bytes and as text, together and apart',
  [cells],
  (cells) => {
    const rows = Int32Array.from(cells.keys())
    const expected = outcomeOf(judge(valuesOf('untyped', cells), rows))
    const spans = spansOf(cells)
    assert.deepEqual(outcomeOf(judge(spans, rows)), expected)
    const apart = Array.from(rows, (row) => judge(spans, Int32Array.of(row)))
    assert.deepEqual(outcomeOf(apart.reduceRight(mergeJudgements, judge(spans, rows.subarray(0, 0)))), expected)
  },
  5000,
)
