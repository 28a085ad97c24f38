// Passing over a real header or row would lose it, so a title is skipped only on plain evidence, and doubt is refused.

import { Fault } from '../../../lib/component/errors.js'
import { dateReadings } from '../../../lib/data/parse-date.js'
import { isNumber } from '../../../lib/data/parse-number.js'
import { quoted } from '../../../lib/data/problem.js'
import { type Cells, filled, isBlank, usualWidth } from './header.js'

const isValue = (cell: string) => isNumber(cell) || dateReadings(cell) !== undefined

/** A title, or a label and its value, as in `Exported,2024-03-15`. */
const isCaption = (cells: Cells) => filled(cells) < 2 || (filled(cells) === 2 && filled(cells.slice(0, 2)) === 2)

/** Whether some column has a name on top of nothing but numbers or dates, and a few markers such as `NA`. */
function namesValues(header: Cells, rows: readonly Cells[]): boolean {
  return header.some((name, column) => {
    const cells = rows.map((row) => row[column].trim()).filter(Boolean)
    return name.trim() !== '' && !cells.includes(name.trim()) && 2 * cells.filter(isValue).length > cells.length
  })
}

/** A record that seems to be the header, though captions stand above it. */
export function headerBelowTitle(records: readonly Cells[]): { index: number; isPlain: boolean } | undefined {
  const { width } = usualWidth(records.filter((cells) => filled(cells) > 1))
  const index = records.findIndex((cells) => cells.length === width && filled(cells) > Math.max(1, width / 2))
  const above = records.slice(0, Math.max(index, 0)).filter((cells) => !isBlank(cells))
  if (above.length === 0 || !above.every(isCaption) || records[index].some(isValue)) return undefined

  const header = records[index]
  const below = records.slice(index + 1).filter((cells) => !isBlank(cells))
  const rows = below.filter((cells) => cells.length === width)
  const isOneColumn = width === 2 && below.some((cells) => cells.length === 1)
  // A header may leave one name out, as above an index column.
  const mayBeHeader = (cells: Cells) => cells.length >= width && filled(cells) + 1 >= filled(header)
  if (isOneColumn || 2 * rows.length <= below.length || (mayBeHeader(above[0]) && !above[0][0].trim())) return undefined

  const valuesFollow = namesValues(header, rows)
  const isSetApart = isBlank(records[index - 1]) && !isBlank(records[index + 1])
  const isOnlyTitles = above.every((cells) => filled(cells) === 1)
  const hasRow = above.some((cells) => cells.length >= width && filled(cells) === 1 && cells.some(isValue))
  const isShown = isOnlyTitles ? valuesFollow || isSetApart : valuesFollow && isSetApart
  if (isShown && !hasRow && !above.some(mayBeHeader)) return { index, isPlain: true }
  return valuesFollow ? { index, isPlain: false } : undefined
}

/** Whether the first record has one name where the records below have several columns. */
function namesTooFew([first, ...rest]: readonly Cells[]): boolean {
  const { width, count } = usualWidth(rest)
  const fitsNone = first.length === 1 ? !rest.some((cells) => cells.length === 1 && !isBlank(cells)) : width > 2
  return filled(first) === 1 && width > 1 && count > 1 && fitsNone && rest.some((cells) => filled(cells) > 1)
}

/** Whether the first record looks like merged cells, each above several of the columns that the second one names. */
function groupsColumns([first, second, ...rest]: readonly Cells[]): boolean {
  const rows = rest.filter((cells) => cells.length === first.length && !isBlank(cells))
  if (second?.length !== first.length || rows.length === 0) return false
  const unnamed = second.filter((cell, column) => cell.trim() && !first[column].trim()).length
  const isCornerShared = !second[0].trim() && first[0].trim() !== '' && rows.every(([cell]) => cell.trim())
  return unnamed > 1 && (isCornerShared || (!second.some(isValue) && namesValues(second, rows)))
}

/** The index of the header among an input's first records, of which `first` is the first that is not blank. */
export function findHeader(records: readonly Cells[], first: number): number {
  const belowTitle = headerBelowTitle(records)
  if (belowTitle?.isPlain) return belowTitle.index
  const table = records.slice(first)
  if (!belowTitle && !namesTooFew(table) && !groupsColumns(table)) return first
  throw new Fault(`the first line, ${quoted(records[first].join(' ').trim())}, may be a title and not the header`, {
    hint: 'Set skip (--skip) to the number of lines above the header, or to 0 if there are none. Check delimiter too.',
  })
}

const kindOf = (cell = '') => (isNumber(cell) ? 'number' : dateReadings(cell) ? 'date' : 'text')

/** Years and a count, as in `0,1,2`, are the numbers that columns are commonly named by. */
const areNames = (numbers: Cells) =>
  numbers.every((cell) => /^\s*(1[89]|2[01])\d\d\s*$/.test(cell)) ||
  (numbers.length > 1 && numbers.every((cell, index) => Number(cell) === Number(numbers[0]) + index))

/** Refuses a header that has a number or a date wherever the rows below have them. */
export function refuseRowAsHeader(header: Cells, below: readonly Cells[], line: number): void {
  // This spares most runs the time to compile the patterns of numbers and dates.
  if (!header.some((name) => /\d/.test(name))) return
  const columns = header.map((name, column) => {
    const kinds = new Set(below.filter((cells) => cells[column]?.trim()).map((cells) => kindOf(cells[column])))
    return { name, kind: kinds.size === 1 ? [...kinds][0] : 'text' }
  })
  const ofValues = columns.filter(({ name, kind }) => kind !== 'text' && name.trim() !== '')
  if (ofValues.some(({ name, kind }) => kindOf(name) !== kind) || areNames(ofValues.map(({ name }) => name))) return
  const hint = 'If it is a row, set header to false (--no-header). If it is the header, set skip (--skip) to 0.'
  throw new Fault('the first line has numbers or dates wherever the others do, and may not be a header', { hint, line })
}
