import { type Batch, withRows } from '../../lib/data/batch.js'
import { convert } from '../../lib/data/convert.js'
import { namesMatching } from '../../lib/data/names.js'
import { isRow } from '../../lib/data/objects.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import { jsReader } from '../../lib/data/read.js'
import { type Vector, valuesOf } from '../../lib/data/vector.js'
import { Failures } from './failures.js'

/** A record's key is the value of the one key column, or a JSON object with a field for each. */
export function keysOfTombstones(batch: Batch, recordKeys: Vector, key: readonly string[], fail: Fail): Batch {
  const failures = new Failures(fail)
  const keyAt = jsReader(recordKeys)
  const cells = key.map(() => new Array<unknown>(batch.size))
  for (const row of batch.rows) {
    const given = keyAt(row)
    const fields = typeof given === 'string' && given.startsWith('{') ? convert(given, 'text', 'json') : given
    const isObject = isRow(fields) && !(fields instanceof Problem)
    for (const [at, column] of key.entries()) {
      const [field] = isObject ? namesMatching(column, Object.keys(fields)) : []
      if (isObject && field !== undefined) cells[at][row] = fields[field]
      else if (key.length === 1 && !isObject) cells[at][row] = given
      else failures.fail(row, new Problem('null_key', `the tombstone's key has no field ${column}`))
    }
  }
  const columns = new Map(key.map((name, at) => [name, valuesOf('json', cells[at])]))
  return withRows({ ...batch, columns }, failures.sound(batch.rows))
}
