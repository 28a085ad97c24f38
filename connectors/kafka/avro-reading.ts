import { messageOf } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { NULL_BOUND } from '../../lib/data/messages.js'
import { checkResolves } from '../formats/avro/datum/resolve.js'
import { loadSchema } from '../formats/avro/schema/option.js'
import { columnsOf, parseSchema, parseWriterSchema } from '../formats/avro/schema/schema.js'
import type { Fetched } from './client/types.js'
import { indexRecords } from './codec/index-records.js'
import type { ReadingOptions, ValueReading } from './reading.js'
import { Registry } from './registry.js'
import { type AvroValues, schemaIdOf, UNFRAMED } from './values/avro.js'

/** Fetches the schemas of each fetch's records ahead of its decoding, which can then run on any thread. */
export async function avroReading(
  options: ReadingOptions,
  newest: () => Promise<Fetched[]>,
  host: Host,
): Promise<ValueReading> {
  const registry = new Registry(options, host)
  const reader = options.schema === undefined ? undefined : loadSchema(options.schema, host.directory)

  async function writerOf(id: number) {
    const schema = await registry.schemaOf(id)
    if (schema === undefined) return { problem: `the registry has no Avro schema with the id ${id}` }
    try {
      const writer = parseWriterSchema(schema)
      if (reader) checkResolves(writer, parseSchema(reader))
      return { schema }
    } catch (thrown) {
      return { problem: `schema ${id}: ${messageOf(thrown)}` }
    }
  }

  async function layoutFor({ bytes, parts }: Pick<Fetched, 'bytes' | 'parts'>): Promise<AvroValues> {
    const { values, count } = indexRecords(bytes, parts)
    const ids = new Set<number>()
    for (let record = 0; record < count; record++)
      if (values.bounds[2 * record] !== NULL_BOUND) ids.add(schemaIdOf(values, record))
    ids.delete(UNFRAMED)
    const writers: AvroValues['writers'] = new Map()
    for (const id of ids) writers.set(id, await writerOf(id))
    return { writers, reader }
  }

  if (reader) return { schema: { columns: columnsOf(parseSchema(reader)) }, layoutFor }
  // With no reader schema, each record is read as it was written, and the newest schema in sight gives the types.
  const seen: [id: number, schema: string][] = []
  for (const fetched of await newest()) {
    for (const [id, writer] of (await layoutFor(fetched)).writers)
      if ('schema' in writer) seen.push([id, writer.schema])
  }
  const [[, latest] = []] = seen.sort(([a], [b]) => b - a)
  return { schema: latest ? { columns: columnsOf(parseWriterSchema(latest)) } : undefined, open: true, layoutFor }
}
