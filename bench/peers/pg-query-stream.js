import { createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { format } from 'fast-csv'
import pg from 'pg'
import QueryStream from 'pg-query-stream'

const client = new pg.Client(process.argv[2])
await client.connect()
// Values stay text, which is all that CSV needs.
const types = { getTypeParser: () => (text) => text }
await pipeline(
  client.query(new QueryStream('SELECT * FROM orders', [], { batchSize: 1000, types })),
  format({ headers: true, includeEndRowDelimiter: true }),
  createWriteStream('out.csv'),
)
await client.end()
