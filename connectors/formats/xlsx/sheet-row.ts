import type { ByteWriter } from '../../../lib/data/byte-writer.js'
import type { Problem } from '../../../lib/data/problem.js'
import type { Cursor } from './cursor.js'

/** The start and length of some XML that is a cell's text as it stands, in CSV too. It spares the making of a string. */
export type Place = number

const LENGTH_BITS = 8
export const LONGEST_IN_PLACE = (1 << LENGTH_BITS) - 1

export const placeOf = (start: number, end: number): Place => (start << LENGTH_BITS) | (end - start)

/** A row that holds something. */
export class SheetRow {
  /** Each column from the range's first, with holes for empty cells. */
  held: (string | Place | undefined)[] = []
  /** The columns of the numbers that have a fraction. */
  fractions: number[] | undefined = undefined
  /** It starts with an empty string of its own, which like `""` in CSV makes it a row of blanks and not a gap. */
  isSpelledOut = false
  /** One of its formulas adds up the cells above. */
  hasTotal = false
  problem: Problem | undefined = undefined

  constructor(
    readonly line: number,
    private readonly source?: Cursor,
  ) {}

  /** The text of every column, made anew. */
  get cells(): string[] {
    return Array.from(this.held, (_, column) => this.textAt(column))
  }

  textAt(column: number): string {
    const cell = this.held[column] ?? ''
    if (typeof cell === 'string') return cell
    const start = cell >> LENGTH_BITS
    return (this.source as Cursor).xml.toString('latin1', start, start + (cell & LONGEST_IN_PLACE))
  }

  clear(): void {
    this.held = []
    this.isSpelledOut = false
    this.fractions = this.problem = undefined
  }

  /** Leaves room for one more byte. */
  copy(place: Place, out: ByteWriter): void {
    const { xml, view } = this.source as Cursor
    const start = place >> LENGTH_BITS
    out.reserve(LONGEST_IN_PLACE + 1)
    out.copy(xml, view, start, start + (place & LONGEST_IN_PLACE))
  }
}
