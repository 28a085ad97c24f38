import { duckdb, job } from '../harness/contenders.js'
import { visitsCsv } from '../harness/visits.js'

/** For each family of functions, the columns to derive. A pair is Millrace's spelling, and then DuckDB's. */
const families = {
  'Text functions': ['UPPER(name)', "SPLIT_PART(email, '@', 2)", "CONCAT(LEFT(city, 3), '-', LENGTH(url))"],
  'Regular expressions and ILIKE': ["REGEXP_REPLACE(url, '[0-9]+', 'N', 'g')", "name ILIKE '%garcía%'"],
  // Halves never arise, so DuckDB's floats round as exact decimals do.
  'Number functions': ['ROUND(price * 1.21 + 0.00001, 2)', 'FLOOR(price / seconds)', 'SQRT(seconds)'],
  'Date functions': [
    'HOUR(seen_at)',
    "DATEDIFF('day', signed_up, seen_at)",
    "CAST(DATE_TRUNC('month', seen_at) AS date)",
  ],
  'TO_DATE and TO_CHAR': [
    ["TO_DATE(signed_up, 'DD/MM/YYYY')", 'signed_up'],
    ["TO_CHAR(seen_at, 'DD Mon YYYY HH24:MI')", "strftime(seen_at, '%d %b %Y %H:%M')"],
  ],
  'CASE and COALESCE': [
    "CASE WHEN price > 5000 THEN 'high' WHEN city = 'Lima' THEN name ELSE 'low' END",
    "COALESCE(referrer, 'none')",
  ],
  SHA256: ['SHA256(email)'],
  // DuckDB counts bytes, so the texts are ASCII.
  LEVENSHTEIN: ["LEVENSHTEIN(visit, '0123abcd-4567ef89')"],
}

export default async function* ({ rows }) {
  const input = await visitsCsv(Math.ceil(rows / 3))
  const table = `read_csv('${input}', types = {seen_at: 'TIMESTAMP'})`
  for (const [name, expressions] of Object.entries(families)) {
    const columns = expressions.map((spellings, index) => [`x${index}`, [spellings].flat()])
    const derive = Object.fromEntries(columns.map(([column, [ours]]) => [column, ours]))
    const selected = columns.map(([column, [ours, theirs = ours]]) => `${theirs} AS ${column}`)
    yield {
      name: `Derive: ${name}`,
      outputs: ['out.csv'],
      contenders: {
        Millrace: job({ from: input }, { derive }, { select: Object.keys(derive) }, { to: 'out.csv' }),
        DuckDB: duckdb(`COPY (SELECT ${selected} FROM ${table}) TO 'out.csv'`),
      },
    }
  }
}
