import { Fault } from '../lib/component/errors.js'
import { defineOperator } from '../lib/component/operator.js'
import { columnList } from '../lib/component/options.js'
import { withRows } from '../lib/data/batch.js'
import { Casualties } from '../lib/data/casualties.js'
import { rowsMarked } from '../lib/data/rows.js'
import { keyMakerOf } from './distinct/key-maker.js'
import { SeenKeys } from './distinct/seen-keys.js'

export const distinct = defineOperator({
  verb: 'distinct',
  summary: 'Passes the first row with each key, and sends the others to reject.',
  options: (z) =>
    z.strictObject({
      distinct: columnList(z).describe('The key columns, or * for the whole row.'),
      size: z.int().min(1).optional().describe('Remembers only the keys of the last so many rows that it passed.'),
    }),
  ports: () => ['out', 'reject'],
  bind({ distinct, size }, input) {
    if (input.endless && size === undefined) {
      const hint = 'Set size to the number of keys that it should remember.'
      throw new Fault('distinct would remember every key of an endless source', { hint })
    }
    const keysOf = keyMakerOf(distinct, input)
    let seen = new SeenKeys(size)
    return {
      push(batch, out) {
        const casualties = new Casualties(batch, out.fail)
        const keys = keysOf(batch, casualties.fail)
        const rows = casualties.survivors
        const isNew = seen.add(keys, rows)
        out.emit('out', withRows(batch, rowsMarked(rows, isNew, 1)))
        out.emit('reject', withRows(batch, rowsMarked(rows, isNew, 0)))
      },
      forget() {
        seen = new SeenKeys(size)
      },
    }
  },
})
