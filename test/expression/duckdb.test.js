// Random expressions over random rows with nulls, against DuckDB. They keep to what it does as PostgreSQL does.

import assert from 'node:assert/strict'
import { DuckDBInstance } from '@duckdb/node-api'
import fc from 'fast-check'
import t from 'tap'
import { property, textOf } from '../data/property.js'
import { results, typed } from './support.js'

const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect()
t.teardown(() => connection.closeSync())

const ROWS = 8

const values = {
  int: fc.integer({ min: -9, max: 9 }).map(String),
  decimal: fc.integer({ min: -500, max: 500 }).map((cents) => (cents / 100).toFixed(2)),
  text: textOf(['a', 'b', 'B', ' ', 'ж', '😀'], 4),
  date: fc
    .date({ min: new Date('1899-01-01'), max: new Date('2101-01-01'), noInvalidDate: true })
    .map((date) => date.toISOString().slice(0, 10)),
  bool: fc.boolean().map(String),
}
const sqlTypes = { int: 'BIGINT', decimal: 'DECIMAL(30, 2)', text: 'TEXT', date: 'DATE', bool: 'BOOLEAN' }
const types = Object.keys(values)

const literal = (type, value) => `CAST(${value === null ? 'NULL' : `'${value}'`} AS ${sqlTypes[type]})`

/** For each type, the ways to compute one. `{type}` stands for an operand, and `{T}` for one of any single type. */
const recipes = {
  int: [
    '{int} + {int}',
    '{int} - {int}',
    '{int} * {int}',
    '- {int}',
    '{int} % 4',
    'ABS({int})',
    'CAST({decimal} AS BIGINT)',
    'LENGTH({text})',
    'STRPOS({text}, {text})',
    'YEAR({date})',
    'MONTH({date})',
    'WEEK({date})',
    '({date} - {date}) % 50',
  ],
  decimal: [
    '{decimal} + {decimal}',
    '{decimal} - {int}',
    '{decimal} * 1.5',
    'ROUND({decimal}, 1)',
    'TRUNC({decimal})',
    'FLOOR({decimal})',
    'CEIL({decimal})',
    'ABS({decimal})',
  ],
  text: [
    '{text} || {text}',
    'CONCAT({text}, {int})',
    'UPPER({text})',
    'LOWER({text})',
    'TRIM({text})',
    'RTRIM({text}, {text})',
    'LEFT({text}, {int} % 9)',
    'RIGHT({text}, {int} % 9)',
    'REPLACE({text}, {text}, {text})',
    'SUBSTRING({text}, 2, 2)',
    "LPAD({text}, 5, 'xy')",
    'MD5({text})',
  ],
  date: [
    '{date} + CAST({int} % 99 AS INT)',
    'LAST_DAY({date})',
    "CAST({date} + INTERVAL '13 months' AS DATE)",
    "CAST(DATE_TRUNC('week', {date}) AS DATE)",
  ],
  bool: [
    ...['=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM'].map((operator) => `{T} ${operator} {T}`),
    '{bool} AND {bool}',
    '{bool} OR {bool} AND NOT {bool}',
    '{bool} IS NOT TRUE',
    '{T} IS NULL',
    '{T} BETWEEN {T} AND {T}',
    '{T} NOT IN ({T}, {T}, {T})',
    '{int} < {decimal}',
    "{text} LIKE '%a_%'",
    "{text} ILIKE 'b%'",
    '{text} LIKE {text}',
    'STARTS_WITH({text}, {text})',
  ],
}
const choices = [
  'COALESCE({T}, {T})',
  'NULLIF({T}, {T})',
  'GREATEST({T}, {T}, {T})',
  'LEAST({T}, {T})',
  'CASE WHEN {bool} THEN {T} WHEN {bool} THEN {T} END',
  'CASE {int} WHEN {int} THEN {T} ELSE {T} END',
]

function expression(type, depth) {
  const leaf = fc.oneof(
    fc.constantFrom(`${type}1`, `${type}2`),
    fc.option(values[type]).map((value) => literal(type, value)),
  )
  if (depth === 0) return leaf
  const own = fc.tuple(fc.constantFrom(...recipes[type]), fc.constantFrom(...types))
  const chosen = fc.tuple(fc.constantFrom(...choices), fc.constant(type))
  const branch = fc.oneof(own, own, chosen).chain(([recipe, any]) => {
    const pieces = recipe.replaceAll('{T}', `{${any}}`).split(/\{(\w+)\}/)
    const filled = pieces.map((piece, index) => (index % 2 ? expression(piece, depth - 1) : fc.constant(piece)))
    return fc.tuple(...filled).map((parts) => `(${parts.join('')})`)
  })
  return fc.oneof(leaf, branch, branch, branch)
}

const names = types.flatMap((type) => [`${type}1`, `${type}2`])
const typeOf = (name) => name.slice(0, -1)
const table = fc.tuple(
  ...names.map((name) => fc.array(fc.option(values[typeOf(name)]), { minLength: ROWS, maxLength: ROWS })),
)

/** DuckDB gives a column one scale, where each of our values keeps its own. */
const withoutZeros = (text) => text?.replace(/(\.\d*?)0+$/, '$1').replace(/\.$/, '') ?? null

for (const type of types) {
  property(
    t,
    `${type} expressions`,
    [expression(type, 3), table],
    async (sql, cells) => {
      const rowAt = (_, row) => `(${row}, ${names.map((name, column) => literal(typeOf(name), cells[column][row]))})`
      const query = `SELECT CAST(${sql} AS TEXT) FROM (VALUES ${Array.from({ length: ROWS }, rowAt)}) t(n, ${names}) ORDER BY n`
      const expected = (await connection.runAndReadAll(query)).getColumns()[0]
      const found = results(
        sql,
        Object.fromEntries(names.map((name, column) => [name, typed(typeOf(name), cells[column])])),
      )
      const tidy = type === 'decimal' ? withoutZeros : (text) => text
      assert.deepEqual(found.map(tidy), expected.map(tidy))
    },
    100,
  )
}
