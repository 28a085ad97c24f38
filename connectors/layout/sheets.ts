import { readFile, stat } from 'node:fs/promises'
import { extname } from 'node:path'
import { Readable } from 'node:stream'
import { readerOfStream } from '../../lib/component/byte-reader.js'
import { codeOf, Fault } from '../../lib/component/errors.js'
import { Lookahead } from '../../lib/component/lookahead.js'
import type { Zod } from '../../lib/component/options.js'
import { cellsOf, firstRecords } from '../formats/csv/first-records.js'
import { isBlank } from '../formats/csv/header.js'
import { readOptions } from '../formats/csv/options.js'
import { quoteProblems } from '../formats/csv/problems.js'
import { recordReader } from '../formats/csv/reader.js'
import type { CsvRecord } from '../formats/csv/record.js'
import { skipLines } from '../formats/csv/skip-lines.js'

const LARGEST_LAYOUT = 8 << 20
const MOST_LINES = 20_000

export interface SheetLine {
  line: number
  cells: string[]
}

/** The lines that hold something. A CSV file is one sheet with no name. */
export interface Sheet {
  name?: string
  lines: SheetLine[]
}

async function csvSheet(file: Buffer, z: Zod): Promise<Sheet> {
  const { decodeBuffer } = await import('encoding-sniffer')
  const text = decodeBuffer(file, { userEncoding: 'utf-8' })
  if (/[\ufffd\0]/.test(text)) throw new Fault('it is not UTF-8', { hint: 'Save it as CSV in UTF-8, or as .xlsx.' })
  const input = new Lookahead(readerOfStream(Readable.from([text])), false)
  while (!input.ended) await input.more()
  let { line, delimiter } = await skipLines(input, 0, LARGEST_LAYOUT)
  const { syntax } = await firstRecords(input, readOptions(z).parse({ delimiter }), line, LARGEST_LAYOUT)
  const readRecord = recordReader(syntax)
  const lines: SheetLine[] = []
  for (let at = 0; at < input.bytes.length; ) {
    const record = readRecord(input.bytes, at, true) as CsvRecord
    if (record.fault) throw new Fault(quoteProblems[record.fault].message, { line })
    const cells = cellsOf(record)
    if (!isBlank(cells) && lines.push({ line, cells }) > MOST_LINES)
      throw new Fault(`it has more than ${MOST_LINES} rows`)
    at = record.next
    line += record.lines
  }
  return { lines }
}

async function workbookSheets(file: Buffer): Promise<Sheet[]> {
  const [{ wholeSheet }, { rowsOf }, { readWorkbook }, { Zip }] = await Promise.all([
    import('../formats/xlsx/address.js'),
    import('../formats/xlsx/sheet-rows.js'),
    import('../formats/xlsx/workbook.js'),
    import('../formats/xlsx/zip.js'),
  ])
  const book = await readWorkbook(new Zip({ size: file.length, slice: (start, end) => file.subarray(start, end) }))
  const sheets: Sheet[] = []
  for (const sheet of book.sheets.filter(({ hidden }) => !hidden)) {
    const lines: SheetLine[] = []
    for await (const rows of rowsOf(book, sheet, wholeSheet)) {
      for (const { line, cells, problem } of rows) {
        if (problem) throw new Fault(`in ${sheet.name}, ${problem.message}`)
        if (lines.push({ line, cells: Array.from(cells, (cell = '') => cell) }) > MOST_LINES) {
          throw new Fault(`${sheet.name} has more than ${MOST_LINES} rows`)
        }
      }
    }
    sheets.push({ name: sheet.name, lines })
  }
  return sheets
}

export async function sheetsOf(path: string, name: string, z: Zod): Promise<Sheet[]> {
  try {
    if ((await stat(path)).size > LARGEST_LAYOUT) throw new Fault('it is larger than the 8 MiB that a layout may be')
    const file = await readFile(path)
    return /^\.(xls[xmb]?|ods)$/i.test(extname(path)) ? await workbookSheets(file) : [await csvSheet(file, z)]
  } catch (thrown) {
    const { message, details } = codeOf(thrown) === 'ENOENT' ? new Fault('there is no such file') : Fault.of(thrown)
    throw new Fault(`${name}${details.line ? `:${details.line}` : ''}: ${message}`, { hint: details.hint })
  }
}
