import { isUtf8 } from 'node:buffer'
import { Fault } from '../../../lib/component/errors.js'
import type { ReadingHost } from '../../../lib/component/format.js'
import type { Lookahead } from '../../../lib/component/lookahead.js'
import type { Schema } from '../../../lib/component/schema.js'
import { numberWith } from '../../../lib/data/parse-number.js'
import { type FirstRecords, firstRecords } from './first-records.js'
import { type Cells, columnNames, isBlank, usualWidth } from './header.js'
import type { ReadOptions } from './options.js'
import { namesByPlace, namesOfBareRows } from './places.js'
import { notUtf8, quoteProblems } from './problems.js'
import type { CsvRecord } from './record.js'
import { skipLines } from './skip-lines.js'
import { type CsvLayout, SPACE } from './syntax.js'
import { findHeader } from './title.js'
import { isTotalsRow } from './totals.js'

/** Only beside semicolons is a cell such as `1,2` taken for a number before anything uses it as one. */
function showsCommas({ delimiter, records }: FirstRecords): boolean {
  const marked = delimiter === ';' ? records.flat().filter((cell) => /\d[.,]\d/.test(cell)) : []
  const marks = marked.map((cell) => `${numberWith('.', cell) ? '.' : ''}${numberWith(',', cell) ? ',' : ''}`)
  return marks.includes(',') && !marks.includes('.')
}

function schemaOf(names: string[], first: FirstRecords, { decimal, dateOrder, types }: ReadOptions): Schema {
  const { delimiter } = first
  return {
    columns: names.map((name) => ({ name, type: 'untyped' })),
    delimiter,
    notation: {
      decimal: decimal ?? (delimiter === ';' ? 'either' : 'plain'),
      dateOrder,
      showsCommas: showsCommas(first),
    },
    keepsText: types === 'text',
  }
}

/** With no row above it to add up, Total is a name like any other. */
const usualTotals = (rows: readonly Cells[]) =>
  isTotalsRow(rows.find((cells) => !isBlank(cells)) ?? []) ? 'keep' : 'fail'

const isSpaced = ({ bytes, fields }: CsvRecord) =>
  fields.length > 1 && fields.slice(1).every(({ start, quoted }) => bytes[start - +quoted] === SPACE)

/** UTF-16 with no byte order mark is valid UTF-8, but for the NUL in every other byte. */
function refuseBinary(bytes: Buffer, { start, next, line }: FirstRecords['raw'][number]): void {
  if (!bytes.subarray(start, next).includes(0)) return
  const hint = 'If this is UTF-16 text, set encoding (--encoding) to utf-16le or utf-16be. If not, check format.'
  throw new Fault('the first line has a NUL byte, so it is not text in this encoding', { hint, line })
}

function refuseBadHeader(bytes: Buffer, { start, end, fault, line }: FirstRecords['raw'][number]): void {
  const problem = isUtf8(bytes.subarray(start, end)) ? fault && quoteProblems[fault] : notUtf8
  if (problem) throw new Fault(`in the header, ${problem.message}`, { line })
}

/** Finds the delimiter and the header, and leaves the input at its first row. */
export async function readPreamble(input: Lookahead, options: ReadOptions, host: ReadingHost) {
  const { header, skip, nullValues } = options
  const skipped = await skipLines(input, skip ?? 0, host.maxRecordBytes)
  const told = { ...options, delimiter: options.delimiter ?? skipped.delimiter }
  const looked = await firstRecords(input, told, skipped.line, host.maxRecordBytes)
  const { delimiter, syntax, raw, records } = looked
  const opened = (
    names: string[],
    padded: boolean,
    mostFields: number,
    firstLine: number,
    rows: readonly Cells[] = [],
  ) => ({
    schema: names.length > 0 ? schemaOf(names, looked, options) : undefined,
    layout: {
      ...syntax,
      names,
      padded,
      mostFields: Math.max(mostFields, names.length),
      nullValues,
      totals: options.totals ?? usualTotals(rows),
    } as CsvLayout,
    firstLine,
  })

  const first = records.findIndex((cells) => !isBlank(cells))
  if (first < 0 && (header || records.length === 0)) {
    host.note('it is empty')
    input.skip(input.bytes.length)
    return opened([], false, 0, skipped.line)
  }
  if (first >= 0 && delimiter !== '\0') refuseBinary(input.bytes, raw[first])
  if (!header) {
    const rows = first < 0 ? records : records.filter((cells) => !isBlank(cells))
    const padded = first >= 0 && raw.every((record, index) => isBlank(records[index]) || isSpaced(record))
    return opened(namesOfBareRows(rows, options.columns), padded, trailingWidth(rows), skipped.line, rows)
  }

  const index = skip === undefined ? findHeader(records, first) : first
  const { line, lines, next } = raw[index]
  refuseBadHeader(input.bytes, raw[index])
  if (index > first) host.note(`the header is on line ${line}, and the title above it was passed over`)
  input.skip(next)
  const below = records.slice(index + 1)
  const mostFields = Math.max(records[index].length, trailingWidth(below))
  const names = namesByPlace(columnNames(records[index], below), options.columns)
  return opened(names, isSpaced(raw[index]), mostFields, line + lines, below)
}

/** The usual number of fields, if the last one is empty as a rule. */
function trailingWidth(records: FirstRecords['records']): number {
  const { width } = usualWidth(records)
  return records.some((cells) => cells.length === width && cells[width - 1].trim() !== '') ? 0 : width
}
