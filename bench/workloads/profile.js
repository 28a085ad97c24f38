import { readFileSync } from 'node:fs'
import { duckdb, script } from '../harness/contenders.js'
import { ordersCsv } from '../harness/inputs.js'

/** The figures that both work out exactly. DuckDB estimates every distinct count. */
function digest(path) {
  const columns = JSON.parse(readFileSync(path, 'utf8'))
  const plain = (value) => (value === null || Number.isNaN(Number(value)) ? value : Number(value).toFixed(2))
  return JSON.stringify(columns.map((column) => ['name', 'min', 'max', 'nulls'].map((figure) => plain(column[figure]))))
}

export default async function* ({ rows }) {
  const input = await ordersCsv(rows)
  const figures = 'column_name AS name, null_percentage AS nulls, *'
  yield {
    name: 'Profile of every column',
    outputs: ['out.json'],
    digest,
    contenders: {
      Millrace: script('flows/profile.js', input),
      DuckDB: duckdb(`COPY (SELECT ${figures} FROM (SUMMARIZE FROM read_csv('${input}'))) TO 'out.json' (ARRAY)`),
    },
  }
}
