import { decimalOfFloat, formatDecimal } from '../../../lib/data/decimal.js'
import { Problem } from '../../../lib/data/problem.js'
import { columnAt, lettersOf, MOST_COLUMNS, type Range } from './address.js'
import { type Cursor, markup } from './cursor.js'
import { type Shows, serialText } from './serial.js'
import { placeOf, SheetRow } from './sheet-row.js'
import { LONGEST_EXACT, UsualCell } from './usual-cell.js'
import type { Sheet, Workbook } from './workbook.js'
import { type Attributes, parseInPieces, RichText, textOfXml, unescapeText, type XmlHandler } from './xml.js'
import { damaged, MOST_PART_BYTES } from './zip.js'

const plainNumber = /^-?(0|[1-9]\d*)(\.\d*[1-9])?$/
const MOST_REMEMBERED_DATES = 50_000

/** The shortest digits of the float that the cell holds, so that 0.10000000000000001 is 0.1 again. */
function numberText(stored: string): string | undefined {
  if (plainNumber.test(stored) && stored !== '-0' && (stored.length <= LONGEST_EXACT || !stored.includes('.')))
    return stored
  const decimal = decimalOfFloat(Number(stored))
  return decimal && formatDecimal(decimal)
}

const [ROW, ROW_END, QUOTE, TAG_END] = ['<row r="', '</row>', '"', '>'].map(markup)

class RowGatherer implements XmlHandler {
  rows: SheetRow[] = []
  row = new SheetRow(0)
  private column = -1
  private cell: Attributes = {}
  private value = ''
  private inValue = false
  private hasFormula = false
  private readonly dates = new Map<number, string | undefined>()
  private readonly inline = new RichText()
  private readonly usual = new UsualCell()

  constructor(
    private readonly book: Workbook,
    private readonly range: Range,
  ) {}

  readonly shortcut = { end: '</row>', take: (cursor: Cursor) => this.takeUsualRow(cursor) }

  open(name: string, attributes: () => Attributes): void {
    if (name === 'c') {
      this.cell = attributes()
      this.value = ''
    } else if (name === 'v') this.inValue = true
    else if (name === 'f') this.hasFormula = true
    else if (name === 'row') this.startRow(Number(attributes().r ?? this.row.line + 1))
    else this.inline.open(name)
  }

  text(text: string): void {
    if (this.inValue) this.value += text
    else this.inline.text(text)
  }

  close(name: string): void {
    if (name === 'v') this.inValue = false
    else if (name === 'c') this.endCell()
    else if (name === 'row') this.endRow()
    else this.inline.close(name)
  }

  private takeUsualRow(cursor: Cursor): boolean {
    cursor.skipText()
    const line = cursor.skip(ROW) ? cursor.whole() : -1
    if (line < 0 || !cursor.skip(QUOTE)) return false
    cursor.skipAttributes()
    if (!cursor.skip(TAG_END)) return false
    const before = this.row
    this.startRow(line, cursor)
    while (!cursor.skip(ROW_END)) {
      if (!this.usual.read(cursor)) {
        this.row = before
        return false
      }
      if (this.moveTo(this.usual.column)) this.addUsualCell(cursor.xml)
    }
    this.endRow()
    return true
  }

  private startRow(line: number, source?: Cursor): void {
    if (!(line > this.row.line && line < 2 ** 31)) throw damaged(`row ${line} follows row ${this.row.line}`)
    this.row = new SheetRow(line, source)
    this.column = -1
  }

  private endRow(): void {
    const { row } = this
    if (row.held.length > 0 || row.isSpelledOut || row.problem) this.rows.push(row)
  }

  /** Tells whether the cell is in the range. */
  private moveTo(column: number): boolean {
    const { row, range } = this
    if (column <= this.column || column >= MOST_COLUMNS) throw damaged(`the cells of row ${row.line} are out of order`)
    this.column = column
    const isInRows = row.line >= range.firstRow && row.line <= range.lastRow
    return isInRows && column >= range.firstColumn && column <= range.lastColumn
  }

  private endCell(): void {
    const { r: address, s: style = '0', t: type = 'n' } = this.cell
    const inline = this.inline.take()
    if (this.moveTo(address === undefined ? this.column + 1 : columnAt(address))) {
      this.addCell(Number(style), inline ? 'inlineStr' : type, inline || this.value, this.hasFormula)
    }
    this.hasFormula = false
  }

  /** Does what `addCell` would, but for the commonest cells makes no string of their XML. */
  private addUsualCell(xml: Buffer): void {
    const { usual, row, book } = this
    const { style, type, start, end, whole } = usual
    const shows = type === 'n' ? (book.styles[style] ?? 'number') : undefined
    const decimals = shows === 'number' ? usual.decimalsIn(xml) : -1
    let cell: SheetRow['held'][number]
    // Three decimals could be taken for a thousand, so the table's reader has to look at them.
    if (decimals >= 0 ? decimals !== 3 : type === 'inlineStr' && usual.isPlainText(xml)) cell = placeOf(start, end)
    else if (whole >= 0 && type === 's') cell = book.strings[whole]
    else if (whole >= 0 && shows === 'date') cell = this.momentOf(whole, shows)
    if (!cell) this.addCell(style, type, textOfXml(xml.toString('utf8', start, end)), usual.hasFormula)
    else {
      row.held[this.column - this.range.firstColumn] = cell
      if (decimals > 0) this.noteFraction()
    }
  }

  private addCell(style: number, type: string, value: string, hasFormula: boolean): void {
    const { row, range, column } = this
    const text = this.textOf(style, type, value)
    if (text === undefined) this.fail('bad_cell', 'is damaged; type its value again')
    else if (text !== '') row.held[column - range.firstColumn] = text
    else if (type === 'inlineStr' && column === 0) row.isSpelledOut = true
    else if (hasFormula && type === 'n') {
      this.fail('no_value', 'has a formula that was never calculated; open the workbook in a spreadsheet and save it')
    }
  }

  private textOf(style: number, type: string, value: string): string | undefined {
    const { book } = this
    if (value === '') return ''
    if (type === 's') return book.strings[Number(value)]
    if (type === 'b') return value === '1' || value === 'true' ? 'true' : 'false'
    // An error such as #N/A stays as its text, so that it is neither a number nor a null.
    if (type !== 'n') return unescapeText(value)
    const shows = book.styles[style] ?? 'number'
    const moment = shows === 'number' ? undefined : this.momentOf(Number(value), shows)
    if (moment) return moment
    const number = numberText(value)
    if (number?.includes('.')) this.noteFraction()
    return number
  }

  private noteFraction(): void {
    this.row.fractions ??= []
    this.row.fractions.push(this.column - this.range.firstColumn)
  }

  private momentOf(serial: number, shows: Shows): string | undefined {
    if (shows !== 'date' || !Number.isInteger(serial)) return serialText(serial, shows, this.book.from1904)
    const known = this.dates.get(serial)
    if (known) return known
    if (this.dates.size > MOST_REMEMBERED_DATES) this.dates.clear()
    return this.dates.set(serial, serialText(serial, shows, this.book.from1904)).get(serial)
  }

  private fail(code: string, what: string): void {
    this.row.problem ??= new Problem(code, `cell ${lettersOf(this.column)}${this.row.line} ${what}`)
  }
}

/** The rows of a range that hold something, a few at a time. */
export async function* rowsOf(book: Workbook, sheet: Sheet, range: Range): AsyncGenerator<SheetRow[]> {
  const gatherer = new RowGatherer(book, range)
  for await (const _ of parseInPieces(book.zip, sheet.part, gatherer, MOST_PART_BYTES)) {
    if (gatherer.rows.length > 0) yield gatherer.rows.splice(0)
    if (gatherer.row.line > range.lastRow) return
  }
}
