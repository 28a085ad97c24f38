import { defineOperator } from '../lib/component/operator.js'
import { schemaWith } from '../lib/component/schema.js'
import { withColumn } from '../lib/data/spellings.js'
import { sharingReads } from '../lib/expression/index.js'
import { requireKnownOrder } from './derive/order.js'

export const derive = defineOperator({
  verb: 'derive',
  summary: 'Computes columns. A new name is appended, and an existing one is replaced in place.',
  options: (z) =>
    z.strictObject({
      derive: z
        .record(
          z.string(),
          z.union([z.string(), z.number(), z.boolean()], 'expected an expression, or "NULL" in quotes'),
        )
        .describe('Expressions by column name. Each can use the columns before it.'),
    }),
  expressions: ['derive'],
  bind({ derive }, input) {
    let { schema } = input
    const expressions = Object.entries(derive).map(([name, text]): [string, string] => [name, String(text)])
    const computed = expressions.map(([name, text]) => {
      const { column, run } = input.with(schema).compileColumn(name, text)
      schema = schemaWith(schema, column)
      return { name, run }
    })
    requireKnownOrder(expressions, input)
    return {
      parallel: true,
      schemas: { out: schema },
      push(batch, out) {
        const addColumns = () =>
          computed.reduce((before, { name, run }) => withColumn(before, name, run(before, out.fail)), batch)
        out.emit('out', sharingReads(batch.rows, addColumns))
      },
    }
  },
})
