import type { Decoded, Encoder, RecordFormat } from '../../../lib/component/format.js'
import type { Input } from '../../../lib/component/operator.js'
import { noColumns } from '../../../lib/data/batch.js'
import { viewOf } from '../../../lib/data/byte-writer.js'
import type { Ranges } from '../../../lib/data/messages.js'
import { Problem } from '../../../lib/data/problem.js'
import { decodeDatums } from '../../formats/avro/datum/decode.js'
import { datumEncoder } from '../../formats/avro/datum/encode.js'
import { deriveSchema } from '../../formats/avro/schema/derive.js'
import { checkColumns } from '../../formats/avro/schema/match.js'
import { type AvroSchema, parseSchema, parseWriterSchema } from '../../formats/avro/schema/schema.js'
import { type Destination, FACT, nowhere } from '../outgoing.js'
import { areErrorRows } from './dead-letters.js'
import { decodedValues, topicDecoder } from './decoder.js'
import { type EncodeValues, topicEncoder } from './encoder.js'
import { type EnvelopeOptions, envelopeOptions } from './envelope.js'
import { rangesOf } from './ranges.js'

/** The registry's framing: a zero byte, then the schema's id. */
const FRAME_BYTES = 5
export const UNFRAMED = -1

export interface AvroValues {
  /** The schemas that a fetch's records were written with, or why they cannot be read. */
  writers: Map<number, { schema: string } | { problem: string }>
  reader: string | undefined
}

export function schemaIdOf({ bytes, bounds }: Ranges, record: number): number {
  const at = bounds[2 * record]
  if (bounds[2 * record + 1] - at < FRAME_BYTES || bytes[at] !== 0) return UNFRAMED
  return ((bytes[at + 1] << 24) | (bytes[at + 2] << 16) | (bytes[at + 3] << 8) | bytes[at + 4]) >>> 0
}

function decode(values: Ranges, { writers, reader }: AvroValues): Decoded {
  const writer = writers.get(schemaIdOf(values, 0)) ?? {
    problem: "the value does not start with the schema registry's framing",
  }
  if ('problem' in writer) {
    const problem = new Problem('bad_avro', writer.problem)
    return decodedValues(values, noColumns, () => problem)
  }
  const bounds = values.bounds.map((bound, index) => (index % 2 === 0 ? bound + FRAME_BYTES : bound))
  const schemas = {
    writer: parseWriterSchema(writer.schema),
    reader: reader === undefined ? undefined : parseSchema(reader),
  }
  return decodeDatums(values.bytes, bounds, { ...schemas, source: '' })
}

function framedEncoder(schema: AvroSchema, { schema: { columns } }: Input, facts: Int32Array): EncodeValues {
  checkColumns(schema, columns)
  const encodeDatums = datumEncoder(schema, columns)
  return (batch, fail) => {
    const { bytes, bounds, rows } = encodeDatums(batch, fail)
    const view = viewOf(bytes)
    let next = 0
    return rangesOf({ rows, size: batch.size }, (out) => {
      const [start, end] = [bounds[next++], bounds[next++]]
      out.reserve(FRAME_BYTES + end - start)
      out.byte(0)
      out.view.setInt32(out.length, facts[FACT.schemaId])
      out.length += FRAME_BYTES - 1
      out.copy(bytes, view, start, end)
    })
  }
}

function bind(options: EnvelopeOptions, input: Input, destination = nowhere()): Encoder {
  const { schema: given, register, facts } = destination
  const schemaOf = () => (given === undefined ? deriveSchema(input.schema.columns) : parseSchema(given))
  const encoder = topicEncoder(options, input, destination, () => framedEncoder(schemaOf(), input, facts))
  if (!register || areErrorRows(input.schema)) return encoder
  // A derived schema is registered with the first rows, since binding changes nothing outside the process.
  let registered: Promise<void> | undefined
  return {
    parallel: false,
    async encode(batch, fail) {
      if (!batch.tombstones) registered ??= register(schemaOf().text)
      await registered
      return encoder.encode(batch, fail)
    },
  }
}

export const avro: RecordFormat = {
  kind: 'recordFormat',
  name: 'avro',
  summary: 'Each value is an Avro datum, after the id of its schema in a Confluent-compatible registry.',
  reading: { options: (z) => z.strictObject({}), decode: topicDecoder({ kindOf: schemaIdOf, decode }) },
  writing: {
    options: envelopeOptions,
    fixedColumns: (_options, destination) => (destination as Destination | undefined)?.schema === undefined,
    tombstones: true,
    storedTypes: (_options, destination) =>
      (destination as Destination | undefined)?.schema === undefined ? 'all' : undefined,
    bind,
  },
}
