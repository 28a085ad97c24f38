// A value that a cell's number would change is written as text, which keeps every digit.

import type { Stored } from '../../../lib/component/schema.js'
import { readStored } from '../../../lib/component/stored.js'
import { splitTimestamp } from '../../../lib/data/calendar.js'
import { formatValue, scalarOfJs, typeOfJs } from '../../../lib/data/convert.js'
import { type Decimal, decimalOf, decimalOfFloat, floatOf, unitsAt } from '../../../lib/data/decimal.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { jsReader, read } from '../../../lib/data/read.js'
import { branchesOf } from '../../../lib/data/rows.js'
import { isScaled, type Type } from '../../../lib/data/types.js'
import { type Rows, type Vector, valueAt } from '../../../lib/data/vector.js'
import type { Whole } from '../../../lib/data/whole.js'
import { DAY_ZERO, FALSE_LEAP_DAY, MILLISECONDS_PER_DAY } from './serial.js'

/** A number's `style` is a place in `numberFormats`. */
export type SheetCell = string | boolean | { value: number; style: number } | null

const LONGEST_TEXT = 32_767
/** A spreadsheet shows 15 digits, and with no format, those of a number from `FIRST_IN_EXPONENT` with an exponent. */
const FIRST_ROUNDED = 1e15
const FIRST_IN_EXPONENT = 1e11
const MOST_SHOWN_SCALE = 15

const style = { general: 0, date: 1, seconds: 2, milliseconds: 3, firstScale: 4 }

export const numberFormats = [
  'General',
  'yyyy-mm-dd',
  'yyyy-mm-dd hh:mm:ss',
  'yyyy-mm-dd hh:mm:ss.000',
  ...Array.from({ length: MOST_SHOWN_SCALE + 1 }, (_, scale) => (0).toFixed(scale)),
]

const tooLong = new Problem('does_not_fit', `a cell holds at most ${LONGEST_TEXT} characters`)

export const textCell = (text: string): string | Problem => (text.length > LONGEST_TEXT ? tooLong : text)

function isHeldBy(value: number, exact: Decimal): boolean {
  const held = Math.abs(value) < FIRST_ROUNDED ? decimalOfFloat(value) : undefined
  return held !== undefined && held.scale <= exact.scale && unitsAt(held, exact.scale) === exact.units
}

function numberCell(exact: Decimal): SheetCell | undefined {
  const value = floatOf(exact)
  const isShort = Math.abs(Number(exact.units)) < FIRST_ROUNDED && exact.scale <= MOST_SHOWN_SCALE
  if (!isShort && !isHeldBy(value, exact)) return undefined
  const needsFormat = exact.scale > 0 ? exact.scale <= MOST_SHOWN_SCALE : Math.abs(value) >= FIRST_IN_EXPONENT
  return { value, style: needsFormat ? style.firstScale + exact.scale : style.general }
}

function momentCell(days: number, micros: number, style: number): SheetCell | undefined {
  if (days - DAY_ZERO <= FALSE_LEAP_DAY || micros % 1000 !== 0) return undefined
  return { value: days - DAY_ZERO + micros / 1000 / MILLISECONDS_PER_DAY, style }
}

function typedCell(value: unknown, type: Type): SheetCell | undefined {
  if (type === 'bool') return value as boolean
  if (type === 'float') return Number.isFinite(value) ? { value: value as number, style: style.general } : undefined
  if (type === 'int') return numberCell({ units: value as Whole, scale: 0 })
  if (isScaled(type)) return numberCell(value as Decimal)
  if (type === 'date') return momentCell(value as number, 0, style.date)
  if (type !== 'timestamp') return undefined
  const { days, micros } = splitTimestamp(value as Whole)
  return momentCell(days, micros, micros % 1e6 === 0 ? style.seconds : style.milliseconds)
}

function cellOf(value: unknown, type: Type): SheetCell | Problem {
  if (value === null || value === undefined) return null
  if (type === 'json' && typeOfJs(value) !== 'json') return cellOf(scalarOfJs(value), typeOfJs(value))
  return typedCell(value, type) ?? textCell(formatValue(value, type))
}

/** Gives each row's cell. `stored` is the type of any untyped text. */
export function cellReader(vector: Vector, stored: Stored, rows: Rows, size: number, fail: Fail) {
  let cellAt: (row: number) => SheetCell | Problem
  if (vector.kind === 'choice') {
    const branches = branchesOf(vector, rows)
    const readers = new Map(
      branches.map((each) => [each.vector, cellReader(each.vector, stored, each.rows, size, fail)]),
    )
    cellAt = (row) => readers.get(vector.options[vector.picks[row]])?.(row) ?? null
  } else if (vector.kind === 'spans' && vector.type === 'json') {
    // A number's source has all its digits.
    const [valueIn, { values: texts }] = [jsReader(vector), read(vector, 'text', rows, size, fail)]
    cellAt = (row) => {
      const value = valueIn(row)
      const exact = typeof value === 'number' && decimalOf(texts[row] as string)
      if (exact) return cellOf(exact, 'decimal')
      return typeof value === 'object' || typeof value === 'number' ? cellOf(texts[row], 'text') : cellOf(value, 'json')
    }
  } else {
    const isUntyped = vector.type === 'untyped'
    const typed = isUntyped ? readStored(vector, stored, rows, size, fail) : read(vector, vector.type, rows, size, fail)
    cellAt = (row) => cellOf(valueAt(typed, row), typed.type)
  }
  return cellAt
}
