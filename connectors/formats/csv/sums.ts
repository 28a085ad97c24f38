// "Total Energies" is a name and "Total sales" is not. Only the rows above such a row can tell which it is.

import { floatOf } from '../../../lib/data/decimal.js'
import { dateReadings } from '../../../lib/data/parse-date.js'
import { isNumber, numberWith } from '../../../lib/data/parse-number.js'
import { type Cells, filled, isBlank } from './header.js'

const LONGEST_FIGURE = 40
/** A total of rounded figures is seldom their exact sum. */
const ROUNDING = 0.001
/** Below fewer, a row with no label may hold their sum by chance, as 3 does below 1 and 2. */
const ROWS_ABOVE_UNLABELLED = 4

export const totalWords = 'totals?|totaa?l[et]?|sum(?:me|ma)?|gesamt(?:summe|ergebnis)?|insgesamt|合計|合计|итого'

const totalWord = new RegExp(`(?<![a-z])(?:sub|zwischen)?(?:${totalWords})(?![a-z])`, 'i')

const mentionsTotal = (cells: Cells) => totalWord.test(cells.join('\n'))

/** A number, perhaps with a currency sign or the like. */
export const isFigure = (cell: string): boolean =>
  cell.length <= LONGEST_FIGURE && (isNumber(cell) || (/^\P{L}*\d\P{L}*$/u.test(cell) && !dateReadings(cell)))

/** An input's first rows, which are added up only once a row below them may be their total. */
export interface RowsAbove {
  /** Their cells as JSON, with no words in full. One short text is cheap to keep, and to send with every chunk. */
  text: string
  /** Otherwise more rows follow, and a total can only be larger. */
  isWhole: boolean
}

const hasWord = (cell: string) => /[a-df-z]/i.test(cell)

export function rowsAbove(rows: readonly Cells[], isWhole: boolean): RowsAbove {
  return { text: JSON.stringify(rows.map((cells) => cells.map((cell) => (hasWord(cell) ? 'x' : cell)))), isWhole }
}

/** A cell's value if the decimal mark is a point, and if it is a comma. */
function readingsOf(cell = ''): number[] {
  const numbers = (['.', ','] as const).map((mark) => numberWith(mark, cell.replace(/\p{Sc}/u, '')))
  return numbers.map((number) => (number ? floatOf(number) : 0))
}

/** One for each decimal mark, or none if further rows may make them smaller. */
function sumsAt(rows: readonly Cells[], column: number, isWhole: boolean): number[] {
  const readings = rows.map((cells) => readingsOf(cells[column]))
  if (!isWhole && readings.flat().some((reading) => reading < 0)) return []
  return [0, 1].map((mark) => readings.reduce((sum, each) => sum + each[mark], 0))
}

const hasNoLabel = (cells: Cells) => !cells[0]?.trim() && cells.every((cell) => !cell.trim() || isFigure(cell))

/** Whether a row has gaps, from its first cell on, where the rows above have none. */
function hasNewGaps(cells: Cells, above: readonly Cells[]): boolean {
  const isFilled = (column: number) => above.every((each) => each[column]?.trim())
  const gaps = [...above[0].keys()].filter((column) => !cells[column]?.trim() && isFilled(column))
  return above.length >= ROWS_ABOVE_UNLABELLED && gaps[0] === 0 && gaps.length >= Math.min(2, cells.length - 1)
}

function holdsSums(cells: Cells, rows: readonly Cells[], isWhole: boolean): boolean {
  const above = rows.filter((each) => !isBlank(each))
  if (above.length < 2 || !(mentionsTotal(cells) || hasNewGaps(cells, above))) return false
  const fits = (figure: number, sum = 0) =>
    isWhole ? sum !== 0 && Math.abs(figure / sum - 1) <= ROUNDING : sum > 0 && figure >= sum
  const verdicts = cells.flatMap((cell, column) => {
    if (!isFigure(cell)) return []
    const sums = sumsAt(above, column, isWhole)
    return [readingsOf(cell).some((figure, mark) => fits(figure, sums[mark]))]
  })
  return verdicts.includes(true) && (isWhole || !verdicts.includes(false))
}

/** Whether a row that mentions a total, or has no label at all, holds the sums of the rows above it. */
export function addsUp(cells: Cells, { text, isWhole }: RowsAbove): boolean {
  if (!mentionsTotal(cells) && !hasNoLabel(cells)) return false
  const rows: Cells[] = JSON.parse(text)
  // The last row with figures may be the total itself.
  const last = rows.findLastIndex((each) => each.some(isFigure))
  return last > 0 && holdsSums(cells, rows.slice(0, last), isWhole)
}

/** The index of a row that adds up those above it, though more data follows. */
export function findSubtotal(rows: readonly Cells[]): number | undefined {
  const index = rows.findIndex(mentionsTotal)
  if (index < 0) return undefined
  const hasMoreData = rows.slice(index + 1).some((cells) => filled(cells) > 1 && !mentionsTotal(cells))
  return hasMoreData && holdsSums(rows[index], rows.slice(0, index), true) ? index : undefined
}
