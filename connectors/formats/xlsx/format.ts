import { Fault } from '../../../lib/component/errors.js'
import { defineFormat, noChunks } from '../../../lib/component/format.js'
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
    bind() {
      throw new Fault('workbooks cannot be written yet')
    },
  },
})
