import { Fault } from '../lib/component/errors.js'
import { defineOperator } from '../lib/component/operator.js'
import { columnList } from '../lib/component/options.js'
import { isNamedBy } from '../lib/component/schema.js'

export const drop = defineOperator({
  verb: 'drop',
  summary: 'Removes columns.',
  options: (z) => z.strictObject({ drop: columnList(z).describe('The columns to remove.') }),
  bind({ drop }, input) {
    const { schema } = input
    const dropped = drop.map((name) => input.column(name).name)
    const isKept = (name: string) => !dropped.some((each) => isNamedBy(name, each, schema))
    const columns = schema.columns.filter(({ name }) => isKept(name))
    if (columns.length === 0 && !schema.openAt) throw new Fault('no column would be left')
    return {
      parallel: true,
      schemas: { out: { ...schema, columns, removed: [...(schema.removed ?? []), ...dropped] } },
      push: (batch, out) =>
        out.emit('out', { ...batch, columns: new Map([...batch.columns].filter(([name]) => isKept(name))) }),
    }
  },
})
