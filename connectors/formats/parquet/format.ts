import { cannotBeAddedTo, defineFormat, noChunks } from '../../../lib/component/format.js'
import { columnList } from '../../../lib/component/options.js'
import { codecNames } from './codecs.js'
import { openParquet } from './read/open.js'
import { decodeRowGroup } from './read/row-group.js'
import { parquetEncoder } from './write/encoder.js'

export const parquet = defineFormat({
  name: 'parquet',
  summary: 'Parquet files, a row group at a time, with logical types and nesting.',
  text: false,
  reading: {
    options: (z) =>
      z.strictObject({ only: columnList(z).optional().describe('The columns to read. The others are not decoded.') }),
    open: (_input, { only }, host) => openParquet(only, host),
    cut: noChunks.cut,
    decode: decodeRowGroup,
  },
  writing: {
    options: (z) =>
      z.strictObject({
        codec: z.enum(codecNames).default('snappy').describe('How pages are compressed.'),
        rowGroupSize: z.int().min(1).max(10_000_000).default(100_000).describe('The most rows in a row group.'),
      }),
    fixedColumns: true,
    storedTypes: () => 'all',
    bind(options, { schema, endless }) {
      if (endless) throw cannotBeAddedTo('a Parquet file')
      return parquetEncoder(schema.columns, options)
    },
  },
})
