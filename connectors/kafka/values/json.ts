import type { ZodObject } from 'zod'
import type { EncodedRecords, RecordFormat } from '../../../lib/component/format.js'
import { linesEncoder } from '../../formats/json/encode.js'
import { decodeRecords } from '../../formats/json/records.js'
import type { Destination } from '../outgoing.js'
import { topicDecoder } from './decoder.js'
import { topicEncoder } from './encoder.js'
import { type EnvelopeOptions, envelopeOptions } from './envelope.js'

export const json: RecordFormat<ZodObject, ReturnType<typeof envelopeOptions>> = {
  kind: 'recordFormat',
  name: 'json',
  summary: 'Each value is a JSON object.',
  reading: {
    options: (z) => z.strictObject({}),
    decode: topicDecoder({ decode: ({ bytes, bounds }) => decodeRecords(bytes, bounds) }),
  },
  writing: {
    options: envelopeOptions,
    fixedColumns: false,
    tombstones: true,
    storedTypes: () => 'untyped',
    bind: (options: EnvelopeOptions, input, destination: Destination) =>
      topicEncoder(options, input, destination, () => {
        const encoder = linesEncoder(input.schema)
        return (batch, fail) => encoder.encodeRecords?.(batch, fail) as EncodedRecords
      }),
  },
}
