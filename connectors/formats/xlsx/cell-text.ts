import { decimalOfFloat, formatDecimal } from '../../../lib/data/decimal.js'
import { type Shows, serialText } from './serial.js'
import type { Workbook } from './workbook.js'
import { unescapeText } from './xml.js'

/** A float holds a number of this many characters with all its digits. */
export const LONGEST_EXACT = 15
const MOST_REMEMBERED_DATES = 50_000

const plainNumber = /^-?(0|[1-9]\d*)(\.\d*[1-9])?$/

/** The shortest digits of the float that the cell holds, so that 0.10000000000000001 is 0.1 again. */
function numberText(stored: string): string | undefined {
  const isShortest = stored !== '-0' && (stored.length <= LONGEST_EXACT || !stored.includes('.'))
  if (isShortest && plainNumber.test(stored)) return stored
  const decimal = decimalOfFloat(Number(stored))
  return decimal && formatDecimal(decimal)
}

/** From what a cell stores to its text. */
export class CellTexts {
  private readonly dates = new Map<number, string | undefined>()

  constructor(private readonly book: Workbook) {}

  /** What the cell's format makes of it, if it holds a number. */
  shownBy(style: number, type: string): Shows | undefined {
    return type === 'n' ? (this.book.styles[style] ?? 'number') : undefined
  }

  /** Gives nothing for a damaged cell. */
  of(type: string, shows: Shows | undefined, value: string): string | undefined {
    if (value === '') return ''
    if (type === 's') return this.book.strings[Number(value)]
    if (type === 'b') return value === '1' || value === 'true' ? 'true' : 'false'
    // An error such as #N/A stays as its text, so that it is neither a number nor a null.
    if (!shows) return unescapeText(value)
    return (shows !== 'number' && serialText(Number(value), shows, this.book.from1904)) || numberText(value)
  }

  /** The same for the shared text or the day that a whole number stands for. */
  ofWhole(type: string, shows: Shows | undefined, whole: number): string | undefined {
    if (type === 's') return this.book.strings[whole]
    return shows === 'date' ? (this.dates.get(whole) ?? this.rememberDate(whole)) : undefined
  }

  private rememberDate(serial: number): string | undefined {
    if (this.dates.size > MOST_REMEMBERED_DATES) this.dates.clear()
    return this.dates.set(serial, serialText(serial, 'date', this.book.from1904)).get(serial)
  }
}
