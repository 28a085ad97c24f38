import { filled } from '../csv/header.js'
import { isFigure } from '../csv/sums.js'
import { isTotalsRow, type Totals, totalsRow } from '../csv/totals.js'
import { columnAt } from './address.js'
import type { SheetRow } from './sheet-row.js'

const LAST_ROWS = 8

const ofColumn = /^(?:SUM\(|SUBTOTAL\(\d+,)\$?([A-Z]+)\$?\d+:\$?\1\$?(\d+)\)$/
/** What a spreadsheet puts in the total row of a table. */
const ofTableColumn = /^SUBTOTAL\(1\d\d,[^[\]]*\[[^[\]@#]+\]\)$/

/** Whether a cell's formula adds up the cells above it. */
export function addsUpAbove(formula: string, column: number, line: number): boolean {
  const [, letters, lastLine] = ofColumn.exec(formula) ?? []
  return letters ? columnAt(letters) === column && Number(lastLine) < line : ofTableColumn.test(formula)
}

/**
 * Fails or empties the rows of totals: those that their formulas show to be, and as in CSV, those that only notes
 * follow. The last rows wait until they prove to be the last. `left` is the number of cells before the table.
 */
export async function* withoutTotals(groups: AsyncIterable<SheetRow[]>, { action, above }: Totals, left: number) {
  if (action === 'keep') return yield* groups
  function setAside(row: SheetRow): void {
    if (action === 'skip') row.clear()
    else row.problem = totalsRow
  }

  let last: SheetRow[] = []
  for await (const group of groups) {
    const rows = last.concat(group)
    last = rows.splice(-LAST_ROWS)
    for (const row of rows) if (row.hasTotal) setAside(row)
    yield rows
  }
  const isTotals = (row: SheetRow) => row.hasTotal || isTotalsRow(row.cells.slice(left), above)
  const closing = last.slice(last.findLastIndex((row) => !isTotals(row) && filled(row.cells) > 1) + 1)
  const totals = closing.filter(isTotals)
  const below = action === 'skip' && totals.length > 0 ? closing.slice(closing.indexOf(totals[0])) : []
  const notes = below.filter(({ cells }) => !cells.some(isFigure))
  for (const row of [...last.filter(({ hasTotal }) => hasTotal), ...totals, ...notes]) setAside(row)
  yield last
}
