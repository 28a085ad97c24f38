// Sort, distinct, aggregate and profile on random tables with nulls, against DuckDB, in chunks of several sizes.

import assert from 'node:assert/strict'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import { property } from '../data/property.js'
import { stageOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'
import { columns, csvOfTable, openDuckDb, settings, tables } from './summary-support.js'

const query = await openDuckDb(t)
const space = workspace(t)
const declared = { whole: 'int', amount: 'decimal', day: 'date', ratio: 'float' }

/** Gives the rows that `build` makes of a table, and its stage's report. */
async function run(table, isTyped, options, build) {
  const rows = []
  const source = flow().from(space.write('in.csv', csvOfTable(table)), { columns: isTyped ? declared : {} })
  const report = await build(source, { id: 'it' })
    .to((some) => void rows.push(...some))
    .run(options)
  return { rows, stage: stageOf(report, 'it') }
}

const idsOf = (rows) => rows.map(({ id }) => Number(id))
const someColumns = (minLength) => fc.shuffledSubarray(columns, { minLength, maxLength: 3 })
/** An untyped key is its text, so numbers that can be spelled in two ways are keys only when they are declared. */
const keysFor = (names, isTyped) => names.filter((name) => isTyped || name !== 'amount')

const orders = fc.array(fc.constantFrom('', ' ASC', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST'), { minLength: 3 })

property(
  t,
  'sort is stable, and the same whether or not it spills',
  [tables, fc.boolean(), settings, someColumns(1), orders, fc.constantFrom(1024, 4096, 1 << 20)],
  async (table, isTyped, options, names, orders, memoryBytes) => {
    const terms = names.map((name, at) => name + orders[at])
    const asPostgres = terms.map((term) => term.replace(/DESC$/, 'DESC NULLS FIRST'))
    const expected = await query(table, `SELECT id FROM t ORDER BY ${asPostgres}, id`)
    const sorted = await run(table, isTyped, options, (rows, id) => rows.sort(terms, { ...id, memoryBytes }))
    const unsorted = await run(table, isTyped, { threads: 1 }, (rows) => rows)
    assert.deepEqual(
      sorted.rows,
      idsOf(expected).map((id) => unsorted.rows[id]),
    )
    assert.equal(sorted.stage.rowsOut.out, table.length)
  },
  40,
)

property(
  t,
  'distinct passes the first row with each key',
  [tables, fc.boolean(), settings, someColumns(2)],
  async (table, isTyped, options, names) => {
    const keys = keysFor(names, isTyped)
    const expected = await query(table, `SELECT min(id) AS id FROM t GROUP BY ${keys} ORDER BY 1`)
    const { rows, stage } = await run(table, isTyped, options, (rows, id) => rows.distinct(keys, id))
    assert.deepEqual(idsOf(rows), idsOf(expected))
    assert.equal(stage.rowsOut.out + stage.rowsOut.reject, table.length)
  },
  25,
)

/** Sets aside how a value is spelled. An untyped blank is null. */
const plain = (value) =>
  value === null || value === ''
    ? null
    : String(value)
        .replace(/(\.\d*?)0*$/, '$1')
        .replace(/\.$/, '')

const shared = [
  'COUNT(*)',
  ...columns.flatMap((name) => [`COUNT(${name})`, `MIN(${name})`, `MAX(${name})`]),
  ...['whole', 'word', 'day'].map((name) => `COUNT(DISTINCT ${name})`),
  'SUM(whole)',
  'SUM(amount)',
  'SUM(amount * 2) - MAX(amount) + COUNT(word)',
  "SUM(CASE WHEN word < 'b' THEN 1 ELSE 0 END)",
]
const calls = [
  ...shared.map((call) => [call, call]),
  ...columns.flatMap((name) => ['FIRST', 'LAST'].map((pick) => [`${pick}(${name})`, `${pick}(${name} ORDER BY id)`])),
]

property(
  t,
  'aggregate gives the groups in first-seen order',
  [tables, fc.boolean(), settings, someColumns(0)],
  async (table, isTyped, options, names) => {
    const by = keysFor(names, isTyped)
    const selected = [...by, ...calls.map(([, sql], at) => `${sql} AS c${at}`), 'AVG(amount) AS mean']
    const expected = await query(table, `SELECT ${selected} FROM t GROUP BY (${by}) ORDER BY min(id)`)
    const made = { ...Object.fromEntries(calls.map(([call], at) => [`c${at}`, call])), mean: 'AVG(amount)' }
    const { rows, stage } = await run(table, isTyped, options, (rows, id) =>
      rows.aggregate(made, { ...id, by: by.length > 0 ? by : undefined }),
    )
    const exact = ({ mean: _, ...row }) => Object.entries(row).map(([name, value]) => [name, plain(value)])
    assert.deepEqual(rows.map(exact), expected.map(exact))
    for (const [at, { mean }] of expected.entries()) {
      assert.ok(
        mean === null ? rows[at].mean === null : Math.abs(Number(rows[at].mean) - mean) <= 1e-12 * Math.abs(mean),
      )
    }
    assert.equal(stage.counts?.aggregated_rows.grouped ?? 0, table.length)
  },
  40,
)

property(
  t,
  'profile agrees on every figure that SQL has, and chunks change none',
  [tables, settings],
  async (table, options) => {
    const { profile } = (await run(table, false, options, (rows, id) => rows.profile('*', id))).stage
    const whole = (await run(table, false, { threads: 1 }, (rows, id) => rows.profile('*', id))).stage.profile
    assert.deepEqual(profile, whole)
    for (const name of columns) {
      const column = profile.columns.find((each) => each.name === name)
      const figures = [`count(${name}) AS count`, `min(${name}) AS min`, `max(${name}) AS max`]
      if (name !== 'amount') figures.push(`count(DISTINCT ${name}) AS "distinctCount"`)
      if (name === 'whole' || name === 'amount') figures.push(`sum(${name}) AS sum`)
      if (name === 'word') figures.push('min(length(word)) AS "minLength"', 'max(length(word)) AS "maxLength"')
      const [expected] = await query(table, `SELECT ${figures} FROM t`)
      for (const figure in expected)
        assert.equal(plain(column[figure]), plain(expected[figure]), `${figure} of ${name}`)
      const binned = column.histogram?.reduce((sum, { count }) => sum + count, 0)
      assert.equal(binned, name === 'word' || column.count === 0 ? undefined : column.count)
    }
  },
  20,
)
