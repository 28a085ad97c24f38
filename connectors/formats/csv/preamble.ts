import { isUtf8 } from 'node:buffer'
import { Fault } from '../../../lib/component/errors.js'
import { type ReadingHost, recordTooLong } from '../../../lib/component/format.js'
import type { Lookahead } from '../../../lib/component/lookahead.js'
import type { Schema } from '../../../lib/component/schema.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { bestParting, usualDelimiters } from './delimiter.js'
import { columnNames, findHeader, isBlank, namesWithoutHeader } from './header.js'
import { isStandard, type ReadOptions } from './options.js'
import { notUtf8, quoteProblems } from './problems.js'
import { recordReader } from './reader.js'
import type { CsvRecord } from './record.js'
import type { CsvLayout } from './syntax.js'

/** The delimiter and the header are judged on this many records that are not blank, or on fewer if they are long. */
const JUDGED_RECORDS = 30
const JUDGED_BYTES = 1 << 20
const MOST_COLUMNS = 100_000

/** Passes over `skip` lines, and a `sep=` line. Gives the delimiter that one names, and the next line's number. */
async function skipLines(input: Lookahead, skip: number, host: ReadingHost) {
  let line = 1
  for (;;) {
    const { bytes, ended } = input
    const [text] = /^[^\r\n]*(\r\n|\n|\r(?=[\s\S]))/.exec(bytes.toString('latin1')) ?? []
    if (text === undefined && !ended) {
      if (bytes.length > host.maxRecordBytes) throw recordTooLong(host.maxRecordBytes, line)
      await input.more()
      continue
    }
    const [, delimiter] = /^"?sep=([^\w"])"?[,;\t]*[\r\n]/i.exec(text ?? '') ?? []
    if (bytes.length === 0 || (line > skip && !delimiter)) return { line, delimiter }
    input.skip(text?.length ?? bytes.length)
    line++
    if (line > skip && delimiter) return { line, delimiter }
  }
}

function syntaxWith(delimiter: string, options: ReadOptions): Pick<CsvLayout, 'delimiter' | 'dialect'> {
  const code = (delimiter < '\x7f' && delimiter !== '"' ? delimiter : ',').charCodeAt(0)
  if (isStandard({ ...options, delimiter })) return { delimiter: code }
  const { quote, escape: escapeMark, comment } = options
  return { delimiter: code, dialect: { delimiter, quote, escape: escapeMark, comment } }
}

function cellsOf({ bytes, fields }: CsvRecord): string[] {
  const buffer = bufferOf(bytes)
  return fields.map(({ start, end, quoted }) =>
    quoted ? buffer.toString('utf8', start + 1, end - 1).replaceAll('""', '"') : buffer.toString('utf8', start, end),
  )
}

function part({ bytes, ended }: Lookahead, delimiter: string, options: ReadOptions) {
  const readRecord = recordReader(syntaxWith(delimiter, options))
  const raw: CsvRecord[] = []
  const records: string[][] = []
  let judged = 0
  for (let at = 0; at < bytes.length && judged < JUDGED_RECORDS && (at < JUDGED_BYTES || judged === 0); ) {
    const record = readRecord(bytes, at, ended)
    if (!record) break
    raw.push(record)
    records.push(record.fault ? [bytes.toString('utf8', record.start, record.end)] : cellsOf(record))
    if (!isBlank(records.at(-1) as string[])) judged++
    at = record.next
  }
  const enough = ended || judged === JUDGED_RECORDS || (judged > 0 && bytes.length > JUDGED_BYTES)
  return { delimiter, raw, records, judged, enough }
}

async function firstRecords(input: Lookahead, options: ReadOptions, line: number, { maxRecordBytes }: ReadingHost) {
  for (;;) {
    const possible = usualDelimiters.filter((delimiter) => delimiter === ',' || input.bytes.includes(delimiter))
    const delimiters = options.delimiter ? [options.delimiter] : possible
    const partings = delimiters.map((delimiter) => part(input, delimiter, options))
    if (partings.some(({ enough }) => enough)) return bestParting(partings)
    if (partings.some(({ judged }) => judged > 0)) {
      if (!(await input.moreSoon())) return bestParting(partings)
    } else if (input.bytes.length > maxRecordBytes + JUDGED_BYTES) throw recordTooLong(maxRecordBytes, line)
    else await input.more()
  }
}

function schemaOf(names: string[], delimiter: string, { decimal, dateOrder, types }: ReadOptions): Schema {
  if (names.length > MOST_COLUMNS) throw new Fault(`the header has more than ${MOST_COLUMNS} columns`)
  return {
    columns: names.map((name) => ({ name, type: 'untyped' })),
    delimiter,
    notation: { decimal: decimal ?? (delimiter === ';' ? 'either' : 'plain'), dateOrder },
    keepsText: types === 'text',
  }
}

/** Finds the delimiter and the header, and leaves the input at its first row. */
export async function readPreamble(input: Lookahead, options: ReadOptions, host: ReadingHost) {
  const skipped = await skipLines(input, options.skip ?? 0, host)
  const told = { ...options, delimiter: options.delimiter ?? skipped.delimiter }
  const { delimiter, raw, records } = await firstRecords(input, told, skipped.line, host)
  const index = findHeader(records, options.header && options.skip === undefined)
  const layout: CsvLayout = {
    ...syntaxWith(delimiter, options),
    names: [],
    padded: false,
    nullValues: options.nullValues,
  }
  const lineOf = (record: number) => raw.slice(0, record).reduce((line, { lines }) => line + lines, skipped.line)
  if (index < 0) {
    host.note('it is empty')
    input.skip(input.bytes.length)
    return { layout, firstLine: skipped.line }
  }

  const { start, end, next, fault, fields } = raw[index]
  const spaced = (record: CsvRecord) =>
    record.fields.slice(1).every((field) => record.bytes[field.start - +field.quoted] === 0x20)
  layout.padded = fields.length > 1 && spaced(raw[index]) && (options.header || raw.slice(index).every(spaced))
  if (!options.header) {
    layout.names = namesWithoutHeader(records[index], host.declared)
    return { schema: schemaOf(layout.names, delimiter, options), layout, firstLine: skipped.line }
  }

  const isText = isUtf8(input.bytes.subarray(start, end)) && !input.bytes.subarray(start, end).includes(0)
  const problem = isText ? fault && quoteProblems[fault] : notUtf8
  if (problem) throw new Fault(`in the header, ${problem.message}`, { line: lineOf(index) })
  if (records.slice(0, index).some((cells) => !isBlank(cells))) {
    host.note(`the header is on line ${lineOf(index)}, and the title above it was passed over`)
  }
  layout.names = columnNames(records[index], records.slice(index + 1))
  input.skip(next)
  return { schema: schemaOf(layout.names, delimiter, options), layout, firstLine: lineOf(index + 1) }
}
