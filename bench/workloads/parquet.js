import { DuckDBInstance } from '@duckdb/node-api'
import { duckdb, job, millrace, script } from '../harness/contenders.js'
import { cached, ordersCsv, where } from '../harness/inputs.js'

async function sql(statement) {
  const instance = await DuckDBInstance.create()
  const result = await (await instance.connect()).runAndReadAll(statement)
  instance.closeSync()
  return result.getRows()
}

const typed = (csv) => `read_csv('${csv}', types = {total: 'DECIMAL(18,2)', discount: 'DECIMAL(18,2)'})`

const digest = (path) => sql(`SELECT count(*), sum(hash(t)) FROM read_parquet('${path}', file_row_number = true) t`)

export default async function* ({ rows, isWanted }) {
  const csv = await ordersCsv(rows)
  const written = (name, from) => cached(name, (path) => sql(`COPY (FROM ${from}) TO '${path}' (FORMAT parquet)`))
  const input = await written(`orders-${rows}.parquet`, typed(csv))
  yield {
    name: 'Parquet filter to CSV',
    outputs: ['out.csv'],
    contenders: {
      Millrace: millrace('filter', where, input, '-o', 'out.csv'),
      DuckDB: duckdb(`COPY (FROM '${input}' WHERE ${where}) TO 'out.csv'`),
      hyparquet: script('peers/hyparquet.js', 'filter', input),
    },
  }
  yield {
    name: 'Parquet totals by region, reading two columns',
    outputs: ['out.csv'],
    contenders: {
      Millrace: job(
        { from: input, only: ['region', 'total'] },
        { aggregate: { total: 'SUM(total)' }, by: 'region' },
        { sort: 'region' },
        { to: 'out.csv' },
      ),
      DuckDB: duckdb(`COPY (SELECT region, sum(total) total FROM '${input}' GROUP BY 1 ORDER BY 1) TO 'out.csv'`),
    },
  }
  yield {
    name: 'CSV to Parquet',
    outputs: ['out.parquet'],
    digest,
    contenders: {
      Millrace: millrace('convert', csv, 'out.parquet'),
      DuckDB: duckdb(`COPY (FROM ${typed(csv)}) TO 'out.parquet'`),
      'uDSV + hyparquet-writer': script('peers/hyparquet.js', 'convert', csv),
    },
  }
  const copying = (name, from) => ({
    name,
    outputs: ['out.parquet'],
    digest,
    contenders: {
      Millrace: millrace('convert', from, 'out.parquet'),
      DuckDB: duckdb(`COPY (FROM '${from}') TO 'out.parquet'`),
    },
  })
  yield copying('Parquet to Parquet', input)
  const tenfold = 'Parquet to Parquet, ten times the rows'
  if (!isWanted(tenfold)) return
  yield copying(
    tenfold,
    await written(`orders-${rows}-tenfold.parquet`, `read_parquet([${Array(10).fill(`'${input}'`)}])`),
  )
}
