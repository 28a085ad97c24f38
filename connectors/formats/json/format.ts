import { defineFormat, type Encoder } from '../../../lib/component/format.js'
import type { Zod } from '../../../lib/component/options.js'
import type { Schema } from '../../../lib/component/schema.js'
import { cutValues } from './cut.js'
import { arrayEncoder, linesEncoder } from './encode.js'
import type { JsonLayout } from './layout.js'
import { cutLines, decodeLines } from './lines.js'
import { decodeRecords } from './records.js'
import { decodeValues } from './values.js'

const noOptions = (z: Zod) => z.strictObject({})

/** The two formats read the same inputs, and differ in what they write. */
const jsonFormat = (name: string, summary: string, encoderOf: (schema: Schema) => Encoder) =>
  defineFormat({
    name,
    summary,
    text: true,
    reading: {
      options: noOptions,
      // Workers never open an input, so they are spared this module.
      open: async (input, _options, host) => (await import('./opening.js')).openJson(input, name === 'json', host),
      cut: (bytes, { framing }: JsonLayout) =>
        framing === 'lines' ? cutLines(bytes) : cutValues(bytes, framing === 'array'),
      decode: (chunk) => (chunk.layout.framing === 'lines' ? decodeLines(chunk) : decodeValues(chunk)),
      decodeRecords,
    },
    writing: {
      options: noOptions,
      fixedColumns: false,
      storedTypes: () => 'untyped',
      bind: (_options, { schema }) => encoderOf(schema),
    },
  })

export const jsonl = jsonFormat('jsonl', 'JSON Lines: one object a line.', linesEncoder)
export const json = jsonFormat('json', 'A JSON array of objects, read and written as a stream.', arrayEncoder)
