import { Fault } from '../../../lib/component/errors.js'
import type { Encoder } from '../../../lib/component/format.js'
import type { Column } from '../../../lib/component/schema.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { ByteWriter, joinBytes } from '../../../lib/data/byte-writer.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { lettersOf, MOST_COLUMNS, MOST_ROWS } from './address.js'
import type { WriteOptions } from './options.js'
import { cellReader, type SheetCell, textCell } from './write-cells.js'
import { otherParts, rowXml, SHEET_END, SHEET_PART, sheetStart } from './write-xml.js'
import { MOST_PART_BYTES } from './zip.js'
import { ZipWriter } from './zip-writer.js'

/** The first rows wait, since the widths of the columns come before them. */
const MEASURED_ROWS = 200
const DEFLATED_AT_ONCE = 1 << 18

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

function* rowsOf(batch: Batch, columns: readonly Column[], report: Fail): Generator<SheetCell[]> {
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
  for (const row of batch.rows) {
    const cells = readers.map((cellAt) => cellAt(row))
    if (!failed.has(row)) yield cells
  }
}

export function sheetEncoder(columns: readonly Column[], { sheet, header }: WriteOptions): Encoder {
  if (columns.length > MOST_COLUMNS) throw tooLarge(`${MOST_COLUMNS} columns`)
  const zip = new ZipWriter()
  const xml = new ByteWriter(256)
  const letters = columns.map((_, column) => lettersOf(column))
  /** Bytes of the archive that are ready to go. */
  const pieces: Uint8Array[] = []
  let firstRows: SheetCell[][] | undefined = header ? [headerOf(columns)] : []
  let count = 0

  function deflate(): void {
    if (zip.partSize + xml.length + SHEET_END.length > MOST_PART_BYTES) throw tooLarge('2 GiB of XML')
    pieces.push(zip.write(xml.bytes.subarray(0, xml.length)))
    xml.length = 0
  }

  function write(cells: SheetCell[]): void {
    if (++count > MOST_ROWS) throw tooLarge(`${MOST_ROWS} rows`)
    xml.text(rowXml(cells, count, letters))
    if (xml.length >= DEFLATED_AT_ONCE) deflate()
  }

  function start(rows: SheetCell[][]): void {
    for (const [name, text] of otherParts(sheet)) pieces.push(zip.startPart(name), zip.endPart(text))
    pieces.push(zip.startPart(SHEET_PART))
    xml.text(sheetStart(rows))
    for (const cells of rows) write(cells)
    firstRows = undefined
  }

  return {
    parallel: false,
    encode(batch, fail) {
      for (const cells of rowsOf(batch, columns, fail)) {
        if (!firstRows) write(cells)
        else if (firstRows.push(cells) === MEASURED_ROWS) start(firstRows)
      }
      return joinBytes(pieces.splice(0))
    },
    tail() {
      if (firstRows) start(firstRows)
      deflate()
      return joinBytes([...pieces, zip.endPart(SHEET_END), zip.end()])
    },
  }
}
