import { createReadStream } from 'node:fs'
import { parse } from 'fast-csv'
import pg from 'pg'

const BATCH_ROWS = 1000
const [input, url] = process.argv.slice(2)
const client = new pg.Client(url)
await client.connect()
await client.query('BEGIN')

const texts = new Map()
function insert(rows) {
  const tuples = () => rows.map((row, r) => `(${row.map((_, c) => `$${r * row.length + c + 1}`)})`)
  if (!texts.has(rows.length)) texts.set(rows.length, `INSERT INTO orders VALUES ${tuples()}`)
  const values = rows.flat().map((cell) => cell || null)
  return client.query({ name: `insert ${rows.length}`, text: texts.get(rows.length), values })
}

// The next rows are parsed while the server takes these.
let sent
let rows = []
for await (const row of createReadStream(input).pipe(parse({ skipRows: 1 }))) {
  if (rows.push(row) < BATCH_ROWS) continue
  await sent
  sent = insert(rows)
  rows = []
}
await sent
if (rows.length > 0) await insert(rows)
await client.query('COMMIT')
await client.end()
