// Rows stay arrays of strings, which is uDSV's fastest form, and output goes out a chunk at a time.
import { createReadStream, openSync, writeSync } from 'node:fs'
import { inferSchema, initParser } from 'udsv'

const output = openSync('out.csv', 'w')
const quoted = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)
let parser
let text = ''

function onRow(row) {
  const [, , , region, , day, start, end, total] = row
  if (Number(total) >= 250 && (region === 'EU' || region === 'UK') && day >= start && day <= end) {
    text += `${row.map(quoted).join(',')}\n`
  }
  return true
}

for await (const chunk of createReadStream(process.argv[2], { encoding: 'utf8' })) {
  if (!parser) {
    const schema = inferSchema(chunk)
    parser = initParser(schema)
    text = `${schema.cols.map(({ name }) => name)}\n`
  }
  parser.chunk(chunk, parser.stringArrs, onRow)
  writeSync(output, text)
  text = ''
}
parser.end()
writeSync(output, text)
