import type { RowFunction } from '../lib/component/attempts.js'
import { defineOperator, type Output } from '../lib/component/operator.js'
import { nullOrder, userFunction } from '../lib/component/options.js'
import { retryFor } from '../lib/component/outage.js'
import { RowCalls } from '../lib/component/row-calls.js'
import { type Batch, withRows } from '../lib/data/batch.js'
import type { Rows } from '../lib/data/vector.js'

export const filter = defineOperator({
  verb: 'filter',
  summary: 'Passes rows that meet a condition and sends the others to reject.',
  options: (z) =>
    z.strictObject({
      filter: z
        .union([z.string(), userFunction<RowFunction<unknown>>(z)], 'expected a condition or a function')
        .describe('A condition, or a function of a row.'),
      keep: z.boolean().default(true).describe('False turns it round: matches go to reject, and all others pass.'),
      nullOrder: nullOrder(z),
      retryFor: retryFor(z),
    }),
  expressions: ['filter'],
  keepsColumns: true,
  ports: () => ['out', 'reject'],
  bind({ filter, keep, nullOrder, retryFor }, input) {
    function emit(batch: Batch, { met, unmet }: { met: Rows; unmet: Rows }, out: Output) {
      out.emit('out', withRows(batch, keep ? met : unmet))
      out.emit('reject', withRows(batch, keep ? unmet : met))
    }
    if (typeof filter === 'string') {
      const test = input.compileCondition(filter, { nullOrder })
      return { parallel: true, push: (batch, out) => emit(batch, test(batch, out.fail), out) }
    }
    const calls = new RowCalls(filter, { retryFor, endless: input.endless })
    return {
      push: (batch, out) =>
        calls.each(batch, out, ({ rows, results }) => {
          emit(batch, { met: rows.filter((_, i) => results[i]), unmet: rows.filter((_, i) => !results[i]) }, out)
        }),
    }
  },
})
