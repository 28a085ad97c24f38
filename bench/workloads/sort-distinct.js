import { installMissing } from '../../test/support/needs.js'
import { duckdb, job } from '../harness/contenders.js'
import { ordersCsv } from '../harness/inputs.js'

export default async function* ({ rows, isWanted }) {
  const input = await ordersCsv(rows)
  const hasMiller = installMissing({ program: 'mlr', debianPackage: 'miller' }).length === 0
  const race = (name, stage, verb, others) => ({
    name,
    outputs: ['out.csv'],
    contenders: {
      Millrace: job({ from: input }, stage, { to: 'out.csv' }),
      ...(hasMiller && { Miller: { command: ['sh', '-c', `mlr --csv ${verb} "$0" > out.csv`, input] } }),
      ...others,
    },
  })

  // The id breaks ties as a stable sort does.
  const sorted = (order) => duckdb(`COPY (FROM read_csv('${input}') ORDER BY ${order}, order_id) TO 'out.csv'`)
  yield race('Sort by a number', { sort: 'total DESC' }, 'sort -nr total', { DuckDB: sorted('total DESC') })
  yield race('Sort by text and a date', { sort: ['region', 'order_dt'] }, 'sort -f region -f order_dt', {
    DuckDB: sorted('region, order_dt'),
  })
  yield race('Distinct by a key of 110,000 values', { distinct: 'customer_id' }, 'head -n 1 -g customer_id')
  yield race('Distinct whole rows', { distinct: '*' }, 'uniq -a')
  const name = 'Sort ten times the rows'
  // Its input takes minutes to make.
  if (!isWanted(name)) return
  yield {
    name,
    contenders: { Millrace: job({ from: await ordersCsv(10 * rows) }, { sort: 'total DESC' }, { to: 'out.csv' }) },
  }
}
