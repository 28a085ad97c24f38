import { decimalOfFloat, formatDecimal } from '../../../lib/data/decimal.js'
import { Problem } from '../../../lib/data/problem.js'
import { columnAt, lettersOf, MOST_COLUMNS, type Range } from './address.js'
import { type Shows, serialText } from './serial.js'
import type { Sheet, Workbook } from './workbook.js'
import { type Attributes, parseInPieces, RichText, unescapeText, type XmlHandler } from './xml.js'
import { damaged, MOST_PART_BYTES } from './zip.js'

/** A row that holds something. */
export interface SheetRow {
  line: number
  /** The text of each column from the range's first, with holes for empty cells. */
  cells: string[]
  /** The places in `cells` of the numbers that have a fraction. */
  fractions?: number[]
  /** It starts with an empty string of its own, which like `""` in CSV makes it a row of blanks and not a gap. */
  isSpelledOut?: boolean
  problem?: Problem
}

const plainNumber = /^-?(0|[1-9]\d*)(\.\d*[1-9])?$/
const LONGEST_EXACT = 15
const MOST_REMEMBERED_DATES = 50_000

/** The shortest digits of the float that the cell holds, so that 0.10000000000000001 is 0.1 again. */
function numberText(stored: string): string | undefined {
  if (plainNumber.test(stored) && stored !== '-0' && (stored.length <= LONGEST_EXACT || !stored.includes('.')))
    return stored
  const decimal = decimalOfFloat(Number(stored))
  return decimal && formatDecimal(decimal)
}

/** A row and a cell as spreadsheets write them, with nothing that needs a parser. */
const usualRow = /\s*<row r="(\d+)"(?: [\w:]+="[^"]*")*>/y
const usualCell =
  /<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?(?:\/>|><(?:v>([^<&\r]*)<\/v|is><t>([^<&\r]*)<\/t><\/is)><\/c>)/y

class RowGatherer implements XmlHandler {
  rows: SheetRow[] = []
  row: SheetRow = { line: 0, cells: [] }
  private column = -1
  private cell: Attributes = {}
  private value = ''
  private inValue = false
  private hasFormula = false
  private readonly dates = new Map<number, string | undefined>()
  private readonly inline = new RichText()

  constructor(
    private readonly book: Workbook,
    private readonly range: Range,
  ) {}

  /** This takes a third of the time that the parser does. */
  readonly shortcut = {
    end: '</row>',
    take: (xml: string): boolean => {
      usualRow.lastIndex = 0
      const start = usualRow.exec(xml)
      if (!start) return false
      const before = this.row
      this.startRow(start[1])
      for (usualCell.lastIndex = usualRow.lastIndex; usualCell.lastIndex < xml.length; ) {
        const cell = usualCell.exec(xml)
        if (!cell) {
          this.row = before
          return false
        }
        this.addCell(cell[1], cell[2], cell[3], cell[4] ?? cell[5] ?? '')
      }
      this.close('row')
      return true
    },
  }

  open(name: string, attributes: () => Attributes): void {
    if (name === 'c') {
      this.cell = attributes()
      this.value = ''
    } else if (name === 'v') this.inValue = true
    else if (name === 'f') this.hasFormula = true
    else if (name === 'row') this.startRow(attributes().r)
    else this.inline.open(name)
  }

  text(text: string): void {
    if (this.inValue) this.value += text
    else this.inline.text(text)
  }

  close(name: string): void {
    if (name === 'v') this.inValue = false
    else if (name === 'c') this.endCell()
    else if (name !== 'row') this.inline.close(name)
    else if (this.row.cells.length > 0 || this.row.isSpelledOut || this.row.problem) this.rows.push(this.row)
  }

  private startRow(number: string | undefined): void {
    const line = number === undefined ? this.row.line + 1 : Number(number)
    if (!(line > this.row.line && line < 2 ** 31)) throw damaged(`row ${number} follows row ${this.row.line}`)
    this.row = { line, cells: [], fractions: undefined, isSpelledOut: false, problem: undefined }
    this.column = -1
  }

  private endCell(): void {
    const { r: address, s: style, t: type } = this.cell
    const inline = this.inline.take()
    this.addCell(address, style, inline ? 'inlineStr' : type, inline || this.value)
    this.hasFormula = false
  }

  private addCell(address: string | undefined, style = '0', type = 'n', value: string): void {
    const { row, range } = this
    const column = address === undefined ? this.column + 1 : columnAt(address)
    if (column <= this.column || column >= MOST_COLUMNS) throw damaged(`the cells of row ${row.line} are out of order`)
    this.column = column
    if (column < range.firstColumn || column > range.lastColumn) return
    if (row.line < range.firstRow || row.line > range.lastRow) return
    const text = this.textOf(style, type, value)
    if (text === undefined) this.fail('bad_cell', 'is damaged; type its value again')
    else if (text !== '') row.cells[column - range.firstColumn] = text
    else if (type === 'inlineStr' && column === 0) row.isSpelledOut = true
    else if (this.hasFormula && type === 'n') {
      this.fail('no_value', 'has a formula that was never calculated; open the workbook in a spreadsheet and save it')
    }
  }

  private textOf(style: string, type: string, value: string): string | undefined {
    const { book, row } = this
    if (value === '') return ''
    if (type === 's') return book.strings[Number(value)]
    if (type === 'b') return value === '1' || value === 'true' ? 'true' : 'false'
    // An error such as #N/A stays as its text, so that it is neither a number nor a null.
    if (type !== 'n') return unescapeText(value)
    const shows = book.styles[Number(style)] ?? 'number'
    const moment = shows === 'number' ? undefined : this.momentOf(Number(value), shows)
    if (moment) return moment
    const number = numberText(value)
    if (number?.includes('.')) {
      row.fractions ??= []
      row.fractions.push(this.column - this.range.firstColumn)
    }
    return number
  }

  private momentOf(serial: number, shows: Shows): string | undefined {
    if (shows !== 'date' || !Number.isInteger(serial)) return serialText(serial, shows, this.book.from1904)
    if (this.dates.size > MOST_REMEMBERED_DATES) this.dates.clear()
    if (!this.dates.has(serial)) this.dates.set(serial, serialText(serial, shows, this.book.from1904))
    return this.dates.get(serial)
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
