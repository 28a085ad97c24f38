import { defineOperator } from '../lib/component/operator.js'
import { userFunction } from '../lib/component/options.js'
import { retryFor } from '../lib/component/outage.js'
import { ReturnedRows } from '../lib/component/returned-rows.js'
import { RowCalls, type RowFunction } from '../lib/component/row-calls.js'
import { schemaAfterUserCode } from '../lib/component/schema.js'

export const map = defineOperator({
  verb: 'map',
  summary: 'Replaces each row with what a JavaScript function makes of it.',
  options: (z) =>
    z.strictObject({
      map: userFunction<RowFunction<object>>(z).describe('A plain or async function from a row to a row.'),
      retryFor: retryFor(z),
    }),
  bind({ map, retryFor }, input) {
    const calls = new RowCalls(map, { retryFor, endless: input.endless })
    const returned = new ReturnedRows()
    return {
      schemas: { out: schemaAfterUserCode(input.schema, input.stage) },
      push: (batch, out) =>
        calls.each(batch, out, (called) => out.emit('out', returned.toBatch(batch, called, out.fail))),
    }
  },
})
