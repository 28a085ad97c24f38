import { defineOperator, type Step } from '../lib/component/operator.js'
import { columnList } from '../lib/component/options.js'
import { type Batch, columnOf } from '../lib/data/batch.js'
import { firstAppearances } from '../lib/data/presence.js'
import { withScratch } from '../lib/data/scratch.js'
import { digestColumn } from './profile/digest.js'
import { type Digest, Profiler } from './profile/profiler.js'
import { columnOrField, isEveryColumn } from './summary/columns.js'

export const profile = defineOperator({
  verb: 'profile',
  summary: 'Passes rows on, and puts figures about their columns in the report.',
  options: (z) => z.strictObject({ profile: columnList(z).describe('Columns, or * for all of them.') }),
  bind({ profile }, input): Step<Digest> {
    const { columns, openAt, notation } = input.schema
    const named = isEveryColumn(profile) ? undefined : profile.map((name) => columnOrField(input, name))
    const bound = new Map(named?.map((column) => [column.name, column]))
    const known = named ? [...bound.values()] : columns.filter(({ presumed }) => !presumed)
    const types = new Map(known.map(({ name, type }) => [name, type]))

    const namesIn = (batch: Batch) =>
      !named && openAt ? firstAppearances(batch).map(({ name }) => name) : [...types.keys()]
    const profiler = new Profiler()
    return {
      parallel: true,
      push(batch, out) {
        const found = namesIn(batch).map((name) => {
          const type = types.get(name) ?? 'json'
          const vector = bound.get(name)?.vector(batch) ?? columnOf(batch, name)
          return { name, type, found: digestColumn(vector, type, batch.rows, batch.size) }
        })
        out.digest({ rows: batch.rows.length, columns: found })
        out.emit('out', batch)
      },
      absorb: (digest) => withScratch(() => profiler.add(digest)),
      report: () => ({ profile: profiler.profile(known, notation) }),
    }
  },
})
