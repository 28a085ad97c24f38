import { digestOf } from '../harness/agree.js'
import { duckdb, job } from '../harness/contenders.js'
import { ordersCsv } from '../harness/inputs.js'

const aggregate = { n: 'COUNT(*)', revenue: 'SUM(total)', mean: 'AVG(total)', latest: 'MAX(order_dt)' }
const selected = Object.entries(aggregate).map(([name, call]) => `${call} AS ${name}`)

export default async function* ({ rows }) {
  const input = await ordersCsv(rows)
  const exact = `read_csv('${input}', types = { total: 'DECIMAL(9, 2)' })`
  for (const [by, values] of Object.entries({ region: '5', customer_id: '110,000' })) {
    yield {
      name: `Aggregate by a key of ${values} values`,
      outputs: ['out.csv'],
      // DuckDB is spared putting its groups in first-seen order.
      digest: (path) => digestOf(path, { ordered: false }),
      contenders: {
        Millrace: job({ from: input }, { aggregate, by }, { to: 'out.csv' }),
        DuckDB: duckdb(`COPY (SELECT ${by}, ${selected} FROM ${exact} GROUP BY ${by}) TO 'out.csv'`),
      },
    }
  }
}
