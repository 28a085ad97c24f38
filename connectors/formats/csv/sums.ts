// "Total Energies" is a name and "Total sales" is not. Only the rows above such a row can tell which it is.

import { floatOf } from '../../../lib/data/decimal.js'
import { dateReadings } from '../../../lib/data/parse-date.js'
import { isNumber, numberWith } from '../../../lib/data/parse-number.js'
import { type Cells, filled } from './header.js'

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

/** What an input's first rows add up to. */
export interface Sums {
  /** For each column, its sum if the decimal mark is a point, and if it is a comma. */
  columns: number[][]
  /** The columns that every one of the rows fills. */
  filledColumns: number[]
  /** Otherwise more rows follow, and a total can only be larger. */
  isWhole: boolean
}

function readingsOf(cell = ''): number[] {
  // Most cells are words or small whole numbers, and a glob may have thousands of files.
  if (/[a-df-z]/i.test(cell)) return [0, 0]
  if (/^\d{0,15}$/.test(cell)) return [Number(cell), Number(cell)]
  const numbers = (['.', ','] as const).map((mark) => numberWith(mark, cell.replace(/\p{Sc}/u, '')))
  return numbers.map((number) => (number ? floatOf(number) : 0))
}

function sumsOf(rows: readonly Cells[], isWhole: boolean): Sums | undefined {
  if (rows.length < 2) return undefined
  const places = rows[0].map((_, column) => column)
  const sumsAt = (column: number) => {
    const sums = [0, 0]
    for (const cells of rows) {
      const [withPoint, withComma] = readingsOf(cells[column])
      const mayShrink = !isWhole && (withPoint < 0 || withComma < 0)
      if (mayShrink) return []
      sums[0] += withPoint
      sums[1] += withComma
    }
    return sums
  }
  const isFilled = (column: number) => rows.every((cells) => cells[column]?.trim())
  return {
    columns: places.map(sumsAt),
    filledColumns: rows.length < ROWS_ABOVE_UNLABELLED ? [] : places.filter(isFilled),
    isWhole,
  }
}

/** Leaves out the last row with figures, which may be the total itself. */
export function sumsOfFirst(rows: readonly Cells[], isWhole: boolean): Sums | undefined {
  const last = rows.findLastIndex((cells) => cells.some(isFigure))
  return sumsOf(
    rows.filter((cells, row) => row < last && filled(cells) > 0),
    isWhole,
  )
}

/** Figures alone, and gaps where the rows above have none. */
function isUnlabelled(cells: Cells, { filledColumns }: Sums): boolean {
  const gaps = filledColumns.filter((column) => !cells[column]?.trim())
  const hasOnlyFigures = cells.every((cell) => !cell.trim() || isFigure(cell))
  return gaps[0] === 0 && gaps.length >= Math.min(2, cells.length - 1) && hasOnlyFigures
}

/** Whether a row that mentions a total, or has no label at all, holds the sums of the rows above it. */
export function addsUp(cells: Cells, sums: Sums): boolean {
  if (!mentionsTotal(cells) && !isUnlabelled(cells, sums)) return false
  const fits = (figure: number, sum = 0) =>
    sums.isWhole ? sum !== 0 && Math.abs(figure / sum - 1) <= ROUNDING : sum > 0 && figure >= sum
  const verdicts = cells.flatMap((cell, column) =>
    isFigure(cell) ? [readingsOf(cell).some((figure, mark) => fits(figure, sums.columns[column]?.[mark]))] : [],
  )
  return verdicts.includes(true) && (sums.isWhole || !verdicts.includes(false))
}

/** The index of a row that adds up those above it, though more data follows. */
export function findSubtotal(rows: readonly Cells[]): number | undefined {
  const index = rows.findIndex(mentionsTotal)
  const above = rows.filter((cells, row) => row < index && filled(cells) > 0)
  const sums = sumsOf(above, true)
  const hasMoreData = rows.slice(index + 1).some((cells) => filled(cells) > 1 && !mentionsTotal(cells))
  return sums && hasMoreData && addsUp(rows[index], sums) ? index : undefined
}
