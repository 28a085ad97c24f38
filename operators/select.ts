import { Fault } from '../lib/component/errors.js'
import { defineOperator, type Input } from '../lib/component/operator.js'
import { columnList } from '../lib/component/options.js'
import type { Column } from '../lib/component/schema.js'
import type { Batch } from '../lib/data/batch.js'
import { fieldsOf } from '../lib/data/lift.js'
import { firstPresent, presenceOf } from '../lib/data/presence.js'
import { type Fail, Problem } from '../lib/data/problem.js'
import type { Vector } from '../lib/data/vector.js'
import { hasColumn } from './summary/columns.js'
import { fieldInside } from './summary/field-inside.js'

/** One entry of the list. It has no `column` if it lifts fields, which only the rows can name. */
interface Selected {
  column?: Column
  vectors(batch: Batch, fail: Fail): Iterable<[string, Vector]>
}

function selected(entry: string, input: Input): Selected {
  const [first, ...path] = hasColumn(input, entry) ? [entry] : entry.split('.')
  const bound = input.column(first)
  const last = path.at(-1)
  if (last === '*') {
    const parent = fieldInside(bound, path.slice(0, -1), entry)
    return { vectors: (batch, fail) => fieldsOf(parent.vector(batch), batch.rows, batch.size, fail) }
  }
  if (last !== undefined) {
    const { type, vector } = fieldInside(bound, path, entry)
    return { column: { name: last, type }, vectors: (batch) => [[last, vector(batch)]] }
  }
  const { name, type, vector } = bound
  const known = input.schema.columns.find((column) => column.name === name)
  return { column: { name, type, ...known, presumed: false }, vectors: (batch) => [[name, vector(batch)]] }
}

export const select = defineOperator({
  verb: 'select',
  summary: 'Keeps some columns, in the order given.',
  options: (z) =>
    z.strictObject({ select: columnList(z).describe('Columns. a.b is a nested field, and a.* all those of a.') }),
  bind({ select }, input) {
    const entries = select.map((entry) => selected(entry, input))
    const columns = entries.flatMap(({ column }) => column ?? [])
    const twice = columns.find((column, index) => columns.findIndex(({ name }) => name === column.name) < index)
    if (twice)
      throw new Fault(`two columns would be called ${twice.name}`, { hint: 'Give one another name with derive.' })
    const openAt = columns.length < entries.length ? [input.stage] : undefined
    return {
      parallel: true,
      schemas: { out: { ...input.schema, columns, openAt, removed: undefined, recordOrder: false } },
      push(batch, out) {
        const vectors = new Map<string, Vector>()
        for (const [name, vector] of entries.flatMap((entry) => [...entry.vectors(batch, out.fail)])) {
          const earlier = vectors.get(name)
          vectors.set(name, earlier ? withoutClashes(name, earlier, vector, batch, out.fail) : vector)
        }
        out.emit('out', { ...batch, columns: vectors })
      },
    }
  },
})

/** Lifted fields may share a name with another column. A row that has both would lose one, so it fails. */
function withoutClashes(name: string, a: Vector, b: Vector, { rows, size }: Batch, fail: Fail): Vector {
  const problem = new Problem(
    'name_clash',
    `two of the selected fields are called ${name}; give one another name with derive`,
  )
  for (const row of rows.filter(presenceOf(a)).filter(presenceOf(b))) fail(row, problem)
  return firstPresent([a, b], rows, size)
}
