import { defineOperator } from '../lib/component/operator.js'
import { withRows } from '../lib/data/batch.js'

export const limit = defineOperator({
  verb: 'limit',
  summary: 'Passes the first rows, and stops the source once no branch needs more.',
  options: (z) => z.strictObject({ limit: z.int().min(0).describe('How many rows to pass.') }),
  bind({ limit }) {
    let left = limit
    return {
      bounded: true,
      push(batch, out) {
        const passed = batch.rows.subarray(0, left)
        left -= passed.length
        out.emit('out', withRows(batch, passed))
        out.emit('unneeded', withRows(batch, batch.rows.subarray(passed.length)))
        if (left === 0) out.satisfiedAt(passed.at(-1))
      },
    }
  },
})
