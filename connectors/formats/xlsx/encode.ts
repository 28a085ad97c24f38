import { Fault } from '../../../lib/component/errors.js'
import type { Encoder } from '../../../lib/component/format.js'
import type { Column } from '../../../lib/component/schema.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { joinBytes } from '../../../lib/data/byte-writer.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { lettersOf, MOST_COLUMNS, MOST_ROWS } from './address.js'
import type { WriteOptions } from './options.js'
import { cellReader, type SheetCell, textCell } from './write-cells.js'
import { otherParts, rowXml, SHEET_END, SHEET_PART, sheetStart } from './write-xml.js'
import { MOST_PART_BYTES } from './zip.js'
import { ZipWriter } from './zip-writer.js'

/** The first rows wait, since the widths of the columns come before them. */
const MEASURED_ROWS = 200

const tooLarge = (what: string) =>
  new Fault(`a sheet holds at most ${what}`, {
    hint: 'Write CSV or Parquet, or a workbook for each value of a column, as in out/{region}.xlsx.',
  })

function headerOf(columns: readonly Column[]): SheetCell[] {
  return columns.map(({ name }) => {
    const cell = textCell(name)
    if (cell instanceof Problem) throw new Fault(`a column's name is too long: ${cell.message}`)
    return cell
  })
}

function rowsOf(batch: Batch, columns: readonly Column[], report: Fail): SheetCell[][] {
  const failed = new Set<number>()
  const readers = columns.map(({ name, stored = { type: 'text' } }) => {
    const fail: Fail = (row, problem) => {
      report(row, problem.in(name))
      failed.add(row)
    }
    const cellAt = cellReader(columnOf(batch, name), stored, batch.rows, batch.size, fail)
    return (row: number) => {
      const cell = cellAt(row)
      if (cell instanceof Problem) fail(row, cell)
      return cell as SheetCell
    }
  })
  const rows = Array.from(batch.rows, (row) => readers.map((cellAt) => cellAt(row)))
  return rows.filter((_, i) => !failed.has(batch.rows[i]))
}

export function sheetEncoder(columns: readonly Column[], { sheet, header }: WriteOptions): Encoder {
  if (columns.length > MOST_COLUMNS) throw tooLarge(`${MOST_COLUMNS} columns`)
  const zip = new ZipWriter()
  const letters = columns.map((_, column) => lettersOf(column))
  const waiting = header ? [headerOf(columns)] : []
  let written = 0

  function xmlOfWaiting(): string {
    if (written + waiting.length > MOST_ROWS) throw tooLarge(`${MOST_ROWS} rows`)
    let xml = written === 0 ? sheetStart(waiting.slice(0, MEASURED_ROWS)) : ''
    for (const row of waiting.splice(0)) xml += rowXml(row, ++written, letters)
    if (zip.partSize > MOST_PART_BYTES) throw tooLarge('2 GiB of XML')
    return xml
  }

  function packed(isLast: boolean): Uint8Array {
    const parts =
      written > 0 ? [] : otherParts(sheet).map(([name, xml]) => joinBytes([zip.startPart(name), zip.endPart(xml)]))
    if (written === 0) parts.push(zip.startPart(SHEET_PART))
    const xml = xmlOfWaiting()
    return joinBytes(isLast ? [...parts, zip.endPart(xml + SHEET_END), zip.end()] : [...parts, zip.write(xml)])
  }

  return {
    parallel: false,
    encode(batch, fail) {
      for (const row of rowsOf(batch, columns, fail)) waiting.push(row)
      return written + waiting.length < MEASURED_ROWS ? new Uint8Array(0) : packed(false)
    },
    tail: () => packed(true),
  }
}
