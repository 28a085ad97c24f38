import { duckdb, job, millrace } from '../harness/contenders.js'
import { gzipped, narrowCsv, nestedJsonl, sparseCsv, sparseJsonl, visitFiles, visitsCsv } from '../harness/visits.js'

/** Dates that no one reads stay text in Millrace, so DuckDB is spared them too. */
const visitsIn = (path) => `read_csv('${path}', types = {seen_at: 'VARCHAR', signed_up: 'VARCHAR'})`

const filter = (input, condition, { table = `'${input}'`, output = 'out.csv' } = {}) => ({
  outputs: [output],
  contenders: {
    Millrace: millrace('filter', condition, input, '-o', output),
    DuckDB: duckdb(`COPY (FROM ${table} WHERE ${condition}) TO '${output}'`),
  },
})

const filterVisits = (input, condition, output) => filter(input, condition, { table: visitsIn(input), output })

const toJson = (input, how = '') => ({
  outputs: ['out.jsonl'],
  contenders: {
    Millrace: millrace('convert', input, 'out.jsonl'),
    DuckDB: duckdb(`COPY (FROM '${input}') TO 'out.jsonl' ${how}`),
  },
})

/** DuckDB would write every key that a record lacks, so both write the ones that are asked for. */
const pickFromJson = (input, condition, columns) => ({
  outputs: ['out.csv'],
  contenders: {
    Millrace: job({ from: input }, { filter: condition }, { select: columns }, { to: 'out.csv' }),
    DuckDB: duckdb(`COPY (SELECT ${columns} FROM '${input}' WHERE ${condition}) TO 'out.csv'`),
  },
})

function piped(input, condition) {
  const pipe = { from: input, to: 'out.csv' }
  return {
    outputs: ['out.csv'],
    contenders: {
      Millrace: { ...millrace('filter', condition), pipe },
      DuckDB: {
        ...duckdb(`COPY (FROM ${visitsIn('/dev/stdin')} WHERE ${condition}) TO '/dev/stdout' (FORMAT csv)`),
        pipe,
      },
    },
  }
}

export default async function* ({ rows, isWanted }) {
  const share = (parts) => Math.ceil(rows / parts)
  const visits = () => visitsCsv(share(3))
  const races = {
    'Numbers of 17 digits': async () => filterVisits(await visits(), 'latitude > 54.5'),
    'Two narrow columns': async () => filter(await narrowCsv(3 * rows), 'x > 800'),
    'Between two pipes': async () => piped(await visits(), 'price > 8000'),
    'From gzip': async () => filterVisits(await gzipped(await visits()), 'price > 8000'),
    'To gzip': async () => filterVisits(await visits(), 'price > 8000', 'out.csv.gz'),
    'Files of 50 rows': async () => filterVisits(`${await visitFiles(share(1000))}/*.csv`, 'price > 8000'),
    'Many scripts and dates to JSON Lines': async () =>
      toJson(await visits(), "(TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%S.%gZ')"),
    'Mostly blank cells to JSON Lines': async () => toJson(await sparseCsv(share(10))),
    'JSON Lines with mostly missing keys': async () =>
      pickFromJson(await sparseJsonl(share(3)), 'c4 > 500', ['id', 'c4', 'c7']),
    'Nested JSON Lines': async () =>
      filter(await nestedJsonl(share(3)), "who.place.city = 'Lima'", { output: 'out.jsonl' }),
  }
  for (const [name, race] of Object.entries(races))
    if (isWanted(name)) yield { name: `Other data: ${name}`, ...(await race()) }
}
