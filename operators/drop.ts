import { Fault } from '../lib/component/errors.js'
import { defineOperator } from '../lib/component/operator.js'
import { columnList } from '../lib/component/options.js'
import { replaceNamed } from '../lib/data/spellings.js'

export const drop = defineOperator({
  verb: 'drop',
  summary: 'Removes columns.',
  options: (z) => z.strictObject({ drop: columnList(z).describe('The columns to remove.') }),
  bind({ drop }, input) {
    const { schema } = input
    const dropped = drop.map((name) => input.column(name).name)
    const columns = schema.columns.filter(({ name }) => !dropped.includes(name))
    const changes = new Map(dropped.map((name) => [name, undefined]))
    if (columns.length === 0 && !schema.openAt) throw new Fault('no column would be left')
    return {
      parallel: true,
      schemas: { out: { ...schema, columns, removed: [...(schema.removed ?? []), ...dropped] } },
      push: (batch, out) => out.emit('out', { ...batch, columns: replaceNamed(batch, changes) }),
    }
  },
})
