import { readdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { digestOf } from '../harness/agree.js'
import { duckdb, job } from '../harness/contenders.js'
import { ordersCsv } from '../harness/inputs.js'

/** DuckDB has a hash of its own and names a folder after each value, so the files are compared together, in any order. */
async function digest(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.csv'))
  for (const [index, name] of files.entries()) renameSync(join(folder, name), join(folder, `part-${index}.csv`))
  return `${files.length} files, ${await digestOf(join(folder, '*.csv'), { ordered: false })}`
}

export default async function* ({ rows }) {
  const input = await ordersCsv(rows)
  const copy = (columns, by, more = '', reading = '') =>
    duckdb(
      `COPY (SELECT ${columns} FROM read_csv('${input}'${reading})) TO 'out' (FORMAT csv, PARTITION_BY (${by})${more})`,
    )
  const hashed = '*, hash(customer_id) % 8 AS link'
  yield {
    name: 'Hash partition into 8 files',
    outputs: ['out'],
    digest,
    contenders: {
      Millrace: job({ from: input }, { partition: 'customer_id', count: 8 }, { to: 'out/{_link}.csv' }),
      DuckDB: copy(hashed, 'link'),
      'DuckDB, all text': copy(hashed, 'link', '', ', all_varchar = true'),
    },
  }
  yield {
    name: 'A file for each of 5 regions',
    outputs: ['out'],
    digest,
    contenders: {
      Millrace: job({ from: input }, { to: 'out/{region}.csv' }),
      'DuckDB, all text': copy('*', 'region', ', WRITE_PARTITION_COLUMNS true', ', all_varchar = true'),
    },
  }
  // With fewer open files than values, DuckDB would write several files for each.
  const open = 'SET partitioned_write_max_open_files = 1000'
  const byDay = `(FORMAT csv, PARTITION_BY (order_dt), WRITE_PARTITION_COLUMNS true)`
  yield {
    name: 'A file for each of 1,000 days',
    outputs: ['out'],
    digest,
    contenders: {
      Millrace: job({ from: input }, { to: 'out/{order_dt}.csv' }),
      'DuckDB, all text': duckdb(open, `COPY (FROM read_csv('${input}', all_varchar = true)) TO 'out' ${byDay}`),
    },
  }
}
