import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readSheet } from 'read-excel-file/node'
import { millrace, script } from '../harness/contenders.js'
import { cached, ordersCsv, where } from '../harness/inputs.js'

async function digest(path) {
  const rows = await readSheet(path)
  return `${rows.length} rows, ${createHash('sha256').update(JSON.stringify(rows)).digest('hex').slice(0, 12)}`
}

export default async function* ({ rows: all }) {
  const rows = Math.ceil(all / 30)
  const csv = await ordersCsv(rows)
  // The library writes the input, with shared text, as Excel does.
  const input = await cached(`orders-${rows}-shared.xlsx`, (path) =>
    execFileSync(process.execPath, script('peers/excel-file.js', 'convert', csv, path).node),
  )
  yield {
    name: `Workbook filter to CSV, ${rows} rows`,
    outputs: ['out.csv'],
    contenders: {
      Millrace: millrace('filter', where, input, '-o', 'out.csv'),
      'read-excel-file': script('peers/excel-file.js', 'filter', input),
    },
  }
  yield {
    name: `CSV to workbook, ${rows} rows`,
    outputs: ['out.xlsx'],
    digest,
    contenders: {
      Millrace: millrace('convert', csv, 'out.xlsx'),
      'uDSV + write-excel-file': script('peers/excel-file.js', 'convert', csv),
    },
  }
}
