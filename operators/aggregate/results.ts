import type { Output } from '../../lib/component/operator.js'
import { type Batch, columnOf } from '../../lib/data/batch.js'
import { Casualties } from '../../lib/data/casualties.js'
import type { OutputColumn } from './outputs.js'

/**
 * Turns a batch of keys and calls into one of keys and the stage's own columns. A group that fails is an error row,
 * whose record has its keys and calls.
 */
export function resultsOf(
  groups: Batch,
  keys: readonly string[],
  outputs: readonly OutputColumn[],
  out: Output,
): Batch {
  const known = new Map(groups.columns)
  const columns = new Map(keys.map((name) => [name, columnOf(groups, name)]))
  const casualties = new Casualties(groups, (row, problem) => out.failOwn(groups, row, problem))
  for (const { column, run } of outputs) {
    const sound = { ...groups, rows: casualties.survivors, columns: known }
    const vector = run(sound, (row, problem) => casualties.fail(row, problem.in(column.name)))
    known.set(column.name, vector)
    columns.set(column.name, vector)
  }
  const origin = { ...groups.origin, records: { kind: 'columns', columns } } as const
  return { ...groups, rows: casualties.survivors, columns, origin }
}
