import { defineFormat } from '../../../lib/component/format.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { withDecimalCommas } from '../csv/decimal-commas.js'
import { CR, LF } from '../csv/syntax.js'
import { withoutTotals } from '../csv/totals.js'
import { decode } from './decode.js'
import { fixedEncoder } from './encode.js'
import { fixedFields } from './fields.js'
import { readOptions, writeOptions } from './options.js'

export const fixed = defineFormat({
  name: 'fixed',
  summary: 'Fixed-width text, whose fields come from a layout or from columns.',
  text: true,
  reading: {
    options: readOptions,
    open: async (input, options, host) => (await import('./open.js')).openFixed(input, options, host),
    // A last CR may be half of a CRLF.
    cut: (bytes) => bufferOf(bytes).lastIndexOf(LF) + 1 || bufferOf(bytes).subarray(0, -1).lastIndexOf(CR) + 1,
    decode: withoutTotals(decode),
  },
  writing: {
    options: writeOptions,
    fixedColumns: true,
    bind({ columns, header, decimal }, { schema }) {
      const encoder = fixedEncoder(fixedFields(columns), schema, header)
      return decimal === ',' ? withDecimalCommas(encoder) : encoder
    },
  },
})
