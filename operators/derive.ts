import { Fault } from '../lib/component/errors.js'
import { defineOperator } from '../lib/component/operator.js'
import { type Schema, schemaWith } from '../lib/component/schema.js'
import { foldName } from '../lib/data/names.js'
import { withColumn } from '../lib/data/spellings.js'
import { sharingReads } from '../lib/expression/index.js'
import { requireKnownOrder } from './derive/order.js'

/** `a.b` would be a new column beside `a`, which would keep its old value, as of a field that was to be masked. */
function refuseNested(name: string, expression: string, schema: Schema): void {
  const [first] = name.split('.')
  const has = (wanted: string, type?: string) =>
    schema.columns.some((column) => foldName(column.name) === foldName(wanted) && column.type === (type ?? column.type))
  if (has(name) || !has(first, 'json') || foldName(expression) === foldName(name)) return
  const hint = `Use map to change it, or lift the fields with select: ${first}.*. A new column needs a name with no dot.`
  throw new Fault(`derive cannot set a field inside ${first}`, { hint, path: ['derive', name] })
}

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
      refuseNested(name, text, schema)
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
