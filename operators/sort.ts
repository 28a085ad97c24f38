import { tmpdir } from 'node:os'
import { resolve } from 'node:path'
import { defineOperator, type Step } from '../lib/component/operator.js'
import { columnList } from '../lib/component/options.js'
import { Casualties } from '../lib/data/casualties.js'
import { packBlocks } from './sort/pack.js'
import type { Block } from './sort/packed.js'
import { Sorter } from './sort/sorter.js'
import { termsOf } from './sort/terms.js'
import { requireEnd } from './summary/finite.js'

export const sort = defineOperator({
  verb: 'sort',
  summary: 'Puts rows in order. Equal ones keep theirs, and what does not fit in memory spills to disk.',
  options: (z) =>
    z.strictObject({
      sort: columnList(z).describe('Columns, each with an optional DESC, and NULLS FIRST or NULLS LAST.'),
      nullOrder: z.enum(['first', 'last']).default('last').describe('Ranks null below or above every value.'),
      memoryBytes: z
        .int()
        .min(1 << 10)
        .max(2 ** 31 - 1)
        .default(192 << 20)
        .describe('The memory that rows are held in.'),
      spillTo: z.string().optional().describe('A folder for the rest. The default is the system’s temporary one.'),
    }),
  prepare: async ({ spillTo = tmpdir() }, host) => resolve(host.directory, spillTo),
  bind({ sort, nullOrder, memoryBytes }, input, folder): Step<Block> {
    requireEnd('sort', input)
    const terms = termsOf(sort, input, nullOrder)
    let sorter: Sorter | undefined
    let emitted = 0
    return {
      parallel: true,
      holdsRows: true,
      push(batch, out) {
        const casualties = new Casualties(batch, out.fail)
        const printers = terms.map((term) => term(batch, casualties.fail))
        for (const block of packBlocks(batch, casualties.survivors, printers)) out.digest(block)
      },
      absorb(block, out, firstLine) {
        sorter ??= new Sorter(memoryBytes, folder, out.signal)
        return sorter.add(block, firstLine)
      },
      async flush(why, out) {
        if (why !== 'end' || !sorter) return
        for await (const batch of sorter.sorted()) {
          out.emit('out', batch)
          emitted += batch.size
          await out.ready()
        }
      },
      report: () => ({ spilledBytes: sorter?.spilledBytes ?? 0, unneeded: (sorter?.rows ?? 0) - emitted }),
      close: () => sorter?.close(),
    }
  },
})
