import { type Opened, type ReadingHost, recordTooLong } from '../../../lib/component/format.js'
import type { Lookahead } from '../../../lib/component/lookahead.js'
import { foldName } from '../../../lib/data/names.js'
import { isNumber } from '../../../lib/data/parse-number.js'
import type { Cells } from '../csv/header.js'
import { skipLines } from '../csv/skip-lines.js'
import { afterLineEnd, lineEndFrom } from '../csv/syntax.js'
import { totalsOf } from '../csv/totals.js'
import { cutTo, type FixedField, fixedFields } from './fields.js'
import type { FixedLayout } from './line-indexer.js'
import type { ReadOptions } from './options.js'

const JUDGED_LINES = 30
const JUDGED_BYTES = 1 << 20

interface Line {
  bytes: Buffer
  number: number
  /** Where the next line starts. */
  next: number
}

/** Looks at an input's first lines that are not empty, or at those that a quiet pipe has sent. */
async function firstLines(input: Lookahead, firstNumber: number, maxRecordBytes: number): Promise<Line[]> {
  const lines: Line[] = []
  let [start, end, number] = [0, 0, firstNumber]
  while (lines.length < JUDGED_LINES && start < JUDGED_BYTES && !(input.ended && start === input.bytes.length)) {
    end = lineEndFrom(input.bytes, end)
    const next = afterLineEnd(input.bytes, end, input.ended)
    if (next !== undefined) {
      if (end > start) lines.push({ bytes: input.bytes.subarray(start, end), number, next })
      start = end = next
      number++
    } else if (end - start > maxRecordBytes) throw recordTooLong(maxRecordBytes, number)
    else if (lines.length === 0) await input.more()
    else if (!(await input.moreSoon())) break
  }
  return lines
}

function cellsOf({ bytes }: Line, fields: FixedField[], { lengthsIn }: ReadOptions): Cells {
  if (lengthsIn === 'bytes') return fields.map(({ start, end }) => bytes.toString('utf8', start, end))
  const characters = Array.from(bytes.toString())
  return fields.map(({ start, end }) => characters.slice(start, end).join(''))
}

const namesFields = (cells: Cells, fields: FixedField[]) =>
  fields.every(({ name, start, end }, index) => foldName(cells[index]) === foldName(cutTo(end - start, name)))

/**
 * Whether the file has lost the spaces at the ends of its lines. In any other, a short line was cut, or was measured in
 * bytes. A cut number or date can look whole, so only text may end early.
 */
function isTrimmed(lines: Line[], last: FixedField, options: ReadOptions): boolean {
  const { type } = last.declared
  const ends = lines.filter(({ bytes }) => bytes.length < last.end).flatMap((line) => cellsOf(line, [last], options))
  return type === 'text' ? ends.length > 0 : type === undefined && !ends.every(isNumber)
}

function layoutOf(fields: FixedField[], lines: Line[], isWhole: boolean, options: ReadOptions): FixedLayout {
  const { shortLines, lengthsIn, nullValues, totals } = options
  const last = fields.reduce((a, b) => (b.end > a.end ? b : a))
  const rows = lines.map((line) => cellsOf(line, fields, options))
  return {
    names: fields.map(({ name }) => name),
    places: fields.flatMap(({ start, end }) => [start, end]),
    trims: fields.map(({ declared }) => declared.trim ?? 'both'),
    countsBytes: lengthsIn === 'bytes',
    width: last.end,
    shortest: shortLines === 'pad' ? 0 : isTrimmed(lines, last, options) ? last.start : last.end,
    lastStart: last.start,
    nullValues,
    totals: totalsOf(rows, isWhole, totals, (row) => lines[row].number),
  }
}

export async function openFixed(
  input: Lookahead,
  options: ReadOptions,
  host: ReadingHost,
): Promise<Opened<FixedLayout>> {
  const { header, skip = 0, decimal = 'plain', dateOrder, types } = options
  const fields = fixedFields(options.columns)
  const skipped = await skipLines(input, skip, host.maxRecordBytes)
  const lines = await firstLines(input, skipped.line, host.maxRecordBytes)
  const isWhole = input.ended && lines.length < JUDGED_LINES
  const isHeader = lines.length > 0 && (header ?? namesFields(cellsOf(lines[0], fields, options), fields))
  const heading = isHeader ? lines.shift() : undefined
  if (heading) input.skip(heading.next)
  if (heading && !header) host.note(`line ${heading.number} names the fields, and was passed over`)
  return {
    schema: {
      columns: fields.map(({ name }) => ({ name, type: 'untyped' })),
      notation: { decimal, dateOrder },
      keepsText: types === 'text',
    },
    layout: layoutOf(fields, lines, isWhole, options),
    firstLine: heading ? heading.number + 1 : skipped.line,
  }
}
