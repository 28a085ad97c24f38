import { duckdb, millrace, script } from '../harness/contenders.js'
import { where } from '../harness/inputs.js'
import { ordersJsonl } from '../peers/json-orders.js'

export default async function* ({ rows }) {
  const input = await ordersJsonl(rows)
  yield {
    name: 'JSON Lines filter',
    outputs: ['out.jsonl'],
    contenders: {
      Millrace: millrace('filter', where, input, '-o', 'out.jsonl'),
      DuckDB: duckdb(`COPY (FROM read_json('${input}', format = 'newline_delimited') WHERE ${where}) TO 'out.jsonl'`),
      'JSON.parse loop': script('peers/json-parse-filter.js', input),
    },
  }
}
