// A totals row has the shape of any other, and would be counted twice in every sum.

import { Fault } from '../../../lib/component/errors.js'
import type { Chunk, DecodedChunk } from '../../../lib/component/format.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { Problem } from '../../../lib/data/problem.js'
import { jsReader } from '../../../lib/data/read.js'
import { type Cells, filled, isBlank } from './header.js'
import { addsUp, findSubtotal, isFigure, type RowsAbove, rowsAbove, totalWords } from './sums.js'

/** What becomes of a row of totals at an input's end, and what helps to tell one. */
export interface Totals {
  action: 'fail' | 'skip' | 'keep'
  above?: RowsAbove
}

/** A totals row is looked for among this many of an input's last records that are not blank. */
const LAST_RECORDS = 8

const label = new RegExp(
  `^(?:(?:grand|sub|overall)[- ]?)?(?:${totalWords})(?: (?:g[ée]n[ée]ral|amount|all))? ?:?$`,
  'i',
)

/** A word such as Total with nothing but figures after it, or else a row that holds the sums of those `above`. */
export function isTotalsRow(cells: Cells, above?: RowsAbove): boolean {
  const [first = '', ...rest] = cells.map((cell) => cell.trim()).filter(Boolean)
  return (rest.length > 0 && label.test(first) && rest.every(isFigure)) || (above !== undefined && addsUp(cells, above))
}

/** Settles how an input's totals are told and treated, from its first `rows`. `isWhole` says that it has no others. */
export function totalsOf(
  rows: readonly Cells[],
  isWhole: boolean,
  told: Totals['action'] | undefined,
  lineOf: (row: number) => number,
): Totals {
  // With no row above it to add up, Total is a name like any other.
  const action = told ?? (isTotalsRow(rows.find((cells) => !isBlank(cells)) ?? []) ? 'keep' : 'fail')
  if (action === 'keep') return { action }
  const subtotal = findSubtotal(rows)
  if (subtotal === undefined) return { action, above: rowsAbove(rows, isWhole) }
  throw new Fault('this row adds up those above it, and more rows follow, so the file seems to have subtotals', {
    hint: 'Set totals (--totals) to keep, and leave out the rows that are not data with a filter.',
    line: lineOf(subtotal),
  })
}

export const totalsRow = new Problem(
  'totals_row',
  'this looks like a row of totals; set totals (--totals) to skip to pass over it, or to keep if it is data',
)

/** The totals rows that only notes and bad records follow, in order. */
function lastTotals({ batch: { columns, rows, origin }, bad = [] }: DecodedChunk, above?: RowsAbove): number[] {
  const found: number[] = []
  const readers = Array.from(columns.values(), jsReader)
  for (let i = rows.length - 1; i >= 0; i--) {
    const row = rows[i]
    if (rows.length - i + bad.filter(({ line }) => line > origin.lines[row]).length > LAST_RECORDS) break
    const cells = readers.map((read) => (read(row) ?? '') as string)
    if (isTotalsRow(cells, above)) found.unshift(row)
    else if (filled(cells) > 1) break
  }
  return found
}

/** Decodes a chunk of text without the totals at its input's end. What may turn out to be one waits for the next. */
export function withoutTotals<Layout extends { totals?: Totals }>(decode: (chunk: Chunk<Layout>) => DecodedChunk) {
  return (chunk: Chunk<Layout>): DecodedChunk => {
    const { action = 'keep', above } = chunk.layout.totals ?? {}
    const decoded = decode(chunk)
    const { batch, bad = [], blank = 0 } = decoded
    const { lines, records } = batch.origin
    const found = action === 'keep' ? [] : lastTotals(decoded, above)
    if (found.length === 0 || records.kind !== 'bytes') return decoded

    const { bytes, bounds } = records
    if (!chunk.last) return decode({ ...chunk, bytes: chunk.bytes.subarray(0, bounds[2 * found[0]]), last: true })
    if (action === 'skip') {
      // The notes below the totals go with them.
      const rows = batch.rows.filter((row) => row < found[0])
      return { ...decoded, batch: { ...batch, rows }, blank: blank + batch.rows.length - rows.length }
    }
    const recordOf = (row: number) => bufferOf(bytes).toString('utf8', bounds[2 * row], bounds[2 * row + 1])
    return {
      ...decoded,
      batch: { ...batch, rows: batch.rows.filter((row) => !found.includes(row)) },
      bad: [...bad, ...found.map((row) => ({ line: lines[row], problem: totalsRow, record: recordOf(row) }))],
    }
  }
}
