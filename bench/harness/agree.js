import { createHash } from 'node:crypto'
import { DuckDBInstance } from '@duckdb/node-api'

const literal = (text) => `'${text.replaceAll("'", "''")}'`

const readers = {
  csv: (path) => `read_csv(${literal(path)}, header = true, all_varchar = true, quote = '"', escape = '"')`,
  jsonl: (path) => `read_json(${literal(path)}, format = 'newline_delimited')`,
}

/**
 * A digest of a CSV or JSON Lines file's column names, rows and row order. Quoting and the spelling of numbers are left
 * out of it, since peers write `0.10` as `0.1`; numbers count to six places.
 */
export async function digestOf(path, { ordered = true } = {}) {
  const instance = await DuckDBInstance.create()
  const connection = await instance.connect()
  const rows = readers[path.replace(/\.gz$/, '').split('.').at(-1)](path)
  const names = (await connection.runAndReadAll(`SELECT * FROM ${rows} LIMIT 0`)).columnNames()
  const cells = names.map((name) => {
    const cell = `"${name.replaceAll('"', '""')}"::VARCHAR`
    return `coalesce(round(try_cast(${cell} AS DOUBLE), 6)::VARCHAR, ${cell}, '')`
  })
  const row = `hash(${ordered ? 'row_number() OVER ()' : 0}, ${cells.join(', ')})`
  const result = await connection.runAndReadAll(`SELECT count(*), sum(h) FROM (SELECT ${row} h FROM ${rows})`)
  instance.closeSync()
  const [count, sum] = result.getRows()[0]
  return `${count} rows, ${createHash('sha256').update(`${names} ${sum}`).digest('hex').slice(0, 12)}`
}
