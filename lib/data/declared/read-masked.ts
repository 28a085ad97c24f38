import { timestampOf } from '../calendar.js'
import { Cell } from '../cell.js'
import { convert, formatValue } from '../convert.js'
import { DateReader } from '../mask/date-reader.js'
import type { NumberMask } from '../mask/number-mask.js'
import { NumberReader } from '../mask/number-reader.js'
import { utf8 } from '../mask/pattern.js'
import { type Fail, Problem, quoted } from '../problem.js'
import { readInto } from '../read.js'
import { branchesOf } from '../rows.js'
import { scan } from '../scan.js'
import { allocate } from '../scratch.js'
import { isMoment, type Notation, type NumericType, plainNotation } from '../types.js'
import { type Numbers, type Rows, setValue, type Vector, valueAt } from '../vector.js'
import { type Declared, maskOf } from './declared.js'

/** What the whole source says about its text. */
export interface Spelling extends Partial<Pick<Notation, 'decimal' | 'dateOrder'>> {
  /** Its number and date cells come spelled plainly, whatever its text cells look like. */
  isWorkbook?: boolean
}

const plainForm = /^(?:-?\d+(?:[.,]\d+)?|\d{4}-\d\d-\d\d(?:T.*)?)$/

const isBare = ({ positive, negative }: NumberMask) =>
  negative.prefix === '-' && positive.prefix + positive.suffix + negative.suffix === ''

/** Reads text by a column's mask and marks. Values that have a type already are only converted. */
export class MaskedReader {
  private readonly reader: DateReader | NumberReader
  private readonly type: NumericType
  private readonly expected: string
  /** For a mask that puts nothing but a minus around its digits. */
  private readonly bare?: Notation

  constructor(
    declared: Declared,
    private readonly source: Spelling,
  ) {
    const mask = maskOf(declared, source.decimal)
    this.type = declared.type as NumericType
    this.reader = Array.isArray(mask) ? new DateReader(mask) : new NumberReader(mask)
    if (!Array.isArray(mask) && isBare(mask)) this.bare = { ...plainNotation, decimal: mask.decimal }
    const marks = Array.isArray(mask) ? '' : ` with decimal "${mask.decimal}" and group "${mask.group}"`
    const form = declared.mask === undefined ? '' : ` of the form ${declared.mask}`
    this.expected = `${isMoment(this.type) ? 'a date' : 'a number'}${form}${marks}`
  }

  readInto(result: Numbers, vector: Vector, rows: Rows, fail: Fail): void {
    if (vector.kind === 'choice') {
      for (const branch of branchesOf(vector, rows)) this.readInto(result, branch.vector, branch.rows, fail)
      return
    }
    const cell = vector.kind === 'spans' ? new Cell(vector) : undefined
    const isCsv = vector.kind === 'spans' && vector.syntax === 'csv'
    let left = rows
    if (cell && isCsv && !this.source.isWorkbook) {
      // The plainest cells have a quicker scanner.
      if (this.bare) left = scan({ ...vector, type: 'untyped', notation: this.bare }, rows, result)
      const unread = allocate(Int32Array, left.length)
      left = unread.subarray(0, this.reader.scan(cell, left, result, unread))
    }
    // A number such as 20240315 is no date but by a mask.
    const takesNumbers = isMoment(this.type)
    const typed = left.filter((row) => {
      let text: unknown
      if (vector.kind !== 'spans') text = vector.type === 'bool' || isMoment(vector.type) ? null : valueAt(vector, row)
      else if (cell?.seek(row) && (isCsv || cell.quoted || takesNumbers)) text = cell.text()
      if (typeof text !== 'string' && !(takesNumbers && typeof text === 'number')) return true
      const value = this.parse(String(text))
      if (value instanceof Problem) fail(row, value)
      setValue(result, row, value instanceof Problem ? null : value)
      return false
    })
    if (typed.length > 0) readInto(result, vector, typed, fail)
  }

  /** Gives a value of the column's type, null for a blank, or a `Problem`. */
  parse(spelled: string): unknown {
    const text = spelled.trim()
    if (text === '') return null
    const value = this.byMask(text) ?? this.notFinite(text)
    const plain = this.source.isWorkbook && plainForm.test(text) ? this.plainly(text) : undefined
    if (value !== undefined && plain !== undefined && !(value instanceof Problem) && !isMoment(this.type)) {
      if (formatValue(value, this.type) === formatValue(plain, this.type)) return value
      const why = `is one number as a number cell, and another as text that is ${this.expected}`
      return new Problem('ambiguous_number', `${quoted(text)} ${why}; number cells need no decimal or group`)
    }
    const code = isMoment(this.type) ? 'not_a_date' : 'not_a_number'
    return value ?? plain ?? new Problem(code, `${quoted(spelled)} is not ${this.expected}`)
  }

  private byMask(text: string): unknown {
    const { reader, type } = this
    if (reader instanceof NumberReader) {
      const number = reader.parse(text)
      return number && convert(number, 'decimal', type)
    }
    const bytes = utf8(text)
    if (!reader.read(bytes, 0, bytes.length)) return undefined
    const moment = timestampOf(reader.days, reader.micros)
    const day = convert(moment, 'timestamp', 'date')
    return type === 'date' || (day instanceof Problem && day.code === 'out_of_range') ? day : moment
  }

  private notFinite(text: string): number | undefined {
    return this.type === 'float' && /^(NaN|-?Infinity)$/.test(text) ? Number(text) : undefined
  }

  private plainly(text: string): unknown {
    const decimal = this.source.decimal === ',' ? ',' : 'plain'
    const value = convert(text, 'untyped', this.type, { ...plainNotation, decimal })
    return value instanceof Problem ? undefined : value
  }
}
