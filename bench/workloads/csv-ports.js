import { duckdb, job, millrace } from '../harness/contenders.js'
import { ordersCsv, where } from '../harness/inputs.js'

/** DuckDB writes one file a statement, so it must read the input again or keep it. Both ways are timed. */
function duckdbWays(input, conditions) {
  const copies = (table) =>
    Object.entries(conditions).map(([file, condition]) => `COPY (FROM ${table} WHERE ${condition}) TO '${file}'`)
  return {
    'DuckDB, a pass for each file': duckdb(...copies(`read_csv('${input}')`)),
    'DuckDB, through a table': duckdb(`CREATE TEMP TABLE orders AS FROM read_csv('${input}')`, ...copies('orders')),
  }
}

export default async function* ({ rows }) {
  const input = await ordersCsv(rows)
  yield {
    name: 'CSV filter with rejects',
    outputs: ['out.csv', 'rest.csv'],
    contenders: {
      Millrace: millrace('filter', where, input, '-o', 'out.csv', '--reject', 'rest.csv'),
      ...duckdbWays(input, { 'out.csv': where, 'rest.csv': `(${where}) IS NOT TRUE` }),
    },
  }

  const links = { '0.csv': where, '1.csv': "status = 'RETURNED'", '2.csv': "region = 'US' AND total < 500" }
  const sinks = Object.keys(links).map((to, link) => ({ input: `orders.${link}`, to }))
  yield {
    name: 'Route to three links',
    outputs: Object.keys(links),
    contenders: {
      Millrace: job({ from: input }, { id: 'orders', route: Object.values(links) }, ...sinks),
      ...duckdbWays(input, links),
    },
  }
}
