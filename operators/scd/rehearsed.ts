import type { Table } from '../../lib/component/table.js'
import type { Batch } from '../../lib/data/batch.js'
import type { Dimension } from './dimension.js'
import { History } from './history.js'
import { shapeOf } from './shape.js'
import { Statements } from './statements.js'
import { countingFrom, countingOn } from './surrogate-keys.js'
import type { Target } from './target.js'
import type { Wanted } from './wanted.js'

function imagined(wanted: Wanted, first: Batch | undefined): Table {
  const traits = { declared: '', nullable: true, hasDefault: false, generated: false }
  const columns = wanted.newColumns(first).map((column) => ({ ...column, ...traits }))
  return { name: wanted.options.table, sql: '', columns, primaryKey: [], uniqueKeys: [], dependants: [] }
}

/** A dimension that is read and never written, so each batch meets the table as it was before the run. */
export async function rehearsedDimension(
  { database, table }: Target,
  wanted: Wanted,
  first?: Batch,
): Promise<Dimension> {
  const shape = shapeOf(wanted, table ?? imagined(wanted, first))
  const sql = new Statements(database, shape)
  const { surrogateKey } = shape
  return {
    shape,
    history: table && (await History.of(database, shape, sql)),
    surrogateKeys: surrogateKey && (table ? await countingOn(database, surrogateKey, sql) : countingFrom(0)),
    asKept: async (ours) => ours,
    remember: async () => {},
    freshAmong: async () => [],
    write: async () => {},
    closeMissing: async () => ({ closed: 0, left: 0 }),
  }
}
