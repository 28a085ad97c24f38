import { cannotBeAddedTo, defineFormat, noChunks } from '../../../lib/component/format.js'
import { sheetEncoder } from './encode.js'
import { readOptions, writeOptions } from './options.js'

export const xlsx = defineFormat({
  name: 'xlsx',
  summary: 'One sheet of an Excel workbook.',
  text: false,
  reading: {
    options: readOptions,
    open: async (_, options, host) => (await import('./open.js')).openSheet(options, host),
    ...noChunks,
  },
  writing: {
    options: writeOptions,
    fixedColumns: true,
    storedTypes: () => 'untyped',
    bind(options, { schema, endless }) {
      if (endless) throw cannotBeAddedTo('a workbook')
      return sheetEncoder(schema.columns, options)
    },
  },
})
