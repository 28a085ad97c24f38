import type { OpenReference } from '../../lib/component/host.js'
import { dialectOf } from '../../lib/component/table.js'
import { batchOfObjects } from '../../lib/data/objects.js'
import type { Fetcher } from './fetched.js'
import { columnsIn, type Layout } from './layout.js'
import type { Options } from './options.js'

/** The types whose values a database finds however they were written. SQLite keeps most as the text that it got. */
const foundByValue = {
  sqlite: ['int', 'float', 'text', 'bytes'],
  postgres: ['int', 'decimal', 'bool', 'date', 'timestamp', 'text', 'bytes'],
}

/** Says why asking a reference for keys would not give the rows that reading all of it does. */
export function whyNotQueried(reference: OpenReference, layout: Layout, { lookup }: Options): string | undefined {
  const dialect = dialectOf(lookup.value)
  if (!reference.fetch || !dialect) return 'its reference can only be read in full'
  if (layout.key.count === 0) return 'it has no key to ask for'
  const column = columnsIn(layout, layout.key).find(
    ({ name, type }) => !foundByValue[dialect].includes(type) || reference.isRetyped(name),
  )
  return column && `the database would not find every spelling of its key ${column.name} (${column.type})`
}

/** Asks a table or a query for the rows of some keys. */
export function tableFetcher({ fetch }: OpenReference, layout: Layout, name: string): Fetcher {
  const names = columnsIn(layout, layout.key).map((column) => column.name)
  return {
    name,
    fetch(key, rows, size) {
      const columns = new Map(names.map((column, part) => [column, key[part]]))
      return (fetch as NonNullable<typeof fetch>)({ ...batchOfObjects([], name), size, rows, columns })
    },
  }
}
