import { filled } from '../csv/header.js'
import { isTotalsRow, totalsRow } from '../csv/totals.js'
import type { ReadOptions } from './options.js'
import type { SheetRow } from './sheet-row.js'

const LAST_ROWS = 8

/** Fails or empties the totals rows that only notes follow, as in CSV. The last rows wait until they prove to be so. */
export async function* withoutTotals(groups: AsyncIterable<SheetRow[]>, totals: ReadOptions['totals']) {
  let last: SheetRow[] = []
  let hasOthers = false
  for await (const group of groups) {
    const rows = last.concat(group)
    last = rows.splice(-LAST_ROWS)
    hasOthers ||= rows.length > 0
    yield rows
  }
  for (const row of totals === 'keep' ? [] : last.slice(hasOthers ? 0 : 1).reverse()) {
    const { cells } = row
    if (isTotalsRow(cells))
      Object.assign(
        row,
        totals === 'skip' ? { held: [], fractions: undefined, isSpelledOut: false } : { problem: totalsRow },
      )
    else if (filled(cells) > 1) break
  }
  yield last
}
