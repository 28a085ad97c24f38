import assert from 'node:assert/strict'
import { Readable } from 'node:stream'
import fc from 'fast-check'
import t from 'tap'
import { property } from '../../data/property.js'
import { csvOf } from '../../support/flows.js'
import { workspace } from '../../support/workspace.js'
import { judged } from './support.js'

const TODAY = '2024-06-15'
const BROKEN = new Error('the row cannot be judged')

function numberIn(cell) {
  if (cell === 'x') throw BROKEN
  return cell === '' || cell === null ? null : Number(cell)
}

/** Each check, as an expression and as plain JavaScript. */
const checks = {
  'a > 1': ({ a }) => numberIn(a) > 1,
  'a IS NULL': ({ a }) => a === '',
  'ISNUMERIC(a)': ({ a }) => /\d/.test(a),
  'b % 2 = 0': ({ b }) => b !== '' && b % 2 === 0,
  'a + b <= :most': ({ a, b }) => numberIn(a) !== null && b !== '' && Number(a) + Number(b) <= 3,
  "c = 'p' OR b < 2": ({ b, c }) => c === 'p' || (b !== '' && b < 2),
  "c LIKE 'p%'": ({ c }) => c.startsWith('p'),
}

const actions = [
  ['c', "'pq'", () => 'pq'],
  ['c', "c || 'z'", ({ c }) => `${c}z`],
  ['b', 'COALESCE(b, 0) + 1', ({ b }) => `${Number(b) + 1}`],
  ['note', "'seen ' || id", ({ id }) => `seen ${id}`],
]

const day = fc.option(fc.constantFrom('2024-06-14', TODAY, '2024-06-16'), { nil: undefined, freq: 2 })
const { combination } = fc.letrec((tie) => ({
  combination: fc.record({
    needs: fc.constantFrom('all', 'any'),
    items: fc.array(tie('item'), { minLength: 1, maxLength: 3 }),
  }),
  item: fc.oneof(
    { maxDepth: 2 },
    { weight: 3, arbitrary: fc.constantFrom(...Object.keys(checks)) },
    { weight: 1, arbitrary: tie('combination') },
  ),
}))
const someActions = fc.uniqueArray(fc.constantFrom(...actions), { maxLength: 2, selector: ([column]) => column })
const groups = fc.array(
  fc.record({
    combination,
    days: fc.tuple(day, day).map(([from, until]) => (from > until ? [until, from] : [from, until])),
    dependsOn: fc.array(fc.tuple(fc.nat(), fc.constantFrom('passed', 'failed')), { maxLength: 2 }),
    passed: someActions,
    failed: someActions,
  }),
  { minLength: 1, maxLength: 4 },
)
const cells = fc.tuple(
  fc.constantFrom('0', '1', '2', '3', '2', '', 'x'),
  fc.constantFrom('0', '1', '2', ''),
  fc.constantFrom('p', 'pq', 'q', ''),
)

const dependenciesOf = ({ dependsOn }, index) =>
  Object.fromEntries(index > 0 ? dependsOn.map(([other, outcome]) => [`g${other % index}`, outcome]) : [])

function ruleSetOf(groups) {
  const written = (item, id) =>
    typeof item === 'string'
      ? { id, check: item, message: 'c is {c}', passMessage: 'row {id}' }
      : { [item.needs]: item.items.map((each, index) => written(each, `${id}${index}`)) }
  const setting = (list) => Object.fromEntries(list.map(([column, expression]) => [column, expression]))
  return {
    groups: groups.map((group, index) => ({
      id: `g${index}`,
      validFrom: group.days[0],
      validUntil: group.days[1],
      dependsOn: dependenciesOf(group, index),
      ...written(group.combination, 'r'),
      onPass: setting(group.passed),
      onFail: setting(group.failed),
    })),
  }
}

/** One row at a time, with nothing of Millrace. */
function model(groups, input) {
  const row = { ...input }
  const [outcomes, details] = [{}, []]
  let acted = 0
  for (const [index, group] of groups.entries()) {
    const [from = TODAY, until = TODAY] = group.days
    const isDue =
      from <= TODAY &&
      TODAY <= until &&
      Object.entries(dependenciesOf(group, index)).every(([id, outcome]) => outcomes[id] === outcome)
    const own = []
    function passes(item, id) {
      if (typeof item !== 'string') {
        const results = item.items.map((each, index) => passes(each, `${id}${index}`))
        return item.needs === 'all' ? results.every(Boolean) : results.some(Boolean)
      }
      const passed = isDue ? checks[item](row) : null
      own.push([id, isDue ? !passed : null, isDue ? (passed ? `row ${row.id}` : `c is ${row.c}`) : null])
      return passed
    }
    const passed = passes(group.combination, 'r')
    const outcome = isDue ? (passed ? 'passed' : 'failed') : 'skipped'
    outcomes[`g${index}`] = outcome
    for (const [rule, failed, message] of own) {
      details.push([...Object.values(input), `g${index}`, isDue ? !passed : null, rule, failed, message])
    }
    for (const [column, , compute] of group[outcome] ?? []) {
      row[column] = compute(row)
      acted++
    }
  }
  const count = (outcome) => Object.values(outcomes).filter((each) => each === outcome).length
  const failures = details.filter((detail) => detail.at(-2)).length
  const counts = [groups.length, count('failed'), count('skipped'), details.length, failures, acted]
  return { port: count('failed') > 0 ? 'reject' : 'out', row: summaryOf(row, counts), details }
}

const summaryOf = ({ id, a, b, c, note }, counts) => [id, a, `${b ?? ''}`, c, note ?? null, ...counts]

function expectedOf(groups, rows) {
  const expected = { out: [], reject: [], error: [], details: [] }
  for (const [id, [a, b, c]] of rows.entries()) {
    try {
      const { port, row, details } = model(groups, { id: `${id}`, a, b, c })
      expected[port].push(row)
      expected.details.push(...details)
    } catch (thrown) {
      if (thrown !== BROKEN) throw thrown
      expected.error.push(id + 2)
    }
  }
  return expected
}

async function actualOf(groups, source, run, details) {
  const options = {
    from: { format: 'csv' },
    asOf: ':today',
    details,
    run: { ...run, params: { today: TODAY, most: 3 } },
  }
  const ports = await judged(source, ruleSetOf(groups), options)
  const summary = (row) => summaryOf(row, Object.values(row).slice(-6))
  return {
    out: ports.out.map(summary),
    reject: ports.reject.map(summary),
    error: ports.error.map(({ position }) => position),
    details: ports.details?.map(Object.values),
  }
}

const textOf = (rows) =>
  csvOf(
    'id,a,b,c',
    rows.map((row, id) => [id, ...row].join()),
  )

property(
  t,
  'every port gives what a model of one row at a time does',
  [groups, fc.array(cells, { minLength: 1, maxLength: 30, size: 'max' }), fc.constantFrom(16, 64, 4096), fc.boolean()],
  async (groups, rows, chunkBytes, details) => {
    const expected = expectedOf(groups, rows)
    const actual = await actualOf(
      groups,
      Readable.from([Buffer.from(textOf(rows))], { objectMode: false }),
      { chunkBytes },
      details,
    )
    assert.deepEqual(actual, { ...expected, details: details ? expected.details : undefined })
  },
  200,
)

t.test('and so it does on threads, and with too many rules to detail a batch at once', async (t) => {
  const rows = fc.sample(cells, { seed: 1, numRuns: 3000 })
  const path = workspace(t).write('in.csv', textOf(rows))
  for (const count of [1, 8]) {
    const set = fc.sample(groups, { seed: 2, numRuns: count }).flat()
    const expected = expectedOf(set, rows)
    t.equal(expected.details.length > 32 * rows.length, count > 1)
    assert.deepEqual(await actualOf(set, path, { threads: 3, chunkBytes: count > 1 ? 16_384 : 256 }, true), expected)
  }
})
