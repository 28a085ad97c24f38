import { Fault } from '../../lib/component/errors.js'
import { type Batch, columnOf } from '../../lib/data/batch.js'
import { formatJson } from '../../lib/data/json.js'
import { objectsOf } from '../../lib/data/objects.js'
import type { Problem } from '../../lib/data/problem.js'
import type { OutputColumn } from './outputs.js'

/** A group is no row of the input, so one that cannot be computed has no way to the error port. */
function groupFault(groups: Batch, row: number, name: string, { message }: Problem): Fault {
  const [group] = objectsOf(groups, Int32Array.of(row))
  const hint = 'Guard it, as in x / NULLIF(y, 0), or compute it in a derive below, whose rows can go to errors.'
  return new Fault(`column ${name}: ${message}\n    in the group ${formatJson(group)}`, { hint })
}

/** Turns a batch of keys and calls into one of keys and the stage's own columns. */
export function resultsOf(groups: Batch, keys: readonly string[], outputs: readonly OutputColumn[]): Batch {
  const known = new Map(groups.columns)
  const columns = new Map(keys.map((name) => [name, columnOf(groups, name)]))
  for (const { column, run } of outputs) {
    const vector = run({ ...groups, columns: known }, (row, problem) => {
      throw groupFault(groups, row, column.name, problem)
    })
    known.set(column.name, vector)
    columns.set(column.name, vector)
  }
  return { ...groups, columns, origin: { ...groups.origin, records: { kind: 'columns', columns } } }
}
