import { DuckDBInstance } from '@duckdb/node-api'

const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect()

export const literal = (text) => `'${text.replaceAll("'", "''")}'`

/** The rows of a statement, as arrays of JSON values. */
export const sql = async (statement) => (await connection.runAndReadAll(statement)).getRowsJson()

export async function writeWithDuckDb(path, query, options = '') {
  await sql(`COPY (${query}) TO ${literal(path)} (FORMAT parquet${options && `, ${options}`})`)
  return path
}

export const typesIn = async (path) =>
  Object.fromEntries((await sql(`DESCRIBE FROM ${literal(path)}`)).map(([name, type]) => [name, type]))

/** Every cell as DuckDB prints it. */
export const textsIn = (path) => sql(`SELECT COLUMNS(*)::VARCHAR FROM ${literal(path)}`)

await sql("SET TimeZone = 'UTC'")
