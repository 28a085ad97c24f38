// Cuts only the fields that the condition needs, and the rest for the lines that meet it. It checks nothing.
import { createReadStream, openSync, writeSync } from 'node:fs'

const fields = JSON.parse(process.argv[3])
const [, , , region, , day, start, end, total] = fields
const cut = (line, { position, length }) => line.slice(position - 1, position - 1 + length).trim()
const quoted = (cell) => (/[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)

function meets(line) {
  const place = cut(line, region)
  if ((place !== 'EU' && place !== 'UK') || Number(cut(line, total)) < 250) return false
  const ordered = cut(line, day)
  return ordered >= cut(line, start) && ordered <= cut(line, end)
}

const output = openSync('out.csv', 'w')
writeSync(output, `${fields.map(({ name }) => name)}\n`)
let rest = ''
for await (const chunk of createReadStream(process.argv[2], { encoding: 'utf8' })) {
  const lines = (rest + chunk).split('\n')
  rest = lines.pop()
  let text = ''
  for (const line of lines) if (meets(line)) text += `${fields.map((field) => quoted(cut(line, field)))}\n`
  writeSync(output, text)
}
