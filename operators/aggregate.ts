import { defineOperator, type Step } from '../lib/component/operator.js'
import { columnList } from '../lib/component/options.js'
import type { Column } from '../lib/component/schema.js'
import { Casualties } from '../lib/data/casualties.js'
import { type Digest, Groups, membershipOf } from './aggregate/groups.js'
import { Measures } from './aggregate/measures.js'
import { outputsOf } from './aggregate/outputs.js'
import { resultsOf } from './aggregate/results.js'
import { requireEnd } from './summary/finite.js'
import { comparedColumn } from './summary/united.js'

export const aggregate = defineOperator({
  verb: 'aggregate',
  summary: 'Gives one row for each group, in first-seen order.',
  options: (z) =>
    z
      .strictObject({
        aggregate: z
          .record(z.string(), z.string('expected an expression'))
          .describe('Expressions by column name, with COUNT, SUM, AVG, MIN, MAX, FIRST, LAST and COUNT(DISTINCT).'),
        by: columnList(z).optional().describe('The columns whose values make a group. Without it, all rows are one.'),
      })
      .refine(({ aggregate, by }) => by || Object.keys(aggregate).length > 0, 'expected a column to compute, or by'),
  expressions: ['aggregate'],
  bind({ aggregate, by = [] }, input): Step<Digest> {
    requireEnd('aggregate', input)
    const { schema } = input
    const bound = new Map(by.map((name) => comparedColumn(input, name)).map((column) => [column.name, column]))
    const keys = Array.from(bound, ([name, { type }]): Column => {
      return { name, type, ...schema.columns.find((column) => column.name === name), presumed: false }
    })
    const measures = new Measures(input)
    const outputs = outputsOf(aggregate, keys, measures, input)
    const columns = [...keys, ...outputs.map(({ column }) => column)]
    const groups = new Groups(keys, measures.all)
    return {
      parallel: true,
      holdsRows: true,
      schemas: {
        out: { columns, delimiter: schema.delimiter, notation: schema.notation, keepsText: schema.keepsText },
      },
      push(batch, out) {
        const casualties = new Casualties(batch, out.fail)
        const copiers = measures.operands.map((operand) => operand(batch, casualties.fail))
        const by = Array.from(bound.values(), ({ vector, unify }) => {
          const cells = vector(batch)
          return { cells, compared: unify(cells, batch, casualties.fail) }
        })
        const vectors = by.map(({ compared }) => compared)
        const rows = casualties.survivors
        out.count('aggregated_rows', 'grouped', rows.length)
        out.digest({
          size: rows.length,
          membership: by.length > 0 ? membershipOf(by, rows, batch.size) : undefined,
          operands: copiers.map((copy) => copy(rows, vectors)),
        })
      },
      absorb: (digest) => groups.add(digest),
      async flush(why, out) {
        for (const batch of why === 'end' ? groups.batches(input.stage) : []) {
          out.emit('out', resultsOf(batch, [...bound.keys()], outputs, out))
          await out.ready()
        }
      },
    }
  },
})
