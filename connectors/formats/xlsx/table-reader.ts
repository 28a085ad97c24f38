import { Fault } from '../../../lib/component/errors.js'
import type { BadRecord, Decoded } from '../../../lib/component/format.js'
import { noColumns } from '../../../lib/data/batch.js'
import { ByteWriter, joinBytes } from '../../../lib/data/byte-writer.js'
import { isMasked } from '../../../lib/data/declared/declared.js'
import { namesMatching } from '../../../lib/data/names.js'
import { isNumber } from '../../../lib/data/parse-number.js'
import { Problem, quoted } from '../../../lib/data/problem.js'
import { allRows } from '../../../lib/data/rows.js'
import { untypedColumns } from '../csv/decode.js'
import { inQuotes } from '../csv/syntax.js'
import { lettersOf } from './address.js'
import type { ReadOptions } from './options.js'
import type { SheetRow } from './sheet-row.js'

/** Where a sheet's table is. */
export interface Table {
  names: string[]
  /** The sheet's column of a row's first cell, and how many cells of a row come before the table. */
  firstColumn: number
  left: number
  /** The row below the header. */
  firstRow: number
}

const COMMA = 0x2c
const BATCH_BYTES = 1 << 18

const fieldOf = (text: string) => (/[",\r\n]/.test(text) ? inQuotes(text) : text)

const likeThousands = /^-?[1-9]\d{0,2}\.\d{3}$/

const isFilled = (cell: SheetRow['held'][number]) => typeof cell === 'number' || Boolean(cell?.trim())

/** Spells a table's rows as CSV with an index, so that every stage treats them as it does those of a CSV file. */
export class TableReader {
  private readonly out = new ByteWriter()
  private bounds: number[] = []
  private lines: number[] = []
  private bad: BadRecord[] = []
  private blank = 0
  /** The place in the batch of each cell that a null marker matched. */
  private nulls: [row: number, column: number][] = []
  private nextLine: number
  /** The decimal mark that each column is declared to have, and that its numbers must therefore be spelled with. */
  private readonly marks: ReadOptions['decimal'][]
  /** For each column, a number such as 1.234 and a text such as 1,5. The second would make the first a thousand. */
  private readonly points: string[] = []
  private readonly commas: string[] = []

  constructor(
    private readonly table: Table,
    private readonly options: ReadOptions,
    private readonly source: string,
  ) {
    this.nextLine = table.firstRow
    this.marks = table.names.map(() => options.decimal)
    for (const [name, declared] of Object.entries(options.columns)) {
      const column = table.names.indexOf(namesMatching(name, table.names)[0])
      // The marks of a mask are for text alone.
      this.marks[column] = isMasked(declared) ? (options.decimal ?? '.') : (declared.decimal ?? options.decimal)
    }
  }

  /** Tells whether a batch is full. */
  add(row: SheetRow): boolean {
    const { line } = row
    const problem = row.problem ?? this.strayCell(row)
    this.blank += line - this.nextLine
    this.nextLine = line + 1
    if (problem) this.bad.push({ line, problem, record: row.cells.map(fieldOf).join(',') })
    else this.write(row)
    return this.out.length >= BATCH_BYTES || this.bad.length >= 1000
  }

  take(): Decoded {
    const { names } = this.table
    const [size, stride] = [this.lines.length, names.length + 1]
    const bytes = joinBytes([this.out.bytes.subarray(0, this.out.length)])
    const bounds = Int32Array.from(this.bounds)
    // Null markers were matched as the cells were written, while their quotes were not yet on them.
    const columns = untypedColumns({ names, nullValues: [] }, { bytes, bounds, stride, delimiter: COMMA }, 1)
    const vectors = [...columns.values()]
    if (this.nulls.length > 0) for (const vector of vectors) vector.nulls = new Uint8Array(size)
    for (const [row, column] of this.nulls) (vectors[column].nulls as Uint8Array)[row] = 1
    const records = new Int32Array(2 * size).map((_, i) =>
      i % 2 === 0 ? bounds[(i >> 1) * stride] + 1 : bounds[(i >> 1) * stride + names.length],
    )
    const origin = {
      source: this.source,
      firstLine: 0,
      lines: Int32Array.from(this.lines),
      records: { kind: 'bytes', bytes, bounds: records },
    } as const
    const { bad, blank } = this
    Object.assign(this, { bounds: [], lines: [], bad: [], nulls: [], blank: 0 })
    this.out.length = 0
    return { batch: { size, rows: allRows(size), columns, hidden: noColumns, origin }, bad, blank }
  }

  private strayCell(row: SheetRow): Problem | undefined {
    const { names, left, firstColumn } = this.table
    const { line, held } = row
    if (held.length <= left + names.length && (left === 0 || !held.slice(0, left).some(Boolean))) return undefined
    const { cells } = row
    const at = cells.findIndex((cell, i) => (i < left || i >= left + names.length) && cell.trim())
    if (at < 0) return undefined
    const cell = `cell ${lettersOf(firstColumn + at)}${line}, ${quoted(cells[at])},`
    return new Problem('wrong_field_count', `${cell} is outside the table; give its column a name, or set range`)
  }

  private write(row: SheetRow): void {
    const { out, bounds } = this
    const { names, left } = this.table
    const { held } = row
    if (!held.some(isFilled) && !row.isSpelledOut) {
      this.blank++
      return
    }
    if (row.fractions) this.markFractions(row, row.fractions)
    const hasMarkers = this.options.nullValues.length > 0
    bounds.push(out.length - 1)
    for (let column = 0; column < names.length; column++) {
      const cell = held[left + column]
      if (typeof cell === 'number' && !hasMarkers) row.copy(cell, out)
      else this.writeText(row, column)
      bounds.push(out.length)
      out.byte(column + 1 < names.length ? COMMA : 0x0a)
    }
    this.lines.push(row.line)
  }

  private writeText(row: SheetRow, column: number): void {
    const at = this.table.left + column
    const text = row.textAt(at)
    // A line of bare commas would be no row to the next reader.
    const field = row.held.length === 0 && column === 0 ? '""' : fieldOf(text)
    if (field !== text && !this.marks[column] && isNumber(text)) this.noteMark(this.commas, at, text, row.line)
    if (this.options.nullValues.includes(text)) this.nulls.push([this.lines.length, column])
    this.out.text(field)
  }

  private markFractions(row: SheetRow, fractions: number[]): void {
    for (const at of fractions) {
      const [cell, mark] = [row.held[at], this.marks[at - this.table.left]]
      if (mark === ',') row.held[at] = row.textAt(at).replace('.', ',')
      else if (!mark && typeof cell === 'string' && likeThousands.test(cell))
        this.noteMark(this.points, at, cell, row.line)
    }
  }

  private noteMark(examples: string[], at: number, text: string, line: number): void {
    examples[at] ??= text
    if (!this.points[at] || !this.commas[at]) return
    const column = this.table.names[at - this.table.left]
    throw new Fault(`column ${column} has the number ${this.points[at]} and the text ${quoted(this.commas[at])}`, {
      hint: 'Set decimal (--decimal) to the mark that comes before a fraction in such text: "," or ".".',
      line,
    })
  }
}
