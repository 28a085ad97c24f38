import { duckdb, job, millrace, script } from '../harness/contenders.js'
import { ordersCsv, where } from '../harness/inputs.js'

export default async function* ({ rows }) {
  const input = await ordersCsv(rows)
  yield {
    name: 'CSV filter',
    outputs: ['out.csv'],
    contenders: {
      'Millrace, command line': millrace('filter', where, input, '-o', 'out.csv'),
      'Millrace, job file': job({ from: input }, { filter: where }, { to: 'out.csv' }),
      'Millrace, library': script('flows/filter.js', input, where),
      DuckDB: duckdb(`COPY (FROM read_csv('${input}') WHERE ${where}) TO 'out.csv'`),
      'uDSV loop': script('peers/udsv-filter.js', input),
      'fast-csv with Highland': script('peers/fast-csv-filter.js', input),
    },
  }
}
