import { Fault } from '../component/errors.js'
import type { Schema } from '../component/schema.js'
import { dateReadings } from '../data/parse-date.js'
import { numberWith, sameReading } from '../data/parse-number.js'
import { quoted } from '../data/problem.js'
import type { DateOrder, DecimalMark, NaturalType, Notation } from '../data/types.js'

const plainInteger = /^-?\d+$/
const plainCents = /^-?\d+\.\d\d?$/
const plainDate = /^\d{4}-\d\d-\d\d$/

/** Counts what the values of one untyped column could be, to settle how the column is read. */
export class NotationTally {
  private values = 0
  private numbers = 0
  private dates = 0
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

  add(text: string): void {
    if (text === '') return
    this.values++
    // The commonest spellings are known at a glance.
    if (plainInteger.test(text)) this.numbers++
    else if (plainDate.test(text)) this.dates++
    else if (plainCents.test(text)) this.addFraction('.')
    else if (!/\d/.test(text)) this.values -= text.trim() === '' ? 1 : 0
    else if (!this.addNumber(text)) this.addDate(text)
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

  private addDate(text: string): void {
    const readings = dateReadings(text)
    if (!readings) return
    const { dmy, mdy, micros } = readings
    this.dates++
    this.hasTime ||= micros !== 0
    if (dmy === undefined || mdy === undefined) this.votes[dmy === undefined ? 'mdy' : 'dmy']++
    else if (dmy !== mdy) this.twoWayDate ??= text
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
    return commas > points ? ',' : 'plain'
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
    const { natural, column, twoWayNumber = '', twoWayDate } = this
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
    const mixed = natural !== 'text' && Math.max(this.numbers, this.dates) < this.values
    return { natural, mixed, decimal: this.mark, dateOrder }
  }
}
