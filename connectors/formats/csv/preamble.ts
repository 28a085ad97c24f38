import { isUtf8 } from 'node:buffer'
import { Fault } from '../../../lib/component/errors.js'
import type { Opened, ReadingHost } from '../../../lib/component/format.js'
import type { Lookahead } from '../../../lib/component/lookahead.js'
import type { Schema } from '../../../lib/component/schema.js'
import { numberWith } from '../../../lib/data/parse-number.js'
import { type FirstRecords, firstRecords } from './first-records.js'
import { columnNames, isBlank, trailingWidth } from './header.js'
import type { ReadOptions } from './options.js'
import { namesByPlace, namesOfBareRows } from './places.js'
import { notUtf8, quoteProblems } from './problems.js'
import type { CsvRecord } from './record.js'
import { skipLines } from './skip-lines.js'
import { type CsvLayout, SPACE } from './syntax.js'
import { findHeader, refuseRowAsHeader } from './title.js'
import { totalsOf } from './totals.js'

/** What the first records show of the table. */
interface Table extends Pick<CsvLayout, 'names' | 'padded' | 'mostFields'> {
  /** The index of the first record below the header, and its line. */
  firstRow: number
  firstLine: number
}

/** Whether some numbers read only with a decimal comma, and none only with a point. */
function hasCommasAlone({ records }: FirstRecords): boolean {
  const someReadOnlyWith = (mark: '.' | ',', other: '.' | ',') =>
    records.some((cells) =>
      cells.some((cell) => /\d[.,]\d/.test(cell) && numberWith(mark, cell) && !numberWith(other, cell)),
    )
  return !someReadOnlyWith('.', ',') && someReadOnlyWith(',', '.')
}

function schemaOf(names: string[], looked: FirstRecords, { decimal, dateOrder, types }: ReadOptions): Schema {
  const { delimiter } = looked
  const hasCommas = hasCommasAlone(looked)
  return {
    columns: names.map((name) => ({ name, type: 'untyped' })),
    delimiter,
    notation: {
      // Beside semicolons, or in a file with decimal commas, 1.234 may be a thousand.
      decimal: decimal ?? (delimiter === ';' || hasCommas ? 'either' : 'plain'),
      dateOrder,
      // Only beside semicolons is a cell such as `1,2` taken for a number before anything uses it as one.
      showsCommas: delimiter === ';' && hasCommas,
    },
    keepsText: types === 'text',
  }
}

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

function bareTable({ records, raw }: FirstRecords, firstLine: number, { columns }: ReadOptions): Table {
  const rows = records.filter((cells) => !isBlank(cells))
  const padded = rows.length > 0 && raw.every((record, index) => isBlank(records[index]) || isSpaced(record))
  const names = namesOfBareRows(rows.length > 0 ? rows : records, columns)
  return { names, padded, mostFields: Math.max(names.length, trailingWidth(rows)), firstRow: 0, firstLine }
}

/** Leaves the input below the header. */
function headedTable(input: Lookahead, { records, raw }: FirstRecords, options: ReadOptions, host: ReadingHost): Table {
  const first = records.findIndex((cells) => !isBlank(cells))
  const isTold = options.skip !== undefined
  const index = isTold ? first : findHeader(records, first)
  const [header, ...below] = records.slice(index)
  const { line, lines, next } = raw[index]
  refuseBadHeader(input.bytes, raw[index])
  if (!isTold) refuseRowAsHeader(header, below, line)
  if (index > first) host.note(`the header is on line ${line}, and the title above it was passed over`)
  input.skip(next)
  return {
    names: namesByPlace(columnNames(header, below), options.columns),
    padded: isSpaced(raw[index]),
    mostFields: Math.max(header.length, trailingWidth(below)),
    firstRow: index + 1,
    firstLine: line + lines,
  }
}

/** Finds the delimiter and the header, and leaves the input at its first row. */
export async function readPreamble(
  input: Lookahead,
  options: ReadOptions,
  host: ReadingHost,
): Promise<Opened<CsvLayout>> {
  const { header, skip = 0, nullValues } = options
  const skipped = await skipLines(input, skip, host.maxRecordBytes)
  const told = { ...options, delimiter: options.delimiter ?? skipped.delimiter }
  const looked = await firstRecords(input, told, skipped.line, host.maxRecordBytes)
  const { delimiter, syntax, raw, records } = looked

  const first = records.findIndex((cells) => !isBlank(cells))
  if (first < 0 && (header || records.length === 0)) {
    host.note('it is empty')
    input.skip(input.bytes.length)
    return { layout: { ...syntax, names: [], padded: false, mostFields: 0, nullValues }, firstLine: skipped.line }
  }
  if (first >= 0 && delimiter !== '\0') refuseBinary(input.bytes, raw[first])

  const { firstRow, firstLine, ...shape } = header
    ? headedTable(input, looked, options, host)
    : bareTable(looked, skipped.line, options)
  const totals = totalsOf(records.slice(firstRow), looked.isWhole, options.totals, (row) => raw[firstRow + row].line)
  return {
    schema: schemaOf(shape.names, looked, options),
    layout: { ...syntax, ...shape, nullValues, totals },
    firstLine,
  }
}
