import { Fault } from '../../../lib/component/errors.js'
import { recordTooLong } from '../../../lib/component/format.js'
import type { Lookahead } from '../../../lib/component/lookahead.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { bestParting, type Parting, usualDelimiters } from './delimiter.js'
import { isBlank } from './header.js'
import { isStandard, type ReadOptions, refuseClashingMarks } from './options.js'
import { recordReader } from './reader.js'
import type { CsvRecord } from './record.js'
import type { CsvLayout } from './syntax.js'

/** The delimiter and the header are judged on this many records that are not blank, or on fewer if they are long. */
const JUDGED_RECORDS = 30
const JUDGED_BYTES = 1 << 20
const MOST_HEADER_BYTES = 4 << 20

/** A run of blank records counts as one. */
export interface FirstRecords extends Parting {
  syntax: Pick<CsvLayout, 'delimiter' | 'dialect'>
  raw: (CsvRecord & { line: number })[]
  /** The input has no other records. */
  isWhole: boolean
}

function syntaxWith(delimiter: string, options: ReadOptions): FirstRecords['syntax'] {
  refuseClashingMarks({ ...options, delimiter })
  const code = (delimiter < '\x7f' && delimiter !== '"' ? delimiter : ',').charCodeAt(0)
  if (isStandard({ ...options, delimiter })) return { delimiter: code }
  const { quote, escape: escapeMark, comment } = options
  return { delimiter: code, dialect: { delimiter, quote, escape: escapeMark, comment } }
}

export function cellsOf({ bytes, fields }: CsvRecord): string[] {
  const buffer = bufferOf(bytes)
  return fields.map(({ start, end, quoted }) =>
    quoted ? buffer.toString('utf8', start + 1, end - 1).replaceAll('""', '"') : buffer.toString('utf8', start, end),
  )
}

/** Gives a function that reads on through the bytes that have come since its last call. */
function parter(input: Lookahead, delimiter: string, options: ReadOptions, firstLine: number) {
  const syntax = syntaxWith(delimiter, options)
  const readRecord = recordReader(syntax)
  const raw: FirstRecords['raw'] = []
  const records: string[][] = []
  let [at, line, judged] = [0, firstLine, 0]
  const isFull = () => judged === JUDGED_RECORDS || (judged > 0 && at >= JUDGED_BYTES)
  return () => {
    const { bytes, ended } = input
    while (at < bytes.length && !isFull()) {
      const record = readRecord(bytes, at, ended)
      if (!record) break
      const cells = record.fault ? [bytes.toString('utf8', record.start, record.end)] : cellsOf(record)
      if (!isBlank(cells)) judged++
      if (!isBlank(cells) || !isBlank(records.at(-1) ?? ['start'])) {
        raw.push(Object.assign(record, { line }))
        records.push(cells)
      }
      at = record.next
      line += record.lines
    }
    const enough = ended || isFull() || (judged > 0 && bytes.length > JUDGED_BYTES)
    return { delimiter, syntax, raw, records, isWhole: ended && !isFull(), judged, enough, line }
  }
}

function headerTooLong(line: number): Fault {
  const hint = 'Look there for a quote that never closes, and check that this is CSV. To start lower, set skip.'
  return new Fault(`no header ends within ${MOST_HEADER_BYTES} bytes`, { hint, line })
}

/** Looks at an input's first records, with the delimiter that suits them best. */
export async function firstRecords(
  input: Lookahead,
  options: ReadOptions,
  firstLine: number,
  maxRecordBytes: number,
): Promise<FirstRecords> {
  const isFree = (mark: string) => ![options.quote, options.escape, options.comment].includes(mark)
  const delimiters = options.delimiter ? [options.delimiter] : usualDelimiters.filter(isFree)
  const parters = delimiters.map((delimiter) => parter(input, delimiter, options, firstLine))
  for (let lookedAt = 0; ; ) {
    const { length } = input.bytes
    // A long record is read again only when it has doubled, which keeps the work linear.
    if (lookedAt > MOST_HEADER_BYTES && length <= Math.min(2 * lookedAt, maxRecordBytes) && !input.ended) {
      await input.more()
      continue
    }
    lookedAt = length
    const partings = parters.filter((_, i) => i === 0 || input.bytes.includes(delimiters[i])).map((part) => part())
    if (partings.some(({ enough }) => enough)) return bestParting(partings)
    if (partings.some(({ judged }) => judged > 0)) {
      if (!(await input.moreSoon())) return bestParting(partings)
    } else if (length > Math.max(maxRecordBytes, JUDGED_BYTES)) throw recordTooLong(maxRecordBytes, partings[0].line)
    else if (options.header && length > MOST_HEADER_BYTES) throw headerTooLong(partings[0].line)
    else await input.more()
  }
}
