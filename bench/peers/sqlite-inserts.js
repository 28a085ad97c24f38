import { createReadStream } from 'node:fs'
import { parse } from 'fast-csv'
import Libsql from 'libsql'

const [input, file] = process.argv.slice(2)
const database = new Libsql(file)
const insert = database.prepare(`INSERT INTO orders VALUES (${Array(11).fill('?')})`)
database.exec('BEGIN')
createReadStream(input)
  .pipe(parse({ skipRows: 1 }))
  .on('data', (row) => insert.run(row.map((cell) => cell || null)))
  .on('end', () => database.exec('COMMIT'))
