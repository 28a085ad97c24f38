import { Fault } from '../component/errors.js'
import type { Schema } from '../component/schema.js'
import { dateReadings } from '../data/parse-date.js'
import { needsMask, numberWith, sameReading } from '../data/parse-number.js'
import { quoted } from '../data/problem.js'
import { rowsMarked, rowsNotMarked } from '../data/rows.js'
import { scan } from '../data/scan.js'
import { type DateOrder, type DecimalMark, type NaturalType, type Notation, plainNotation } from '../data/types.js'
import { newNumbers, type Rows, type Vector } from '../data/vector.js'

/** What people write where a value is missing. It says nothing about the values that are there. */
const placeholder = /^(?:[-–—?*._#]+|#?n\.?\/?[ad]\.?|null|\\n|nil|none|nan|missing|unknown|tb[acd]|#[\w/]+[!?])$/i

const oddDate = /^(?:\d{1,2}[-./]\d{1,2}[-./]|\d{1,2}[-./ ]{1,2}\p{L}{3,}[-./, ]{1,2})\d{4}(?:$|[ T,]+\d\d?:)/u
const LONGEST_ODD_VALUE = 40

/** Fewer different texts than this may all be markers, in a column whose numbers or dates come later. */
const TEXTS_THAT_PROVE = 5

/** Counts what the values of one untyped column could be, to settle how the column is read. */
export class NotationTally {
  /** Every row of the source has been counted. */
  isComplete = false
  private values = 0
  private numbers = 0
  private dates = 0
  /** Some cells are placeholders, or spelled in a way that is not read. */
  private hasOddity = false
  private readonly texts = new Set<string>()
  private hasFraction = false
  private hasTime = false
  /** Values that can be read only one way. */
  private readonly votes = { '.': 0, ',': 0, dmy: 0, mdy: 0 }
  /** The first values that give different results each way. */
  private twoWayNumber?: string
  private twoWayDate?: string

  constructor(
    readonly column: string,
    private readonly told: NonNullable<Schema['notation']>,
  ) {}

  /** Counts the commonest spellings in bulk, and gives the rows that must be added one by one. */
  addPlain(vector: Vector, rows: Rows, size: number): Rows {
    if (vector.kind !== 'spans') return rows
    const [numbers, dates] = [newNumbers('decimal', size), newNumbers('date', size)]
    numbers.scales.fill(0)
    const notNumbers = scan(vector, rows, numbers)
    // Three digits after a point could be thousands, which takes a closer look.
    if (numbers.scales.includes(3)) return rows
    const points = rowsNotMarked(rows, numbers.scales, 0).length
    const notDates = scan(vector, notNumbers, dates)
    const withCommas = scan({ ...vector, notation: { ...plainNotation, decimal: ',' } }, notDates, numbers)
    const left = numbers.scales.includes(3) ? notDates : withCommas
    const commas = notDates.length - left.length
    const filled = rowsMarked(rows, numbers.nulls, 0).length
    this.values += filled - left.length
    this.numbers += filled - notNumbers.length + commas
    this.dates += notNumbers.length - notDates.length
    this.votes['.'] += points
    this.votes[','] += commas
    this.hasFraction ||= points + commas > 0
    return left
  }

  add(spelled: string): void {
    const text = spelled.trim()
    if (text === '') return
    if (placeholder.test(text)) {
      this.hasOddity = true
      return
    }
    this.values++
    const isCounted = /\d/.test(text) && (this.addNumber(text) || this.addDate(text) || this.addOddValue(text))
    if (!isCounted && this.texts.size < TEXTS_THAT_PROVE) this.texts.add(text)
  }

  /** A spelling that is not read, but whose order as text would be wrong. Counting it makes it a row error. */
  private addOddValue(text: string): boolean {
    if (text.length > LONGEST_ODD_VALUE) return false
    if (oddDate.test(text)) this.dates++
    else if (needsMask(text)) this.numbers++
    else return false
    this.hasOddity = true
    return true
  }

  private addFraction(mark: '.' | ','): void {
    this.numbers++
    this.votes[mark]++
    this.hasFraction = true
  }

  private addNumber(text: string): boolean {
    const [withPoint, withComma] = [numberWith('.', text), numberWith(',', text)]
    if (withPoint && withComma) {
      this.numbers++
      this.hasFraction ||= withPoint.scale > 0 || withComma.scale > 0
      const isPlain = this.told.decimal !== 'either' && !text.includes(',')
      if (!isPlain && !sameReading(withPoint, withComma)) this.twoWayNumber ??= text
    } else if (withPoint || withComma) this.addFraction(withPoint ? '.' : ',')
    return Boolean(withPoint ?? withComma)
  }

  private addDate(text: string): boolean {
    const readings = dateReadings(text)
    if (!readings) return false
    const { dmy, mdy, micros } = readings
    this.dates++
    this.hasTime ||= micros !== 0
    if (dmy === undefined || mdy === undefined) this.votes[dmy === undefined ? 'mdy' : 'dmy']++
    else if (dmy !== mdy) this.twoWayDate ??= text
    return true
  }

  private get natural(): NaturalType {
    if (2 * this.numbers > this.values) return this.hasFraction ? 'decimal' : 'int'
    if (2 * this.dates > this.values) return this.hasTime ? 'timestamp' : 'date'
    return 'text'
  }

  private get mark(): DecimalMark {
    const { decimal = 'plain' } = this.told
    const { '.': points, ',': commas } = this.votes
    if (decimal === '.' || decimal === ',' || points + commas === 0) return decimal
    if (commas === 0) return '.'
    if (points === 0) return ','
    return commas > points ? 'either' : 'plain'
  }

  /** For text, this says that the sample leaves room for numbers or dates. */
  private get mixed(): boolean {
    if (this.natural === 'text') return this.numbers + this.dates > 0 || this.texts.size < TEXTS_THAT_PROVE
    return this.hasOddity || Math.max(this.numbers, this.dates) < this.values
  }

  get dateOrder(): DateOrder | undefined {
    const { dmy, mdy } = this.votes
    return this.told.dateOrder ?? (dmy > 0 === mdy > 0 ? undefined : dmy > 0 ? 'dmy' : 'mdy')
  }

  private get needsMark(): boolean {
    return this.twoWayNumber !== undefined && 2 * this.numbers > this.values && this.mark !== '.' && this.mark !== ','
  }

  /** Its dates read both ways, and none says which. */
  get needsDateOrder(): boolean {
    return this.twoWayDate !== undefined && !this.told.dateOrder && this.votes.dmy + this.votes.mdy === 0
  }

  /** More values could still change the outcome. */
  get isOpen(): boolean {
    return this.values === 0 || this.needsMark || this.needsDateOrder
  }

  /** `elsewhere` is the order that the source's other columns show. */
  settle(elsewhere: DateOrder | undefined): Notation {
    const { natural, mixed, column, twoWayNumber = '', twoWayDate } = this
    const dateOrder = this.needsDateOrder ? elsewhere : this.dateOrder
    if (this.needsMark) {
      throw new Fault(`column ${column}: ${quoted(twoWayNumber)} reads two ways, and no other value settles which`, {
        hint: 'Set decimal (--decimal) to the mark before a fraction: "." or ",".',
      })
    }
    if (twoWayDate && !dateOrder && natural !== 'text') {
      throw new Fault(`column ${column}: ${quoted(twoWayDate)} reads two ways, and no other value settles which`, {
        hint: 'Set dateOrder (--date-order) to dmy if the day comes first, or to mdy if the month does.',
      })
    }
    return {
      natural,
      mixed,
      decimal: this.mark,
      dateOrder,
      ...(this.values === 0 && !this.isComplete && { unseen: true }),
    }
  }
}
