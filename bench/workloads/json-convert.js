import { duckdb, job, millrace } from '../harness/contenders.js'
import { ordersCsv } from '../harness/inputs.js'
import { ordersJsonl, orderTypes, sqlColumns } from '../peers/json-orders.js'

export default async function* ({ rows }) {
  const csv = await ordersCsv(rows)
  yield {
    name: 'CSV to JSON Lines, declared',
    outputs: ['out.jsonl'],
    contenders: {
      Millrace: job({ from: csv, columns: orderTypes }, { to: 'out.jsonl' }),
      DuckDB: duckdb(`COPY (FROM read_csv('${csv}', header = true, columns = ${sqlColumns})) TO 'out.jsonl'`),
    },
  }
  yield {
    name: 'CSV to JSON Lines, judged',
    outputs: ['out.jsonl'],
    contenders: {
      Millrace: millrace('convert', csv, 'out.jsonl'),
      DuckDB: duckdb(`COPY (FROM read_csv('${csv}')) TO 'out.jsonl'`),
    },
  }
  const jsonl = await ordersJsonl(rows)
  yield {
    name: 'JSON Lines to CSV',
    outputs: ['out.csv'],
    contenders: {
      Millrace: millrace('convert', jsonl, 'out.csv'),
      DuckDB: duckdb(`COPY (FROM read_json('${jsonl}', format = 'newline_delimited')) TO 'out.csv'`),
    },
  }
}
