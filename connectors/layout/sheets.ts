import { readFile, stat } from 'node:fs/promises'
import { extname } from 'node:path'
import { codeOf, Fault } from '../../lib/component/errors.js'
import { usualDelimiters } from '../formats/csv/delimiter.js'
import { cellsOf } from '../formats/csv/first-records.js'
import { isBlank } from '../formats/csv/header.js'
import { quoteProblems } from '../formats/csv/problems.js'
import { type CsvRecord, readRecord } from '../formats/csv/record.js'
import { headsFields } from './headings.js'

const LARGEST_LAYOUT = 8 << 20
const MOST_LINES = 20_000

const tooLong = () => new Fault(`it has more than ${MOST_LINES} rows`)

export interface SheetLine {
  line: number
  cells: string[]
}

/** The lines that hold something. A CSV file is one sheet with no name. */
export interface Sheet {
  name?: string
  lines: SheetLine[]
}

/** The lines up to the first that cannot be read with this delimiter. */
function csvLines(bytes: Buffer, delimiter: string): { lines: SheetLine[]; fault?: Fault } {
  const lines: SheetLine[] = []
  for (let [at, line] = [0, 1]; at < bytes.length; ) {
    const record = readRecord(bytes, at, delimiter.charCodeAt(0), true) as CsvRecord
    if (record.fault && lines.some(({ cells }) => headsFields(cells))) {
      return { lines, fault: new Fault(quoteProblems[record.fault].message, { line }) }
    }
    const cells = record.fault ? [] : cellsOf(record)
    if (!isBlank(cells) && lines.push({ line, cells }) > MOST_LINES) throw tooLong()
    at = record.next
    line += record.lines
  }
  return { lines }
}

/** Its tables differ in width and its masks hold commas, so only the heading of the fields shows the delimiter. */
async function csvSheets(file: Buffer): Promise<Sheet[]> {
  const { decodeBuffer } = await import('encoding-sniffer')
  const text = decodeBuffer(file, { userEncoding: 'utf-8' })
  if (/[\ufffd\0]/.test(text)) throw new Fault('it is not UTF-8', { hint: 'Save it as CSV in UTF-8, or as .xlsx.' })
  for (const delimiter of usualDelimiters) {
    const { lines, fault } = csvLines(Buffer.from(text), delimiter)
    if (fault) throw fault
    if (lines.some(({ cells }) => headsFields(cells))) return [{ lines }]
  }
  return []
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
          throw tooLong()
        }
      }
    }
    sheets.push({ name: sheet.name, lines })
  }
  return sheets
}

export async function sheetsOf(path: string, name: string): Promise<Sheet[]> {
  try {
    if ((await stat(path)).size > LARGEST_LAYOUT) throw new Fault('it is larger than the 8 MiB that a layout may be')
    const file = await readFile(path)
    return /^\.(xls[xmb]?|ods)$/i.test(extname(path)) ? await workbookSheets(file) : await csvSheets(file)
  } catch (thrown) {
    const { message, details } = codeOf(thrown) === 'ENOENT' ? new Fault('there is no such file') : Fault.of(thrown)
    throw new Fault(`${name}${details.line ? `:${details.line}` : ''}: ${message}`, { hint: details.hint })
  }
}
