import { Cell } from '../../data/cell.js'
import { type Decimal, floatPowers, MAX_DIGITS, unitsAt } from '../../data/decimal.js'
import { isScaled, type Type } from '../../data/types.js'
import { type Numbers, type Rows, type Spans, type Values, valueAt } from '../../data/vector.js'
import type { Whole } from '../../data/whole.js'
import { down, rescale } from '../functions/exact.js'
import { type Interval, lengthOf } from '../functions/interval.js'
import { LEFT_NULL, nullStanding, type Outcomes, standingOf } from './outcomes.js'

export const compareWholes = (a: Whole, b: Whole): number => +(a > b) - +(a < b)

export function compareDecimals(a: Decimal, b: Decimal): number {
  const scale = Math.max(a.scale, b.scale)
  return compareWholes(unitsAt(a, scale), unitsAt(b, scale))
}

/** As in PostgreSQL, NaN equals itself and is above every other float. */
const compareFloats = (a: number, b: number): number => compareWholes(a, b) || +Number.isNaN(a) - +Number.isNaN(b)

/** By code point, which is the order of UTF-8. JavaScript's `<` would put emoji before U+E000 to U+FFFF. */
export function compareTexts(a: string, b: string): number {
  const length = Math.min(a.length, b.length)
  let at = 0
  while (at < length && a.charCodeAt(at) === b.charCodeAt(at)) at++
  return at === length ? a.length - b.length : (a.codePointAt(at) as number) - (b.codePointAt(at) as number)
}

export function comparatorOf(type: Type | 'interval'): (a: never, b: never) => number {
  if (type === 'text') return compareTexts
  if (type === 'float') return compareFloats
  if (type === 'bytes') return Buffer.compare
  if (type === 'interval') return (a: Interval, b: Interval) => compareWholes(lengthOf(a), lengthOf(b))
  return type === 'decimal' || type === 'number' ? compareDecimals : compareWholes
}

const standingAt = (left: Numbers, row: number, right: unknown) =>
  standingOf(comparatorOf(left.type)(valueAt(left, row) as never, right as never))

export function orderNumbers(left: Numbers, right: Numbers, rows: Rows, outcomes: Outcomes, truths: Uint8Array): void {
  const scaled = isScaled(left.type)
  const { values: leftValues, scales: leftScales, nulls: leftNulls } = left
  const { values: rightValues, scales: rightScales, nulls: rightNulls } = right
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    // Each side times the other's scale puts both on one scale, without asking which is larger.
    const a = scaled ? leftValues[row] * floatPowers[rightScales[row]] : leftValues[row]
    const b = scaled ? rightValues[row] * floatPowers[leftScales[row]] : rightValues[row]
    if (leftNulls[row] | rightNulls[row]) truths[row] = outcomes[nullStanding(leftNulls[row], rightNulls[row])]
    else if (Math.abs(a) + Math.abs(b) <= Number.MAX_SAFE_INTEGER) truths[row] = outcomes[standingOf(a - b)]
    else truths[row] = outcomes[standingAt(left, row, valueAt(right, row))]
  }
}

/** A constant to compare numbers with. */
export interface Bound {
  value: unknown
  /** For each scale, a float that stands to any safe units of that scale as the constant does. NaN if not known. */
  thresholds: Float64Array
}

const COMMON_SCALES = 24

export function boundOf(value: unknown, type: Type): Bound {
  if (!isScaled(type)) return { value, thresholds: Float64Array.of(Number(value)) }
  const thresholds = new Float64Array(MAX_DIGITS + 1).fill(Number.NaN)
  for (let scale = 0; scale < COMMON_SCALES; scale++) {
    const below = rescale(value as Decimal, scale, down)
    const units = Number(below.units)
    // A constant between two whole units may as well be halfway between them.
    if (compareDecimals(below, value as Decimal) === 0) thresholds[scale] = units
    else if (Math.abs(units) < 2 ** 51) thresholds[scale] = units + 0.5
  }
  return { value, thresholds }
}

/** `orderNumbers` with the same value on the right in every row. */
export function orderAgainst(left: Numbers, bound: Bound, rows: Rows, outcomes: Outcomes, truths: Uint8Array): void {
  const scaled = isScaled(left.type)
  const { values, scales, nulls } = left
  const { thresholds } = bound
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    // A null's scale is arbitrary, and reading past the end would cost this loop its optimised code.
    const gap = values[row] - thresholds[scaled && !nulls[row] ? scales[row] : 0]
    if (nulls[row]) truths[row] = outcomes[LEFT_NULL]
    else if (Number.isNaN(gap)) truths[row] = outcomes[standingAt(left, row, bound.value)]
    else truths[row] = outcomes[standingOf(gap)]
  }
}

export function orderValues(
  left: Values,
  right: Values,
  compare: (a: never, b: never) => number,
  rows: Rows,
  outcomes: Outcomes,
  truths: Uint8Array,
): void {
  for (let i = 0; i < rows.length; i++) {
    const a = left.values[rows[i]] ?? null
    const b = right.values[rows[i]] ?? null
    const present = a !== null && b !== null
    const standing = present ? standingOf(compare(a as never, b as never)) : nullStanding(+(a === null), +(b === null))
    truths[rows[i]] = outcomes[standing]
  }
}

const startsEscape = (byte: number) => byte === 0x22 || byte === 0x5c

/** Bytes order as their texts do, unless an escape comes before the first difference or at it. */
function compareCells(a: Cell, b: Cell): number {
  const { bytes: left, start: leftStart } = a
  const { bytes: right, start: rightStart } = b
  const length = Math.min(a.end - leftStart, b.end - rightStart)
  for (let at = 0; at < length; at++) {
    const byte = left[(leftStart + at) | 0]
    const other = right[(rightStart + at) | 0]
    if (startsEscape(byte) || (byte !== other && startsEscape(other))) return compareTexts(a.text(), b.text())
    if (byte !== other) return byte - other
  }
  return a.end - leftStart - (b.end - rightStart)
}

/** `orderValues` by `compareTexts`, without decoding. */
export function orderSpans(left: Spans, right: Spans, rows: Rows, outcomes: Outcomes, truths: Uint8Array): void {
  const a = new Cell(left)
  const b = new Cell(right)
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const leftNull = +!a.seek(row)
    const rightNull = +!b.seek(row)
    if (leftNull | rightNull) truths[row] = outcomes[nullStanding(leftNull, rightNull)]
    else truths[row] = outcomes[standingOf(compareCells(a, b))]
  }
}

/** Undecoded cells that are all the same text. */
export function spansOfText(text: string): Spans {
  const bytes = Buffer.from(JSON.stringify(text))
  const layout = { bounds: Int32Array.of(-1, bytes.length), stride: 0, offset: 0, delimiter: 0 }
  return { kind: 'spans', type: 'text', syntax: 'json', bytes, ...layout, nulls: undefined, notation: undefined }
}
