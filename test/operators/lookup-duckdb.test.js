import assert from 'node:assert/strict'
import { DuckDBInstance } from '@duckdb/node-api'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import { property } from '../data/property.js'
import { csvOf, stageOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const duckdb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect()
const { path, write, read } = workspace(t)

const orNull = (arbitrary) => fc.option(arbitrary, { freq: 8 })
const name = orNull(fc.constantFrom('a', 'A', 'ab', 'a,b', 'say "a"', 'é', 'a rather long key', 'two\nlines'))
const code = orNull(fc.constantFrom('1', '01', '2', '2.0', '10'))
const amount = orNull(fc.integer({ min: -20, max: 120 }).map((tenths) => `${tenths / 10}`))
const table = (columns) =>
  fc.array(fc.record(columns), { size: 'medium' }).map((rows) => rows.map((row, n) => ({ n: `${n}`, ...row })))

const settings = fc.record({
  match: fc.constantFrom(['name'], ['code'], ['name', 'code'], []),
  typed: fc.boolean(),
  ranged: fc.boolean(),
  upperBound: fc.constantFrom('included', 'excluded'),
  onMiss: fc.constantFrom('pass', 'reject'),
  onDuplicate: fc.constantFrom('first', 'last', 'all'),
  kind: fc.constantFrom('file', 'array', 'full', 'partial', 'none'),
  chunkBytes: fc.constantFrom(64, 300, 1 << 16),
  threads: fc.constantFrom(1, 1, 1, 1, 1, 2),
})

function writeCsv(file, names, rows) {
  const cell = (text) => (/[",\n]/.test(text ?? '') ? `"${text.replaceAll('"', '""')}"` : (text ?? ''))
  write(
    file,
    csvOf(
      names,
      rows.map((row) => names.map((each) => cell(row[each]))),
    ),
  )
  return inDuckdb(file)
}

const inDuckdb = (file) =>
  `read_csv('${path(file)}', header = true, all_varchar = true, delim = ',', quote = '"', escape = '"')`
const rowsOf = async (query) => (await duckdb.runAndReadAll(query)).getRows()

function joined(ours, theirs, { match, typed, ranged, upperBound, onMiss, onDuplicate }) {
  const number = (column) => `${column}::DECIMAL(9, 1)`
  const conditions = match.map((key) =>
    typed && key === 'code' ? `${number('o.code')} = ${number('t.code')}` : `o.${key} = t.${key}`,
  )
  if (ranged) {
    const below = upperBound === 'included' ? '<=' : '<'
    conditions.push(
      `${number('amount')} >= coalesce(${number('low')}, -99)`,
      `${number('amount')} ${below} coalesce(${number('high')}, 99)`,
    )
  }
  const one = `QUALIFY row_number() OVER (PARTITION BY o.n ORDER BY t.n::INT ${onDuplicate === 'last' ? 'DESC' : ''}) = 1`
  return rowsOf(`SELECT o.n, t.n, t.note FROM ${ours} o ${onMiss === 'pass' ? 'LEFT' : ''} JOIN ${theirs} t
    ON ${conditions.join(' AND ')} ${onDuplicate === 'all' ? '' : one} ORDER BY o.n::INT, t.n::INT`)
}

property(
  t,
  'every kind of reference and cache gives the rows of DuckDB’s join',
  [table({ name, code, amount }), table({ name, code, low: amount, high: amount, note: name }), settings],
  async (ours, theirs, given) => {
    const { match, typed, kind, chunkBytes, threads, upperBound, onMiss, onDuplicate } = given
    const ranged = given.ranged || match.length === 0
    const expected = await joined(
      writeCsv('in.csv', ['n', 'name', 'code', 'amount'], ours),
      writeCsv('ref.csv', ['n', 'name', 'code', 'low', 'high', 'note'], theirs),
      { ...given, ranged },
    )

    const equal = (key, row) =>
      match.every(
        (part) =>
          (typed && part === 'code' ? Number : String)(key[part]) ===
          (typed && part === 'code' ? Number : String)(row[part]),
      )
    const fetch = async (keys) => theirs.filter((row) => keys.some((key) => equal(key, row)))
    const isFetched = !['file', 'array'].includes(kind) && match.length > 0
    const rows = flow()
      .from(path('in.csv'))
      .lookup(isFetched ? fetch : kind === 'array' ? theirs : path('ref.csv'), {
        id: 'lookup',
        match,
        return: { their_n: 'n', note: 'note' },
        columns: { ...(typed && { code: 'int' }), ...((isFetched || typed) && { low: 'decimal', high: 'decimal' }) },
        ...(ranged && { between: { amount: ['low', 'high'] } }),
        ...(isFetched && { cache: kind, size: 3, batchSize: 2, missTtl: typed ? '1h' : 0 }),
        upperBound,
        onMiss,
        onDuplicate,
      })
    const report = await rows.to(path('out.csv')).run({ chunkBytes, threads })
    assert.deepEqual(await rowsOf(`SELECT n, their_n, note FROM ${inDuckdb('out.csv')}`), expected, read('out.csv'))

    const { rowsIn, rowsOut, counts } = stageOf(report, 'lookup')
    const { hit = 0, miss = 0 } = counts?.lookup_requests ?? {}
    const matched = new Set(expected.filter((row) => row[1] !== null).map(([n]) => n)).size
    assert.deepEqual([rowsIn, hit, miss], [ours.length, matched, ours.length - matched])
    assert.deepEqual(rowsOut, { out: expected.length, reject: onMiss === 'reject' ? miss : 0, error: 0 })
  },
  100,
)
