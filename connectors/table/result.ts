import { Fault } from '../../lib/component/errors.js'
import type { Decoded } from '../../lib/component/format.js'
import type { Result } from '../../lib/component/table.js'
import { objectsOf } from '../../lib/data/objects.js'
import { read } from '../../lib/data/read.js'

/** The rows of a statement as plain objects. A `Date` would lose the microseconds of a timestamp. */
export function resultRows({ batch, bad: [first] = [] }: Decoded): Result['rows'] {
  if (first) throw new Fault(`row ${first.line + 1} of the result: ${first.problem.message}`)
  const { rows, size } = batch
  const columns = new Map(batch.columns)
  for (const [name, vector] of columns) {
    if (vector.type !== 'timestamp') continue
    const texts = read(vector, 'text', rows, size, () => {})
    columns.set(name, texts)
  }
  return objectsOf({ ...batch, columns })
}
