import { Problem } from '../../../lib/data/problem.js'
import { columnAt, lettersOf, MOST_COLUMNS, type Range } from './address.js'
import { CellTexts } from './cell-text.js'
import { type Cursor, markup } from './cursor.js'
import { type Place, placeOf, SheetRow } from './sheet-row.js'
import { addsUpAbove } from './totals.js'
import { UsualCell } from './usual-cell.js'
import type { Sheet, Workbook } from './workbook.js'
import { type Attributes, parseInPieces, RichText, textOfXml, type XmlHandler } from './xml.js'
import { damaged, MOST_PART_BYTES } from './zip.js'

const [ROW, ROW_END, QUOTE, TAG_END] = ['<row r="', '</row>', '"', '>'].map(markup)

class RowGatherer implements XmlHandler {
  rows: SheetRow[] = []
  row = new SheetRow(0)
  private column = -1
  private cell: Attributes = {}
  private value = ''
  private formula: string | undefined
  private inside: 'v' | 'f' | undefined
  private readonly inline = new RichText()
  private readonly usual = new UsualCell()

  constructor(
    private readonly texts: CellTexts,
    private readonly range: Range,
  ) {}

  readonly shortcut = { end: '</row>', take: (cursor: Cursor) => this.takeUsualRow(cursor) }

  open(name: string, attributes: () => Attributes): void {
    if (name === 'c') {
      this.cell = attributes()
      this.value = ''
      this.formula = undefined
    } else if (name === 'v' || name === 'f') this.inside = name
    else if (name === 'row') this.startRow(Number(attributes().r ?? this.row.line + 1))
    else this.inline.open(name)
  }

  text(text: string): void {
    if (this.inside === 'v') this.value += text
    else if (this.inside === 'f') this.formula = (this.formula ?? '') + text
    else this.inline.text(text)
  }

  close(name: string): void {
    if (name === 'f') this.formula ??= ''
    if (name === 'v' || name === 'f') this.inside = undefined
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
    if (!this.moveTo(address === undefined ? this.column + 1 : columnAt(address))) return
    this.addCell(Number(style), inline ? 'inlineStr' : type, inline || this.value, this.formula)
  }

  /** Does what `addCell` would, but for the commonest cells makes no string of their XML. */
  private addUsualCell(xml: Buffer): void {
    const { usual, texts } = this
    const { style, type, start, end, whole, formula } = usual
    const shows = texts.shownBy(style, type)
    const decimals = shows === 'number' ? usual.decimalsIn(xml) : -1
    // Three decimals could be taken for a thousand, so the table's reader has to look at them.
    const isInPlace = decimals >= 0 ? decimals !== 3 : type === 'inlineStr' && usual.isPlainText(xml)
    const cell = isInPlace ? placeOf(start, end) : whole >= 0 && texts.ofWhole(type, shows, whole)
    if (cell && !formula) this.hold(cell, decimals > 0)
    else this.addCell(style, type, textOfXml(xml.toString('utf8', start, end)), formula)
  }

  private addCell(style: number, type: string, value: string, formula: string | undefined): void {
    const { row, column, texts } = this
    const text = texts.of(type, texts.shownBy(style, type), value)
    if (formula && addsUpAbove(formula, column, row.line)) row.hasTotal = true
    if (text === undefined) this.fail('bad_cell', 'is damaged; type its value again')
    else if (text !== '') this.hold(text, type === 'n' && /^-?\d+\./.test(text))
    else if (type === 'inlineStr' && column === 0) row.isSpelledOut = true
    else if (formula !== undefined && type === 'n') {
      this.fail('no_value', 'has a formula that was never calculated; open the workbook in a spreadsheet and save it')
    }
  }

  private hold(cell: string | Place, isFraction: boolean): void {
    const { row } = this
    const at = this.column - this.range.firstColumn
    row.held[at] = cell
    if (!isFraction) return
    row.fractions ??= []
    row.fractions.push(at)
  }

  private fail(code: string, what: string): void {
    this.row.problem ??= new Problem(code, `cell ${lettersOf(this.column)}${this.row.line} ${what}`)
  }
}

/** The rows of a range that hold something, a few at a time. */
export async function* rowsOf(book: Workbook, sheet: Sheet, range: Range): AsyncGenerator<SheetRow[]> {
  const gatherer = new RowGatherer(new CellTexts(book), range)
  for await (const _ of parseInPieces(book.zip, sheet.part, gatherer, MOST_PART_BYTES)) {
    if (gatherer.rows.length > 0) yield gatherer.rows.splice(0)
    if (gatherer.row.line > range.lastRow) return
  }
}
