import { Fault } from '../../../lib/component/errors.js'
import type { Encoder } from '../../../lib/component/format.js'
import { columnOf } from '../../../lib/data/batch.js'
import { Problem, quoted } from '../../../lib/data/problem.js'
import { read } from '../../../lib/data/read.js'
import type { WriteOptions } from './options.js'

/** fast-csv puts marks into patterns as they are, so these would not match themselves. */
const patternMarks = /[$()*+.?[\\\]^{|}]/

const isBare = (cells: string[]) => cells.every((text) => text.trim() === '')

/** Writes a dialect outside RFC 4180 through fast-csv, and guards the values that it would not keep whole. */
export function dialectEncoder(names: string[], options: WriteOptions & { delimiter: string }): Encoder {
  const { delimiter, quote, escape: escapeMark = quote, header } = options
  if (patternMarks.test(quote)) throw new Fault(`${quote} cannot be written as a quote mark`, { path: ['quote'] })
  if (escapeMark === '$') throw new Fault('$ cannot be written as an escape mark', { path: ['escape'] })
  const quotesAll = quote !== '' && /[\\\]^]/.test(delimiter)
  const breaksRecord = (text: string) => text.includes(delimiter) || /[\r\n]/.test(text)
  const getsQuotes = (text: string) => breaksRecord(text) || text.includes(quote) || text.includes('|')
  // Readers pass over a line with nothing in it, and fast-csv over a first field of spaces.
  const needsAllQuoted = (cells: string[]) =>
    quotesAll || (cells[0].trim() === '' && (cells[0] !== '' || isBare(cells)))

  // It drops NUL, and does not escape the escape mark.
  function problemWith(cells: string[]): Problem | undefined {
    const cell = cells.find((text) => text.includes('\0') || (quote === '' && breaksRecord(text)))
    const what = cell ? quoted(cell) : quote === '' && cells.join('') === '' && 'a row of empty cells'
    return what ? new Problem('unwritable', `${what} cannot be written in this dialect`) : undefined
  }
  const escaped = (text: string, isQuoted: boolean) =>
    quote !== '' && escapeMark !== quote && isQuoted ? text.split(escapeMark).join(escapeMark.repeat(2)) : text

  /** fast-csv quotes by column and not by row, so each run of rows that need the same goes in one call. */
  async function format(rows: string[][]): Promise<Uint8Array> {
    const { writeToBuffer } = await import('fast-csv')
    const parts: Uint8Array[] = []
    for (let start = 0, end = 0; start < rows.length; start = end) {
      const quoteColumns = needsAllQuoted(rows[start])
      while (end < rows.length && needsAllQuoted(rows[end]) === quoteColumns) end++
      const run = rows
        .slice(start, end)
        .map((row) => row.map((text) => escaped(text, quoteColumns || getsQuotes(text))))
      const settings = { delimiter, quote, escape: escapeMark, quoteColumns, includeEndRowDelimiter: true }
      parts.push(await writeToBuffer(run, settings))
    }
    return Buffer.concat(parts)
  }

  const badName = header && problemWith(names)
  if (badName) throw new Fault(`in the header, ${badName.message}`)
  return {
    parallel: false,
    head: () => format(header ? [names] : []),
    encode(batch, fail) {
      const columns = names.map((name) => read(columnOf(batch, name), 'text', batch.rows, batch.size, fail).values)
      const rows = Array.from(batch.rows, (row) => columns.map((values) => (values[row] ?? '') as string))
      return format(
        rows.filter((cells, i) => {
          const problem = problemWith(cells)
          if (problem) fail(batch.rows[i], problem)
          return !problem
        }),
      )
    },
  }
}
