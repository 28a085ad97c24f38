import { Fault } from '../../lib/component/errors.js'
import { formatValue } from '../../lib/data/convert.js'
import { quoted } from '../../lib/data/problem.js'
import { jsReader } from '../../lib/data/read.js'
import { allRows } from '../../lib/data/rows.js'
import type { Vector } from '../../lib/data/vector.js'
import { gather } from './gather.js'
import { columnsIn, type Layout } from './layout.js'
import type { RowIndex } from './row-index.js'
import { NO_ROW, placeOf, type StoredRows } from './stored-rows.js'

/** Some cells of a row as a message shows them. */
export function describeCells(names: string[], vectors: Vector[], row: number): string {
  const shown = (value: unknown) =>
    value === null || value === undefined ? 'null' : quoted(formatValue(value, 'json'))
  return names.map((name, column) => `${name} ${shown(jsReader(vectors[column])(row))}`).join(', ')
}

export function duplicateFault(stored: StoredRows, layout: Layout, [earlier, later]: number[]): Fault {
  const slice = { from: layout.key.from, count: layout.key.count + layout.range.count }
  const names = columnsIn(layout, slice).map(({ name }) => name)
  const cells = describeCells(names, gather(stored, slice, Int32Array.of(later), allRows(1), 1), 0)
  const what = layout.range.count > 0 ? 'overlaps the range of another row' : 'is the key of another row too'
  const [first, second] = [earlier, later].map((row) => placeOf(stored, row))
  return new Fault(`${second}: ${cells} ${what}${first === second ? '' : `, at ${first}`}`, {
    hint: 'Remove one of them, or set onDuplicate to first, last or all.',
    path: ['match'],
  })
}

/** Throws for the first row whose key an earlier one has. */
export function refuseDuplicates({ stored, earlier }: RowIndex, layout: Layout): void {
  for (let row = 1; row < stored.count; row++) {
    if (earlier[row] !== NO_ROW) throw duplicateFault(stored, layout, [earlier[row], row])
  }
}
