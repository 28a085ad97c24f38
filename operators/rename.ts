import { Fault } from '../lib/component/errors.js'
import { defineOperator, type Input } from '../lib/component/operator.js'
import { type Column, namesOf } from '../lib/component/schema.js'
import { columnOf } from '../lib/data/batch.js'
import { namesMatching } from '../lib/data/names.js'
import { presenceOf } from '../lib/data/presence.js'
import { Problem } from '../lib/data/problem.js'
import { replaceNamed } from '../lib/data/spellings.js'
import type { Vector } from '../lib/data/vector.js'

/** Many tools put the old name first. */
function oldColumn(to: string, from: string, input: Input) {
  try {
    return input.column(from)
  } catch (thrown) {
    const has = (name: string) => namesMatching(name, namesOf(input.schema)).length > 0
    if (!(thrown instanceof Fault) || has(from) || !has(to)) throw thrown
    throw new Fault(thrown.message, { ...thrown.details, hint: `The new name comes first, as in ${from}: ${to}.` })
  }
}

export const rename = defineOperator({
  verb: 'rename',
  summary: 'Gives columns new names, and leaves them in their places.',
  options: (z) => z.strictObject({ rename: z.record(z.string().min(1), z.string()).describe('{ new: old }') }),
  bind({ rename }, input) {
    const { schema } = input
    const changes = Object.entries(rename).map(([to, from]) => ({ to, from: oldColumn(to, from, input) }))
    const changeOf = (name: string) => changes.find(({ from }) => from.name === name)
    const twice = changes.find((change) => changeOf(change.from.name) !== change)
    if (twice) throw new Fault(`${twice.from.name} is renamed twice`, { hint: 'To copy a column, use derive.' })
    const wanted = changes.filter(({ to }) => !changeOf(to)).map(({ to }) => to)
    // A function may have removed a column, which leaves its name free.
    const columnsSoFar = schema.columns.filter(({ name, presumed }) => !(presumed && wanted.includes(name)))
    const clash = columnsSoFar.map(({ name }) => name).find((name) => Object.hasOwn(rename, name) && !changeOf(name))
    if (clash)
      throw new Fault(`there is a column ${clash} already`, { hint: 'Drop it first.', path: ['rename', clash] })

    // Rows are checked for the old name, since the stage that might have removed it never had the new one.
    const known = columnsSoFar.map((column) => {
      const change = changeOf(column.name)
      return change ? { ...column, name: change.to, presumed: false } : column
    })
    const unseen = changes.filter(({ to }) => !known.some(({ name }) => name === to))
    const columns: Column[] = [...known, ...unseen.map(({ to }) => ({ name: to, type: 'json' as const }))]
    const removed = [...(schema.removed ?? []), ...changes.map(({ from }) => from.name)]
    return {
      parallel: true,
      schemas: { out: { ...schema, columns, removed } },
      push(batch, out) {
        // Only rows that bring their own fields can have one that the schema did not show.
        const taken = wanted.filter((name) => batch.columns.has(name))
        for (const name of taken) {
          const problem = new Problem('name_clash', `the row has a field ${name} already`)
          for (const row of batch.rows.filter(presenceOf(columnOf(batch, name)))) out.fail(row, problem)
        }
        const cleared = { ...batch, columns: new Map([...batch.columns].filter(([name]) => !taken.includes(name))) }
        const renamed = new Map(
          changes.map(({ to, from }): [string, [string, Vector]] => [from.name, [to, from.vector(batch)]]),
        )
        out.emit('out', { ...batch, columns: replaceNamed(cleared, renamed) })
      },
    }
  },
})
