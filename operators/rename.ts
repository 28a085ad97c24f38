import { Fault } from '../lib/component/errors.js'
import { defineOperator } from '../lib/component/operator.js'
import { isNamedBy, namesOf } from '../lib/component/schema.js'
import { presenceOf } from '../lib/data/presence.js'
import { Problem } from '../lib/data/problem.js'
import type { Vector } from '../lib/data/vector.js'

export const rename = defineOperator({
  verb: 'rename',
  summary: 'Gives columns new names, and leaves them in their places.',
  options: (z) => z.strictObject({ rename: z.record(z.string().min(1), z.string()).describe('{ new: old }') }),
  bind({ rename }, input) {
    const { schema } = input
    const changes = Object.entries(rename).map(([to, from]) => ({ to, from: input.column(from) }))
    const changeOf = (name: string) => changes.find(({ from }) => isNamedBy(name, from.name, schema))
    const isTarget = (name: string) => Object.hasOwn(rename, name) && !changeOf(name)

    const twice = changes.find((change) => changeOf(change.from.name) !== change)
    if (twice) throw new Fault(`${twice.from.name} is renamed twice`, { hint: 'To copy a column, use derive.' })
    const clash = namesOf(schema).find(isTarget)
    if (clash)
      throw new Fault(`there is a column ${clash} already`, { hint: 'Drop it first.', path: ['rename', clash] })

    const columns = schema.columns.map((column) => ({ ...column, name: changeOf(column.name)?.to ?? column.name }))
    const unseen = changes.filter(({ to }) => !columns.some(({ name }) => name === to))
    const removed = [...(schema.removed ?? []), ...changes.map(({ from }) => from.name)]
    return {
      parallel: true,
      schemas: {
        out: {
          ...schema,
          columns: [...columns, ...unseen.map(({ to }) => ({ name: to, type: 'json' as const }))],
          removed,
        },
      },
      push(batch, out) {
        const renamed = new Map<string, Vector>()
        for (const [name, vector] of batch.columns) {
          const change = changeOf(name)
          if (!isTarget(name)) renamed.set(change?.to ?? name, change?.from.vector(batch) ?? vector)
          // Only rows that bring their own fields can have one that the schema did not show.
          else
            for (const row of batch.rows.filter(presenceOf(vector)))
              out.fail(row, new Problem('name_clash', `the row has a field ${name} already`))
        }
        out.emit('out', { ...batch, columns: renamed })
      },
    }
  },
})
