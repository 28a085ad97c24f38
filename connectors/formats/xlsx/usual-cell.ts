import { LONGEST_EXACT } from './cell-text.js'
import { type Cursor, markup } from './cursor.js'
import { LONGEST_IN_PLACE } from './sheet-row.js'

const [CELL, CELL_END, STYLE, TYPE] = ['<c r="', '</c>', '" s="', '" t="'].map(markup)
const [QUOTE, TAG_END, EMPTY_TAG_END] = ['"', '>', '/>'].map(markup)
const [VALUE, VALUE_END, FORMULA, FORMULA_END] = ['<v>', '</v>', '<f', '</f>'].map(markup)
const [INLINE, INLINE_END] = ['<is><t', '</t></is>'].map(markup)
const [MINUS, POINT, ZERO] = [0x2d, 0x2e, 0x30]

/** A name comes before any that it starts with. */
const types = ['inlineStr', 'str', 's', 'n', 'b', 'e'].map((name) => ({ name, bytes: markup(name) }))

/** Marks what ends a text, or means more than itself in XML, in a workbook or in CSV. */
const isSpecial = new Uint8Array(256).map((_, byte) => +(byte < 0x20 || byte > 0x7e))
for (const byte of markup('&_,"')) isSpecial[byte] = 1

/** The parts of one cell after another, where they are written in the usual way. */
export class UsualCell {
  column = 0
  style = 0
  type = 'n'
  formula: string | undefined = undefined
  /** Where its value is. */
  start = 0
  end = 0
  /** Its value, if that is a few digits, or else -1. */
  whole = -1

  /** Tells whether a usual cell came next. If not, the cursor may be anywhere. */
  read(cursor: Cursor): boolean {
    if (!this.readTag(cursor)) return false
    this.formula = undefined
    this.start = this.end = 0
    this.whole = -1
    if (cursor.skip(EMPTY_TAG_END)) return true
    if (!cursor.skip(TAG_END)) return false
    if (this.type === 'inlineStr') return this.readInline(cursor) && cursor.skip(CELL_END)
    if (cursor.skip(FORMULA) && !this.readFormula(cursor)) return false
    return cursor.skip(VALUE) && this.readValue(cursor) && cursor.skip(CELL_END)
  }

  private readTag(cursor: Cursor): boolean {
    if (!cursor.skip(CELL)) return false
    this.column = cursor.column()
    cursor.whole()
    this.style = cursor.skip(STYLE) ? cursor.whole() : 0
    this.type = cursor.skip(TYPE) ? typeAt(cursor) : 'n'
    if (cursor.skip(STYLE)) this.style = cursor.whole()
    return cursor.skip(QUOTE)
  }

  private readFormula(cursor: Cursor): boolean {
    this.formula = ''
    cursor.skipAttributes()
    if (!cursor.skip(TAG_END)) return cursor.skip(EMPTY_TAG_END)
    const start = cursor.at
    cursor.skipText()
    this.formula = cursor.xml.toString('latin1', start, cursor.at)
    return cursor.skip(FORMULA_END)
  }

  private readValue(cursor: Cursor): boolean {
    this.start = cursor.at
    const whole = cursor.whole()
    const afterDigits = cursor.at
    cursor.skipText()
    this.end = cursor.at
    if (afterDigits === this.end) this.whole = whole
    return cursor.skip(VALUE_END)
  }

  private readInline(cursor: Cursor): boolean {
    if (!cursor.skip(INLINE)) return false
    cursor.skipAttributes()
    if (!cursor.skip(TAG_END)) return false
    this.start = cursor.at
    cursor.skipText()
    this.end = cursor.at
    return cursor.skip(INLINE_END)
  }

  /** Whether its value is a text that is not blank, and needs no escape anywhere. */
  isPlainText(xml: Uint8Array): boolean {
    const { start, end } = this
    let special = 0
    for (let at = start; at < end; at++) special |= isSpecial[xml[at]]
    return special === 0 && end > start && end - start <= LONGEST_IN_PLACE && xml[start] !== 0x20
  }

  /** How many decimals its value has, if that is a number in its shortest spelling, or else -1. */
  decimalsIn(xml: Uint8Array): number {
    const { start, end } = this
    const first = xml[start] === MINUS ? start + 1 : start
    const point = endOfDigits(xml, first)
    if (point === first || end - start > LONGEST_EXACT || (xml[first] === ZERO && point > first + 1)) return -1
    if (point === end) return first > start && xml[first] === ZERO ? -1 : 0
    const isFraction = xml[point] === POINT && end > point + 1 && endOfDigits(xml, point + 1) === end
    return isFraction && xml[end - 1] !== ZERO ? end - point - 1 : -1
  }
}

function typeAt(cursor: Cursor): string {
  for (let i = 0; i < types.length; i++) if (cursor.skip(types[i].bytes)) return types[i].name
  return ''
}

function endOfDigits(xml: Uint8Array, start: number): number {
  let at = start
  while ((xml[at] - ZERO) >>> 0 < 10) at++
  return at
}
