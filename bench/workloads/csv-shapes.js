import { duckdb, millrace } from '../harness/contenders.js'
import { ordersCsv, where } from '../harness/inputs.js'

const race = (name, input, condition = where) => ({
  name,
  outputs: ['out.csv'],
  contenders: {
    Millrace: millrace('filter', condition, input, '-o', 'out.csv'),
    DuckDB: duckdb(`COPY (FROM read_csv('${input}') WHERE ${condition}) TO 'out.csv'`),
  },
})

export default async function* ({ rows }) {
  yield race('CSV filter, every cell quoted', await ordersCsv(rows, { quoted: true }))
  yield race('CSV filter, CRLF', await ordersCsv(rows, { crlf: true }))
  yield race('CSV filter, 100 columns, a fifth of the rows', await ordersCsv(rows / 5, { extra: 89 }))
  yield race('CSV filter, LIKE', await ordersCsv(rows), "note LIKE '%delivery%'")
  // The bound is no product of the columns, so DuckDB's floats give the same rows as exact decimals.
  yield race('CSV filter, arithmetic', await ordersCsv(rows), 'total * (1 - discount) >= 750.00001')
}
