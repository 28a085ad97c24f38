import { Fault } from '../../lib/component/errors.js'
import { fieldOf } from '../../lib/data/field.js'
import type { BoundColumn } from '../../lib/expression/scope.js'

/** What lies at `path` inside a column. `entry` is how the user wrote it. */
export function fieldInside(parent: BoundColumn, path: readonly string[], entry: string): BoundColumn {
  if (parent.type !== 'json') {
    throw new Fault(`${entry} reaches into ${parent.name}, which is not nested`, { hint: 'Declare it as json.' })
  }
  parent.checkField?.(path)
  return {
    name: entry,
    type: 'json',
    notation: () => undefined,
    vector: (batch) => path.reduce((outer, name) => fieldOf(outer, name, batch.rows, batch.size), parent.vector(batch)),
  }
}
