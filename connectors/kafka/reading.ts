import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import type { Schema } from '../../lib/component/schema.js'
import type { Fetched } from './client/types.js'
import type { SharedOptions } from './options.js'
import type { CsvValues } from './values/csv.js'

/** What a source must know about its values before they can be decoded. */
export interface ValueReading {
  schema?: Schema
  /** Later records may have more columns than the schema. */
  open?: boolean
  layoutFor(fetched: Pick<Fetched, 'bytes' | 'parts'>): unknown
}

export type ReadingOptions = SharedOptions & { columns?: Record<string, unknown>; delimiter?: string }

export async function readingOf(
  options: ReadingOptions,
  newest: () => Promise<Fetched[]>,
  host: Host,
): Promise<ValueReading> {
  const { format, columns = {}, delimiter = ',' } = options
  if (format === 'avro') return (await import('./avro-reading.js')).avroReading(options, newest, host)
  if (format === 'text' || format === 'bytes')
    return { schema: { columns: [{ name: 'value', type: format }] }, layoutFor() {} }
  if (format !== 'csv') return { layoutFor() {} }
  const names = Object.keys(columns)
  if (names.length === 0)
    throw new Fault('CSV values have no header', { hint: 'Name their fields, in order, in columns.' })
  const layout: CsvValues = { names, delimiter }
  return { schema: { columns: names.map((name) => ({ name, type: 'untyped' })) }, layoutFor: () => layout }
}
