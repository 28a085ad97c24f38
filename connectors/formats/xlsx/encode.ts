import { Fault } from '../../../lib/component/errors.js'
import type { Encoder } from '../../../lib/component/format.js'
import type { Column } from '../../../lib/component/schema.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { MOST_COLUMNS, MOST_ROWS } from './address.js'
import type { WriteOptions } from './options.js'
import { cellReader, type SheetCell, textCell } from './write-cells.js'

/** The library builds a sheet in memory. */
const MOST_CELLS = 5_000_000
const MOST_CHARACTERS = 100_000_000

const MEASURED_ROWS = 200
const [NARROWEST, WIDEST] = [8, 60]

const tooLarge = (what: string) =>
  new Fault(`a workbook is written with at most ${what}`, {
    hint: 'Write CSV or Parquet, or a workbook for each value of a column, as in out/{region}.xlsx.',
  })

function lengthShown(cell: SheetCell): number {
  if (cell === null || typeof cell !== 'object') return String(cell).length
  return cell.format.length + (cell.format.startsWith('0') ? String(Math.trunc(cell.value)).length : 0)
}

/** A number or a date in too narrow a column shows as ####. */
function widthOf(rows: SheetCell[][], column: number): { width: number } {
  const lengths = rows.slice(0, MEASURED_ROWS).map((row) => lengthShown(row[column]))
  return { width: Math.min(Math.max(NARROWEST, ...lengths) + 2, WIDEST) }
}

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

/** Holds the rows, and writes the workbook at their end. */
export function sheetEncoder(columns: readonly Column[], { sheet, header }: WriteOptions): Encoder {
  if (columns.length > MOST_COLUMNS) throw tooLarge(`${MOST_COLUMNS} columns`)
  const rows = header ? [headerOf(columns)] : []
  let characters = 0
  return {
    parallel: false,
    encode(batch, fail) {
      for (const row of rowsOf(batch, columns, fail)) {
        rows.push(row)
        for (const cell of row) if (typeof cell === 'string') characters += cell.length
      }
      if (rows.length > MOST_ROWS) throw tooLarge(`${MOST_ROWS} rows, which is all that a sheet has`)
      if (rows.length * columns.length > MOST_CELLS) throw tooLarge(`${MOST_CELLS} cells`)
      if (characters > MOST_CHARACTERS) throw tooLarge(`${MOST_CHARACTERS} characters`)
      return new Uint8Array(0)
    },
    async tail() {
      const { default: writeWorkbook } = await import('write-excel-file/node')
      const widths = columns.map((_, column) => widthOf(rows, column))
      return writeWorkbook(rows.splice(0), { sheet, columns: widths }).toBuffer()
    },
  }
}
