import { digestOf } from '../harness/agree.js'
import { duckdb, job } from '../harness/contenders.js'
import { cached, dice, ordersCsv, writeLines } from '../harness/inputs.js'

/** The orders name 110,000 customers, so with fewer than that some have no match. */
function customersCsv(count) {
  const { pick } = dice(11)
  const segments = ['SMB', 'Enterprise', 'Consumer', 'Public']
  const line = (id) => `${id},${pick(segments)},${pick(['BE', 'DE', 'GB', 'US'])}\n`
  return cached(`customer-segments-${count}.csv`, (path) =>
    writeLines(path, 'customer_id,segment,country\n', count, line),
  )
}

const enrich = (orders, customers) =>
  job(
    { from: orders },
    { lookup: customers, match: 'customer_id', return: ['segment', 'country'] },
    { derive: { net: 'total * (1 - discount)' } },
    { to: 'out.csv' },
  )

export default async function* ({ rows }) {
  const [orders, customers] = [await ordersCsv(rows), await customersCsv(100_000)]
  yield {
    name: 'Lookup in 100,000 customers, and derive',
    outputs: ['out.csv'],
    // A join does not promise the order of its rows, so DuckDB is not held to it.
    digest: (path) => digestOf(path, { ordered: false }),
    contenders: {
      Millrace: enrich(orders, customers),
      DuckDB: duckdb(`COPY (
        SELECT orders.*, segment, country, total * (1 - discount) AS net
        FROM read_csv('${orders}') orders LEFT JOIN read_csv('${customers}') USING (customer_id)) TO 'out.csv'`),
    },
  }

  const many = Math.round((rows * 10) / 3)
  yield {
    name: `Lookup in ${many.toLocaleString('en-US')} customers`,
    contenders: { 'Millrace, large reference': enrich(orders, await customersCsv(many)) },
  }
}
