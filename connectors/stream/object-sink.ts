import type { Writable } from 'node:stream'
import { userFunction } from '../../lib/component/options.js'
import { retryFor, retryOutage } from '../../lib/component/outage.js'
import { defineSink, type Writer } from '../../lib/component/sink.js'
import type { Batch } from '../../lib/data/batch.js'
import { objectsOf, type Row } from '../../lib/data/objects.js'
import { isWritable, streamWriter } from './stream-writer.js'

const MOST_ROWS_A_CALL = 1000

export const objectSink = defineSink({
  name: 'objects',
  summary: 'Gives rows to an object-mode Writable, or in arrays to an async function.',
  carries: 'rows',
  options: (z) =>
    z.strictObject({
      to: z.union(
        [userFunction<(rows: Row[]) => unknown>(z), z.custom<Writable>(isWritable)],
        'expected a location, a Writable or a function',
      ),
      retryFor: retryFor(z),
    }),
  open({ to, retryFor }, { endless, signal }): Writer<Batch> {
    const target: Writer<Row[]> = isWritable(to) ? streamWriter(to) : { write: async (rows) => void (await to(rows)) }
    const patience = { retryFor: isWritable(to) ? 0 : retryFor, endless, signal }
    return {
      ...target,
      async write(batch) {
        for (let from = 0; from < batch.rows.length && !signal.aborted; from += MOST_ROWS_A_CALL) {
          const attempt = async () => target.write(objectsOf(batch, batch.rows.subarray(from, from + MOST_ROWS_A_CALL)))
          await attempt().catch((thrown) => retryOutage(thrown, attempt, patience))
        }
        signal.throwIfAborted()
      },
    }
  },
})
