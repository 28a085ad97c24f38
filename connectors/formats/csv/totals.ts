// A totals row has the shape of any other, and would be counted twice in every sum.

import type { Chunk, DecodedChunk } from '../../../lib/component/format.js'
import type { Batch } from '../../../lib/data/batch.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { dateReadings } from '../../../lib/data/parse-date.js'
import { isNumber } from '../../../lib/data/parse-number.js'
import { Problem } from '../../../lib/data/problem.js'
import { jsReader } from '../../../lib/data/read.js'
import { type Cells, filled } from './header.js'
import type { Totals } from './syntax.js'

/** A totals row is looked for among this many of an input's last records that are not blank. */
const LAST_RECORDS = 8
const LONGEST_CELL = 40

const label =
  /^(?:(?:grand|sub|overall)[- ]?)?(?:totals?|totaa?l[et]?|sum(?:me|ma)?|gesamt(?:summe|ergebnis)?|insgesamt|合計|合计|итого)(?: (?:g[ée]n[ée]ral|amount|all))? ?:?$/i

const isFigure = (cell: string) => isNumber(cell) || (/^\P{L}*\d\P{L}*$/u.test(cell) && !dateReadings(cell))

/** A word such as Total, and after it nothing but figures. */
export function isTotalsRow(cells: Cells): boolean {
  const [first = '', ...rest] = cells.map((cell) => cell.trim()).filter(Boolean)
  return rest.length > 0 && label.test(first) && rest.every((cell) => cell.length <= LONGEST_CELL && isFigure(cell))
}

export const totalsRow = new Problem(
  'totals_row',
  'this looks like a row of totals; set totals (--totals) to skip to pass over it, or to keep if it is data',
)

/** The totals rows that only notes and bad records follow, in order. */
function lastTotals({ columns, rows, origin }: Batch, badLines: number[]): number[] {
  const found: number[] = []
  const readers = Array.from(columns.values(), jsReader)
  for (let i = rows.length - 1; i >= 0; i--) {
    const row = rows[i]
    if (rows.length - i + badLines.filter((line) => line > origin.lines[row]).length > LAST_RECORDS) break
    const cells = readers.map((read) => (read(row) ?? '') as string)
    if (isTotalsRow(cells)) found.unshift(row)
    else if (filled(cells) > 1) break
  }
  return found
}

/** Decodes a chunk of text without the totals at its input's end. What may turn out to be one waits for the next. */
export function withoutTotals<Layout extends { totals?: Totals }>(decode: (chunk: Chunk<Layout>) => DecodedChunk) {
  return (chunk: Chunk<Layout>): DecodedChunk => {
    const { totals = 'keep' } = chunk.layout
    const decoded = decode(chunk)
    const { batch, bad = [], blank = 0 } = decoded
    const { lines, records } = batch.origin
    const found =
      totals === 'keep'
        ? []
        : lastTotals(
            batch,
            bad.map(({ line }) => line),
          )
    if (found.length === 0 || records.kind !== 'bytes') return decoded
    if (!chunk.last)
      return decode({ ...chunk, bytes: chunk.bytes.subarray(0, records.bounds[2 * found[0]]), last: true })

    const rest = { ...batch, rows: batch.rows.filter((row) => !found.includes(row)) }
    if (totals === 'skip') return { ...decoded, batch: rest, blank: blank + found.length }
    const recordOf = (row: number) =>
      bufferOf(records.bytes).toString('utf8', records.bounds[2 * row], records.bounds[2 * row + 1])
    return {
      ...decoded,
      batch: rest,
      bad: [...bad, ...found.map((row) => ({ line: lines[row], problem: totalsRow, record: recordOf(row) }))],
    }
  }
}
