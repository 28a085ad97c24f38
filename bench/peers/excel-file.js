// The reference filter from a workbook to CSV, or CSV to a workbook, with the libraries used directly.
import { createReadStream, writeFileSync } from 'node:fs'
import { csvLine, isWanted, orderBlocks } from './typed-orders.js'

async function filter(path) {
  const { readSheet } = await import('read-excel-file/node')
  const [names, ...rows] = await readSheet(path)
  const wanted = rows.filter(([, , , region, , order_dt, start_dt, end_dt, total]) =>
    isWanted({ region, order_dt, start_dt, end_dt, total }),
  )
  const textOf = (cell) => (cell instanceof Date ? cell.toISOString().slice(0, 10) : cell)
  writeFileSync('out.csv', [names, ...wanted].map((row) => csvLine(row.map(textOf))).join(''))
}

const day = (cell) => new Date(cell)
const types = [Number, Number, String, String, String, day, day, day, Number, Number, String]

async function convert(path, output = 'out.xlsx') {
  const { default: writeWorkbook } = await import('write-excel-file/node')
  for await (const { names, rows } of orderBlocks(createReadStream(path, 'utf8'), Number.POSITIVE_INFINITY)) {
    const cells = rows.map((row) => row.map((cell, i) => types[i](cell)))
    await writeWorkbook([names, ...cells], { dateFormat: 'yyyy-mm-dd' }).toFile(output)
  }
}

await { filter, convert }[process.argv[2]](...process.argv.slice(3))
