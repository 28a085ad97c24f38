import { Fault } from '../lib/component/errors.js'
import { defineOperator, type Output } from '../lib/component/operator.js'
import { userFunction } from '../lib/component/options.js'
import { ReturnedRows } from '../lib/component/returned-rows.js'
import { schemaAfterUserCode } from '../lib/component/schema.js'
import { Lineage, type Traced } from './highland/lineage.js'
import { Passage, type Transform } from './highland/passage.js'
import { withoutSkipping } from './map/hand-on.js'
import { loadFunction } from './map/load-function.js'

/** Objects are built a few at a time, so that they die young. */
const SLICE_ROWS = 512

export const highland = defineOperator({
  verb: 'highland',
  summary: 'Passes rows through any Highland transform.',
  options: (z) =>
    z.strictObject({
      highland: z
        .union([z.string().min(1), userFunction<Transform>(z)], 'expected a function or the path of a module')
        .describe('A function from a Highland stream of rows to another, or the path of its module.'),
      perCheckpoint: z.boolean().default(false).describe('Ends the stream at each checkpoint, and makes a new one.'),
    }),
  prepare: async ({ highland }, host) =>
    typeof highland === 'string' ? loadFunction<Transform>(highland, host.directory) : highland,
  bind({ perCheckpoint }, input, transform) {
    if (input.endless && !perCheckpoint) {
      const hint = 'Set perCheckpoint: true if it may be ended and made anew at each checkpoint, about once a second.'
      throw new Fault('a Highland stream may hold rows until its end, which an endless flow never reaches', { hint })
    }
    const lineage = new Lineage(input.stage, new ReturnedRows(input.schema))
    let passage: Passage<Traced> | undefined
    let hasRun = false
    const emitTo = (out: Output) => async (traced: Traced[]) => {
      for (const batch of lineage.batchesOf(traced)) out.emit('out', batch)
      await out.ready()
    }
    return {
      schemas: { out: schemaAfterUserCode(input.schema, input.stage) },
      holdsRows: !perCheckpoint,
      async push(batch, out) {
        passage ??= new Passage(transform, lineage.trace)
        let taken = 0
        while (taken < batch.rows.length && !passage.isOver) {
          const objects = lineage.objectsOf(batch, batch.rows.subarray(taken, taken + SLICE_ROWS))
          const emit = (traced: Traced[]) => withoutSkipping(batch, out, undefined, () => emitTo(out)(traced))
          taken += await passage.feed(objects, emit, out.signal)
        }
        if (!passage.isOver) return
        await passage.finish(emitTo(out), out.signal)
        out.count('highland_rows', 'unneeded', batch.rows.length - taken)
        if (!perCheckpoint) out.satisfiedAt(batch.rows[taken - 1])
      },
      async flush(why, out) {
        // A transform such as `reduce` has something to say even of no rows.
        if (why === 'end' && !hasRun) passage ??= new Passage(transform, lineage.trace)
        await passage?.finish(emitTo(out), out.signal)
        hasRun ||= passage !== undefined
        passage = undefined
      },
      close: () => passage?.close(),
    }
  },
})
