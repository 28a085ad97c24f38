import type { TableColumn } from '../../lib/component/table.js'
import type { Batch } from '../../lib/data/batch.js'
import { convert } from '../../lib/data/convert.js'
import type { Type } from '../../lib/data/types.js'
import { newVector, setValue } from '../../lib/data/vector.js'
import { ALWAYS, type Version } from './ledger.js'
import type { Shape } from './shape.js'

/** A column of text may be one character wide. */
export const flagFor = ({ type }: TableColumn, isCurrent: boolean): unknown =>
  type === 'text' ? (isCurrent ? 'Y' : 'N') : type === 'bool' ? isCurrent : convert(+isCurrent, 'int', type)

/** The rows of ours that changed some versions, with what the table's own columns hold for those. */
export function rowsFor(versions: Version[], ours: Batch, shape: Shape): Batch {
  const { surrogateKey, validFrom, validTo, currentFlag, previous } = shape
  const columns = new Map(ours.columns)
  function put(column: TableColumn | undefined, type: Type | undefined, cell: (version: Version) => unknown): void {
    if (!column) return
    const cells = newVector(type ?? column.type, ours.size)
    for (const version of versions) setValue(cells, version.changedBy as number, cell(version))
    columns.set(column.name, cells)
  }
  put(surrogateKey, 'int', (version) => version.surrogateKey)
  put(validFrom, 'timestamp', ({ from }) => (from === ALWAYS ? null : from))
  put(validTo, 'timestamp', ({ to }) => to)
  put(currentFlag, undefined, ({ to }) => flagFor(currentFlag as TableColumn, to === null))
  for (const [part, { column, of }] of previous.entries())
    put(column, of.type, (version) => version.previous?.[part] ?? null)
  return { ...ours, columns, rows: Int32Array.from(versions, ({ changedBy }) => changedBy as number).sort() }
}
