import { messageOf } from '../../../lib/component/errors.js'
import { cannotBeAddedTo, defineFormat } from '../../../lib/component/format.js'
import type { Zod } from '../../../lib/component/options.js'
import { cut, decodeBlocks } from './container/blocks.js'
import { codecNamed, codecNames } from './container/codecs.js'
import { openContainer } from './container/open.js'
import { containerEncoder } from './container/write.js'
import { datumEncoder } from './datum/encode.js'
import { deriveSchema } from './schema/derive.js'
import { checkColumns } from './schema/match.js'
import { loadSchema, schemaOption } from './schema/option.js'
import { parseSchema } from './schema/schema.js'

const readOptions = (z: Zod) =>
  z.strictObject({
    schema: schemaOption(z).optional().describe("A schema to read the records as. The default is the file's own."),
  })

const writeOptions = (z: Zod, directory = '.') =>
  z.strictObject({
    schema: schemaOption(z)
      // Binding does no I/O, so a path becomes its text here.
      .transform((given, context) => {
        try {
          return loadSchema(given, directory)
        } catch (thrown) {
          context.addIssue(messageOf(thrown))
          return z.NEVER
        }
      })
      .optional()
      .describe('The schema to write with. The default is derived from the columns.'),
    codec: z
      // In YAML, an unquoted null is no text.
      .preprocess((given) => (given === null ? 'null' : given), z.enum(codecNames))
      .optional()
      .describe("How blocks are compressed. The default is an Avro source's codec, or else null."),
  })

export const avro = defineFormat({
  name: 'avro',
  summary: 'Avro container files, with logical types, unions, nesting and schema resolution.',
  text: false,
  reading: {
    options: readOptions,
    open: (input, { schema }, host) =>
      openContainer(input, schema === undefined ? undefined : loadSchema(schema, host.directory), host),
    cut,
    decode: (chunk) => decodeBlocks(chunk),
  },
  writing: {
    options: writeOptions,
    fixedColumns: true,
    storedTypes: ({ schema }) => (schema === undefined ? 'all' : undefined),
    bind(options, { schema: { columns }, endless }) {
      if (endless) throw cannotBeAddedTo('an Avro container')
      const schema = options.schema === undefined ? deriveSchema(columns) : parseSchema(options.schema)
      checkColumns(schema, columns)
      const codec = options.codec ?? codecNamed(columns.find(({ avro }) => avro)?.avro?.source.codec ?? 'null')
      return containerEncoder(schema.text, codec, datumEncoder(schema, columns))
    },
  },
})
