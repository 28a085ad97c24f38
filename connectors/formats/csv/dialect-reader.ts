import { bufferOf } from '../../../lib/data/convert.js'
import { onDemand } from '../../../lib/data/on-demand.js'
import { type CsvRecord, type RecordReader, readRecord } from './record.js'
import { CR, type Dialect, inQuotes, LF } from './syntax.js'

const fastCsv = onDemand<typeof import('fast-csv')>('fast-csv')

/** The parser inside fast-csv's stream. The stream itself gives no line numbers, and ends at the first bad record. */
interface Parser {
  parse(text: string, hasMoreData: boolean): { rows: string[][] }
}

/** Has fast-csv read each record, and gives it as RFC 4180 with `delimiter`, so that nothing else learns the dialect. */
export function dialectReader(dialect: Dialect, delimiter: number): RecordReader {
  const options = { delimiter: dialect.delimiter, quote: dialect.quote || null, escape: dialect.escape }
  const { parser } = fastCsv().parse(options) as unknown as { parser: Parser }
  const separator = String.fromCharCode(delimiter)
  const spelled = (cell: string) => (/["\r\n]/.test(cell) || cell.includes(separator) ? inQuotes(cell) : cell)

  function parse(text: string): string[] | CsvRecord['fault'] {
    if (dialect.comment && text.startsWith(dialect.comment)) return []
    try {
      return parser.parse(`${text}\n`, true).rows[0] ?? (text.trim() === '' ? [] : 'unclosed quote')
    } catch {
      return 'text after quote'
    }
  }

  return (chunk, start, last) => {
    const bytes = bufferOf(chunk)
    let cells: ReturnType<typeof parse>
    let [end, next, lines] = [start, start, 0]
    do {
      const lineStart = next
      for (end = next; end < bytes.length && bytes[end] !== LF && bytes[end] !== CR; ) end++
      if (!last && (end === bytes.length || (end === bytes.length - 1 && bytes[end] === CR))) return undefined
      next = Math.min(bytes.length, end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1))
      // Only a line with a quote can close one.
      if (lines++ === 0 || bytes.subarray(lineStart, end).includes(dialect.quote)) {
        cells = parse(bytes.toString('utf8', start, end))
      }
    } while (cells === 'unclosed quote' && end < bytes.length)

    const standard = Buffer.from(Array.isArray(cells) ? cells.map(spelled).join(separator) : '')
    const { fields } = readRecord(standard, 0, delimiter, true) as CsvRecord
    return { start, end, next, lines, bytes: standard, fields, fault: Array.isArray(cells) ? undefined : cells }
  }
}
