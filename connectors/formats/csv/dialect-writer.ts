import { Fault } from '../../../lib/component/errors.js'
import type { Encoder } from '../../../lib/component/format.js'
import { columnOf } from '../../../lib/data/batch.js'
import { Problem, quoted } from '../../../lib/data/problem.js'
import { read } from '../../../lib/data/read.js'
import type { WriteOptions } from './options.js'

/** fast-csv puts marks into patterns as they are, so these would not match themselves. */
const patternMarks = /[$()*+.?[\\\]^{|}]/

/** Writes a dialect outside RFC 4180 through fast-csv, and guards the values that it would not keep whole. */
export function dialectEncoder(names: string[], options: WriteOptions & { delimiter: string }): Encoder {
  const { delimiter, quote, escape: escapeMark = quote, header } = options
  if (patternMarks.test(quote)) throw new Fault(`${quote} cannot be written as a quote mark`, { path: ['quote'] })
  const quoteColumns = quote !== '' && /[\\\]^]/.test(delimiter)
  const breaksRecord = (text: string) => text.includes(delimiter) || /[\r\n]/.test(text)
  const getsQuotes = (text: string) => quoteColumns || breaksRecord(text) || text.includes(quote) || text.includes('|')

  // It drops NUL, and does not escape the escape mark.
  const isUnwritable = (text: string) => text.includes('\0') || (quote === '' && breaksRecord(text))
  const escaped = (text: string) =>
    quote !== '' && escapeMark !== quote && getsQuotes(text) ? text.split(escapeMark).join(escapeMark.repeat(2)) : text

  async function format(rows: string[][]): Promise<Uint8Array> {
    if (rows.length === 0) return new Uint8Array(0)
    const { writeToBuffer } = await import('fast-csv')
    const settings = { delimiter, quote, escape: escapeMark, quoteColumns, includeEndRowDelimiter: true }
    return writeToBuffer(
      rows.map((row) => row.map(escaped)),
      settings,
    )
  }

  return {
    parallel: false,
    head: () => format(header && names.length > 0 ? [names] : []),
    encode(batch, fail) {
      const columns = names.map((name) => read(columnOf(batch, name), 'text', batch.rows, batch.size, fail).values)
      const rows = Array.from(batch.rows, (row) => columns.map((values) => (values[row] ?? '') as string))
      return format(
        rows.filter((cells, i) => {
          const cell = cells.find(isUnwritable)
          if (cell) fail(batch.rows[i], new Problem('unwritable', `${quoted(cell)} cannot be written in this dialect`))
          return !cell
        }),
      )
    },
  }
}
