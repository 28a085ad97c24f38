import { Fault } from '../../lib/component/errors.js'
import { columnList, type Parsed, type Zod } from '../../lib/component/options.js'
import type { LoadingSink } from '../../lib/component/sink.js'
import { type Database, databaseOptions, type Table } from '../../lib/component/table.js'
import { TableLoader } from './loader.js'
import { formOf, optionsInLocation, type Scheme, tableOption } from './location.js'

const sinkOptions = (z: Zod) =>
  databaseOptions(z).extend({
    to: z.string(),
    table: tableOption(z),
    mode: z
      .enum(['append', 'merge', 'replace'])
      .default('append')
      .describe('Adds rows, or updates those with the same key, or takes the place of all the old ones.'),
    key: columnList(z)
      .optional()
      .describe('The columns that identify a row in a merge, and the primary key of a new table.'),
    deletes: z.boolean().optional().describe('Whether a tombstone deletes the row with its key, or is ignored.'),
  })

export type SinkOptions = Parsed<ReturnType<typeof sinkOptions>> & { table: string }

export interface Target {
  database: Database
  /** Nothing while it is yet to be made. */
  table: Table | undefined
}

function checkOptions(options: Partial<SinkOptions>): asserts options is SinkOptions {
  const { table, mode, key, deletes } = options
  if (table === undefined) {
    throw new Fault('no table is named', { hint: 'Give the option table, or end the location in ?table=name.' })
  }
  if (mode === 'merge') {
    if (!key) throw new Fault('a merge needs a key', { hint: 'Name its columns with key.', path: ['mode'] })
    return
  }
  const unused = key ? 'key' : deletes && 'deletes'
  if (unused) throw new Fault(`${unused} is for a merge`, { hint: 'Set mode: merge, or leave it out.', path: [unused] })
}

export const tableSink = (scheme: Scheme): LoadingSink<ReturnType<typeof sinkOptions>> => ({
  kind: 'sink',
  name: scheme,
  summary: `Writes to a table, which is made if it is missing: ${formOf(scheme)}.`,
  carries: 'loads',
  exactlyOnce: true,
  options: sinkOptions,
  optionsIn: optionsInLocation('to'),

  async prepare(options, host): Promise<Target> {
    checkOptions(options)
    const { password, ssl, retryFor } = options
    const database = await host.database(options.to, { password, ssl, retryFor })
    return { database, table: await database.describe(options.table) }
  },

  loading: {
    fixedColumns: true,
    storedTypes: (_, target) => ((target as Target).table ? undefined : 'all'),
    tombstones: ({ deletes }) => deletes !== false,
    bind: (options, input, target) => new TableLoader(options as SinkOptions, input, target as Target),
  },
})
