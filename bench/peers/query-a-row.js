// Looks each row up with a prepared statement of its own. Usage: query-a-row.js <input> <location>
import { createReadStream, createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { inferSchema, initParser } from 'udsv'

const [input, location] = process.argv.slice(2)
const select = 'SELECT segment, country FROM customers WHERE customer_id = $1'

async function connect() {
  if (location.startsWith('sqlite:')) {
    const { default: Libsql } = await import('libsql')
    const statement = new Libsql(location.slice('sqlite:'.length)).prepare(select.replace('$1', '?')).raw()
    return { find: (id) => statement.get([id]), close() {} }
  }
  const client = new (await import('pg')).default.Client(location)
  await client.connect()
  const find = async (id) =>
    (await client.query({ name: 'find', text: select, values: [id], rowMode: 'array' })).rows[0]
  return { find, close: () => client.end() }
}

const { find, close } = await connect()
async function* enriched(texts) {
  let parser
  const rows = []
  async function lines() {
    let block = ''
    for (const row of rows.splice(0)) block += `${row},${(await find(row[1])) ?? ','}\n`
    return block
  }
  yield 'click_id,customer_id,page,segment,country\n'
  for await (const text of texts) {
    parser ??= initParser(inferSchema(text))
    parser.chunk(text, parser.stringArrs, (row) => void rows.push(row))
    yield lines()
  }
  parser.end()
  yield lines()
}
await pipeline(createReadStream(input, 'utf8'), enriched, createWriteStream('out.csv'))
await close()
