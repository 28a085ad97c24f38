// Runs its arguments as SQL, on every core.
import { DuckDBInstance } from '@duckdb/node-api'

const connection = await (await DuckDBInstance.create()).connect()
for (const statement of process.argv.slice(2)) await connection.run(statement)
