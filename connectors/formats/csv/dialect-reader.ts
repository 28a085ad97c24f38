import { bufferOf } from '../../../lib/data/convert.js'
import { onDemand } from '../../../lib/data/on-demand.js'
import { type CsvRecord, MOST_FIELDS, type RecordReader, readRecord } from './record.js'
import { afterLineEnd, type Dialect, inQuotes, lineEndFrom } from './syntax.js'

const fastCsv = onDemand<typeof import('fast-csv')>('fast-csv')

/** The parser inside fast-csv's stream. The stream itself gives no line numbers, and ends at the first bad record. */
interface Parser {
  parse(text: string, hasMoreData: boolean): { rows: string[][] }
}

type Parsed = string[] | NonNullable<CsvRecord['fault']>

/** Has fast-csv read each record, and gives it as RFC 4180 with `delimiter`, so that nothing else learns the dialect. */
export function dialectReader(dialect: Dialect, delimiter: number): RecordReader {
  const { quote, escape: escapeMark = quote, comment } = dialect
  const options = { delimiter: dialect.delimiter, quote: quote || null, escape: dialect.escape }
  const { parser } = fastCsv().parse(options) as unknown as { parser: Parser }
  const separator = String.fromCharCode(delimiter)
  const piecesOf = (text: string) => text.split(dialect.delimiter, MOST_FIELDS + 1)
  const hasQuote = (text: string) => quote !== '' && text.includes(quote)

  function parse(text: string): Parsed {
    if (comment && text.startsWith(comment)) return []
    if (!hasQuote(text)) return piecesOf(text)
    try {
      return parser.parse(`${text}\n`, true).rows[0] ?? 'unclosed quote'
    } catch {
      return 'text after quote'
    }
  }

  /** Whether a line that starts inside quotes ends inside them too. Judging it alone keeps the work linear. */
  function staysOpen(line: string): boolean {
    const unescaped = line.replaceAll(escapeMark + escapeMark, '').replaceAll(escapeMark + quote, '')
    return !hasQuote(unescaped) || parse(quote + line) === 'unclosed quote'
  }

  /** Quoted cells stay quoted, since that makes them no blank and no null marker. fast-csv does not say which were. */
  function respelled(cells: string[], text: string): string {
    const pieces = text.split(dialect.delimiter)
    let at = 0
    const spell = (cell: string) => {
      const piece = pieces[at] ?? ''
      at += cell.split(dialect.delimiter).length
      if (hasQuote(piece) && piece.trimStart().startsWith(quote)) return inQuotes(cell)
      return piece.includes('"') || piece.includes(separator) ? inQuotes(piece) : piece
    }
    return cells.map(spell).join(separator)
  }

  return (chunk, start, last) => {
    const bytes = bufferOf(chunk)
    let [end, next, lines] = [start, start, 0]
    let cells: Parsed = 'unclosed quote'
    while (cells === 'unclosed quote' && (lines === 0 || next < bytes.length || !last)) {
      const lineStart = next
      end = lineEndFrom(bytes, lineStart)
      const after = afterLineEnd(bytes, end, last)
      if (after === undefined) return undefined
      next = after
      if (lines++ > 0 && staysOpen(bytes.toString('utf8', lineStart, end))) continue
      cells = parse(bytes.toString('utf8', start, end))
    }

    if (cells.length > MOST_FIELDS) cells = 'too many fields'
    const standard = Buffer.from(Array.isArray(cells) ? respelled(cells, bytes.toString('utf8', start, end)) : '')
    const { fields } = readRecord(standard, 0, delimiter, true) as CsvRecord
    return { start, end, next, lines, bytes: standard, fields, fault: Array.isArray(cells) ? undefined : cells }
  }
}
