import { Fault } from '../../lib/component/errors.js'
import type { Zod } from '../../lib/component/options.js'
import { defineSource, type Feed } from '../../lib/component/source.js'
import { databaseOptions, type Selecting, type Selection, sqlParamsOf } from '../../lib/component/table.js'
import { incrementalOption } from './incremental/options.js'
import { formOf, optionsInLocation, type Scheme, tableOption } from './location.js'

const sourceOptions = (z: Zod) =>
  databaseOptions(z).extend({
    from: z.string(),
    table: tableOption(z),
    query: z
      .string()
      .min(1)
      .optional()
      .describe("A SELECT, in place of table. Each :name is one of the flow's parameters."),
    incremental: incrementalOption(z).optional(),
  })

const feedOf = ({ columns, pieces, fetch }: Selection): Feed => ({
  schema: { columns },
  rereadable: true,
  read: pieces,
  fetch,
})

export const tableSource = (scheme: Scheme) =>
  defineSource({
    name: scheme,
    summary: `Reads a table or a query: ${formOf(scheme)}.`,
    carries: 'rows',
    expressions: ['query'],
    options: sourceOptions,
    optionsIn: optionsInLocation('from'),
    async open({ from, table, query, incremental, password, ssl, retryFor }, host) {
      if ((table === undefined) === (query === undefined)) {
        const hint = 'Give one of the two, as an option or at the end of the location, as in ?table=name.'
        throw new Fault('a database is read by table or by query', { hint })
      }
      const what: Selecting =
        query === undefined ? { table: table as string } : { query, params: sqlParamsOf(host.params) }
      const database = await host.database(from, { password, ssl, retryFor, readOnly: true })
      try {
        const feed = incremental
          ? await (await import('./incremental/feed.js')).incrementalFeed({ from, what, database }, incremental, host)
          : feedOf(await database.select(what))
        return { ...feed, close: () => database.close() }
      } catch (thrown) {
        await database.close()
        throw thrown
      }
    },
  })
