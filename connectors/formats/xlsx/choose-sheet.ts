import { Fault } from '../../../lib/component/errors.js'
import { namesMatching, suggestName } from '../../../lib/data/names.js'
import { wholeSheet } from './address.js'
import { rowsOf } from './sheet-rows.js'
import type { Sheet, Workbook } from './workbook.js'

const listed = (sheets: Sheet[]) => sheets.map(({ name }) => name).join(', ')

/** Digits are a name first, as in `2024`, and else a place. A number is a place first. */
function sheetCalled({ sheets }: Workbook, wanted: string | number): Sheet {
  const names = sheets.map(({ name }) => name)
  const named = sheets[names.indexOf(namesMatching(String(wanted), names)[0])]
  const numbered = /^\d+$/.test(String(wanted)) ? sheets[Number(wanted) - 1] : undefined
  const sheet = typeof wanted === 'number' ? (numbered ?? named) : (named ?? numbered)
  if (sheet) return sheet
  throw new Fault(`it has no sheet ${wanted}`, { hint: suggestName(String(wanted), names, 'sheets'), path: ['sheet'] })
}

async function hasCells(book: Workbook, sheet: Sheet): Promise<boolean> {
  for await (const rows of rowsOf(book, sheet, wholeSheet)) {
    if (rows.some(({ held, problem }) => held.length > 0 || problem)) return true
  }
  return false
}

/** Untold, it takes the only sheet that shows anything. To take the first of several would lose the others' rows. */
export async function chooseSheet(book: Workbook, wanted: string | number | undefined, note: (text: string) => void) {
  if (wanted !== undefined) return sheetCalled(book, wanted)
  if (book.sheets.length === 1) return book.sheets[0]
  const filled: Sheet[] = []
  for (const sheet of book.sheets) if (await hasCells(book, sheet)) filled.push(sheet)
  const shown = filled.filter(({ hidden }) => !hidden)
  const [sheet = book.sheets[0], ...others] = shown.length > 0 ? shown : filled
  if (others.length > 0) {
    throw new Fault(`it has ${filled.length} sheets with cells: ${listed(filled)}`, {
      hint: 'Set sheet (--sheet) to the name or number of the one to read.',
    })
  }
  const passed = filled.filter((each) => each !== sheet)
  if (passed.length > 0) note(`the sheet ${sheet.name} was read, and these hidden ones were not: ${listed(passed)}`)
  return sheet
}
