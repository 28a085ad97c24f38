import { DuckDBInstance } from '@duckdb/node-api'
import fc from 'fast-check'
import { flow } from 'millrace'
import { textOf } from '../data/property.js'

/** The rows of some CSV text. */
export const csv = (text, options, flowOptions) => flow('test', flowOptions).from([text], { format: 'csv', ...options })

export const jsonl = (...lines) => flow().from([lines.map((line) => `${line}\n`).join('')], { format: 'jsonl' })

/** Runs a flow into a file of a workspace, and gives the file's text with the report. */
export async function written(space, port, name = 'out.csv', options = {}) {
  const report = await port.to(space.path(name)).run(options)
  return { text: space.read(name), report }
}

/** A flow whose error rows land in `errors`. */
export function withErrors() {
  const errors = []
  return { errors, options: { errors: (rows) => void errors.push(...rows) } }
}

const digits = (least, most) => fc.bigInt({ min: least, max: most })
const withPoint = (units, scale) => {
  const text = String(units < 0n ? -units : units).padStart(scale + 1, '0')
  return `${units < 0n ? '-' : ''}${scale > 0 ? `${text.slice(0, -scale)}.${text.slice(-scale)}` : text}`
}
const near = (centre) => digits(centre - 3n, centre + 3n)

/** For each column, its type in DuckDB and its values. They repeat often, and some are too long for a float. */
const kinds = {
  whole: ['BIGINT', fc.oneof(near(0n), near(2n ** 53n), near(-(2n ** 62n))).map(String)],
  amount: [
    'DECIMAL(38, 4)',
    fc
      .tuple(fc.oneof(digits(-120n, 120n), near(10n ** 20n), near(-(10n ** 17n)), near(4n * 10n ** 15n)), fc.nat(4))
      .map(([units, scale]) => withPoint(units, scale)),
  ],
  word: ['VARCHAR', textOf(['a', 'B', 'aaaaaaaa', ',', '"', '\n', 'é', '\uff21', '😀'], 3).filter(Boolean)],
  day: ['DATE', fc.constantFrom('1969-12-31', '1970-01-01', '2024-02-29', '0001-01-01', '9999-12-31')],
  ratio: ['DOUBLE', fc.constantFrom('0.1', '-0.7', '3', '1000000.3', '0')],
}

export const columns = Object.keys(kinds)

export const tables = fc.array(fc.tuple(...Object.values(kinds).map(([, values]) => fc.option(values, { freq: 5 }))), {
  maxLength: 80,
  size: 'max',
})

/** Threads start only for an input of many chunks, and then take long enough that few runs can have them. */
export const settings = fc.record({
  chunkBytes: fc.constantFrom(50, 300, 1000, 1 << 20),
  threads: fc.oneof({ arbitrary: fc.constant(1), weight: 9 }, { arbitrary: fc.constant(3), weight: 1 }),
})

const cellOf = (value) => (value === null ? '' : /[",\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value)

/** Each row's place, from 0, is in the column `id`. */
export const csvOfTable = (table) =>
  [['id', ...columns], ...table.map((row, id) => [id, ...row.map(cellOf)])].map((cells) => `${cells}\n`).join('')

/** Gives a function that runs a query over a table, which the query knows as `t`. */
export async function openDuckDb(t) {
  const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect()
  t.teardown(() => connection.closeSync())
  const types = Object.values(kinds).map(([type]) => type)
  await connection.run(`CREATE TABLE t (id INT, ${columns.map((name, at) => `${name} ${types[at]}`)})`)
  const literal = (value) => (value === null ? 'NULL' : `'${value}'`)
  return async (table, query) => {
    await connection.run('DELETE FROM t')
    const rows = table.map((row, id) => `(${id}, ${row.map(literal)})`)
    if (rows.length > 0) await connection.run(`INSERT INTO t VALUES ${rows}`)
    return (await connection.runAndReadAll(query)).getRowObjectsJson()
  }
}
