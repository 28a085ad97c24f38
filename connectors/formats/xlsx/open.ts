import { Fault } from '../../../lib/component/errors.js'
import type { Decoded, Opened, ReadingHost } from '../../../lib/component/format.js'
import type { Schema } from '../../../lib/component/schema.js'
import { columnNames, isBlank } from '../csv/header.js'
import { namesByPlace, namesOfBareRows } from '../csv/places.js'
import { findHeader, refuseRowAsHeader } from '../csv/title.js'
import { type Totals, totalsOf } from '../csv/totals.js'
import { lettersOf, parseRange, type Range, wholeSheet } from './address.js'
import { chooseSheet } from './choose-sheet.js'
import type { ReadOptions } from './options.js'
import type { SheetRow } from './sheet-row.js'
import { rowsOf } from './sheet-rows.js'
import { type Table, TableReader } from './table-reader.js'
import { withoutTotals } from './totals.js'
import { LastStrings, readWorkbook } from './workbook.js'
import { Zip } from './zip.js'

const JUDGED_ROWS = 30

async function firstRows(groups: AsyncIterable<SheetRow[]>): Promise<SheetRow[]> {
  const rows: SheetRow[] = []
  for await (const group of groups) {
    for (const row of group) if ((row.problem || !isBlank(row.cells)) && rows.push(row) === JUDGED_ROWS) return rows
  }
  return rows
}

/** The rows as their CSV would have them: all of one width, with a blank record for each gap. */
function recordsOf(rows: SheetRow[], left: number, right: number) {
  const padded = (cells: string[]) => Array.from({ length: right - left }, (_, column) => cells[left + column] ?? '')
  const spaced = rows.flatMap((row, i) => (i > 0 && row.line > rows[i - 1].line + 1 ? [undefined, row] : [row]))
  return { spaced, records: spaced.map((row) => padded(row?.cells ?? [])) }
}

const isValue = (cell: string) => /^-?\d+(\.\d+)?$|^\d{4}-\d\d-\d\d(T|$)/.test(cell)

function headerAmong(records: string[][]): number {
  try {
    return findHeader(records, 0)
  } catch (thrown) {
    const hint = 'Set range (--range) to the cells of the table, header included, such as A5:F15 or A5:F.'
    throw new Fault(Fault.of(thrown).message, { hint })
  }
}

const firstFilled = (rows: SheetRow[]) =>
  Math.min(...rows.map(({ cells }) => cells.findIndex(Boolean)).filter((column) => column >= 0), Number.MAX_VALUE)

function findTable(rows: SheetRow[], range: Range, options: ReadOptions, host: ReadingHost): Table {
  const isTold = options.range !== undefined
  const right = Math.max(1, ...rows.map(({ held }) => held.length))
  const leftOf = (rows: SheetRow[]) => (isTold || !options.header ? 0 : Math.min(firstFilled(rows), right - 1))
  const { firstColumn, lastColumn } = range
  if (!options.header) {
    const told = lastColumn < wholeSheet.lastColumn ? lastColumn - firstColumn + 1 : right
    const names = namesOfBareRows(recordsOf(rows, 0, Math.max(told, host.declared.length)).records, options.columns)
    return { names, left: 0, firstColumn, firstRow: range.firstRow }
  }
  const { spaced, records } = recordsOf(rows, leftOf(rows), right)
  const header = spaced[isTold || options.skip !== undefined ? 0 : headerAmong(records)] as SheetRow
  if (header.problem) throw new Fault(`in the header, ${header.problem.message}`, { line: header.line })
  if (!isTold && options.skip === undefined && header.cells.every(isValue)) {
    const hint = 'If it is a row, set header to false (--no-header). If it is the header, set skip (--skip) to 0.'
    throw new Fault('its first row has only numbers or dates, and may not be a header', { hint, line: header.line })
  }
  if (header !== rows[0]) host.note(`the header is on row ${header.line}, and the title above it was passed over`)
  const table = rows.slice(rows.indexOf(header))
  const [cells, ...below] = recordsOf(table, leftOf(table), right).records
  if (!isTold && options.skip === undefined) refuseRowAsHeader(cells, below, header.line)
  return {
    names: namesByPlace(columnNames(cells, below), options.columns),
    left: leftOf(table),
    firstColumn,
    firstRow: header.line + 1,
  }
}

/** `rows` are the sheet's first. Those whose formulas add up others are known already, and are no part of any sum. */
function totalsIn(rows: SheetRow[], { firstRow, left, names }: Table, told: ReadOptions['totals']): Totals {
  const data = rows.filter(({ line, hasTotal }) => line >= firstRow && !hasTotal)
  const cells = data.map((row) => names.map((_, column) => row.textAt(left + column)))
  return totalsOf(cells, rows.length < JUDGED_ROWS, told, (row) => data[row].line)
}

export async function openSheet(options: ReadOptions, host: ReadingHost): Promise<Opened<never>> {
  const book = await readWorkbook(
    new Zip(await host.file()),
    host.share('workbook strings', () => new LastStrings()),
  )
  const sheet = await chooseSheet(book, options.sheet, host.note)
  const told = parseRange(options.range ?? '') ?? wholeSheet
  const range = { ...told, firstRow: told.firstRow + (options.skip ?? 0) }
  const rows = await firstRows(rowsOf(book, sheet, range))
  if (rows.length === 0) host.note(`${options.range ?? 'the sheet'} in ${sheet.name} is empty`)
  const table = rows.length > 0 ? findTable(rows, range, options, host) : undefined
  const totals = table && totalsIn(rows, table, options.totals)

  const names = table?.names ?? []
  const letters = new Map(names.map((name, i) => [name, lettersOf(range.firstColumn + (table?.left ?? 0) + i)]))
  const schema: Schema = {
    columns: names.map((name) => ({ name, type: 'untyped' })),
    notation: { decimal: options.decimal ?? 'plain', dateOrder: options.dateOrder },
    keepsText: options.types === 'text',
    workbook: { sheets: book.sheets.map(({ name }) => name), sheet: sheet.name, letters },
  }

  async function* batches(): AsyncGenerator<Decoded> {
    if (!table || !totals) return
    const reader = new TableReader(table, options, host.source)
    const groups = rowsOf(book, sheet, { ...range, firstRow: table.firstRow })
    for await (const group of withoutTotals(groups, totals, table.left)) {
      for (const row of group) if (reader.add(row)) yield reader.take()
    }
    yield reader.take()
  }
  return { schema, batches: batches() }
}
