import { defineFormat } from '../../../lib/component/format.js'
import { namesOf } from '../../../lib/component/schema.js'
import { cut } from './cut.js'
import { keptMark, withDecimalCommas } from './decimal-commas.js'
import { decode } from './decode.js'
import { dialectEncoder } from './dialect-writer.js'
import { csvEncoder, noColumnsEncoder } from './encode.js'
import { isStandard, readOptions, refuseClashingMarks, writeOptions } from './options.js'
import { withoutTotals } from './totals.js'

/** A format with `usualDelimiter` neither looks for a delimiter nor hands its own on to a sink. */
const delimited = (name: string, summary: string, usualDelimiter?: string) =>
  defineFormat({
    name,
    summary,
    text: true,
    reading: {
      options: readOptions,
      async open(input, given, host) {
        const options = { ...given, delimiter: given.delimiter ?? usualDelimiter }
        // Workers never open an input, so they are spared this module.
        const opened = await (await import('./preamble.js')).readPreamble(input, options, host)
        return usualDelimiter && opened.schema
          ? { ...opened, schema: { ...opened.schema, delimiter: undefined } }
          : opened
      },
      cut,
      decode: withoutTotals(decode),
    },
    writing: {
      options: writeOptions,
      fixedColumns: true,
      bind(options, { schema }) {
        const delimiter = options.delimiter ?? usualDelimiter ?? schema.delimiter ?? ','
        const names = namesOf(schema)
        refuseClashingMarks({ ...options, delimiter })
        if (names.length === 0) return noColumnsEncoder
        const encoder = isStandard({ ...options, delimiter })
          ? csvEncoder(names, delimiter, options.header)
          : dialectEncoder(names, { ...options, delimiter })
        return (options.decimal ?? keptMark(schema, delimiter)) === ',' ? withDecimalCommas(encoder) : encoder
      },
    },
  })

export const csv = delimited('csv', 'Delimited text: RFC 4180, and other dialects through fast-csv.')
export const tsv = delimited('tsv', 'CSV with tabs.', '\t')
