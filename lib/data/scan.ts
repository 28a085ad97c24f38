// Byte-level readers for the commonest spellings. Each gives what `convert` would, and leaves it every other cell.

import { MICROS_PER_DAY } from './calendar.js'
import { Cell } from './cell.js'
import { dayOfDigits, NOT_A_DAY } from './day-digits.js'
import { floatPowers } from './decimal.js'
import { allocate } from './scratch.js'
import { type DecimalMark, isScaled } from './types.js'
import { type Numbers, type Rows, type Spans, setWhole } from './vector.js'
import { fitsInt64, narrow } from './whole.js'

const ZERO = 0x30
const MINUS = 0x2d
const COLON = 0x3a
const POINT = 0x2e
const COMMA = 0x2c
const NO_MARK = -1
const SAFE_DIGITS = 15
const SAFE_POWER = 10n ** BigInt(SAFE_DIGITS)

const markBytes: Record<DecimalMark, number> = { '.': POINT, plain: POINT, ',': COMMA, either: NO_MARK }

/** Fills `into` from the cells that it can read, and gives the rows that are left. */
export function scan(spans: Spans, rows: Rows, into: Numbers): Rows {
  const { type } = into
  if (type === 'bool') return rows
  const left = allocate(Int32Array, rows.length)
  const cell = new Cell(spans)
  const mark = type === 'int' ? NO_MARK : markBytes[spans.notation?.decimal ?? 'plain']
  const emptyIsNull = spans.type !== 'text'
  // A scanner takes this back at the first cell that would be written another way.
  into.spelled =
    type === 'float' || type === 'timestamp' || (isScaled(type) && spans.notation?.decimal === ',') ? undefined : spans
  const scanner = type === 'date' ? scanDates : type === 'timestamp' ? scanTimestamps : scanNumbers
  const leftCount = scanner(cell, rows, into, left, emptyIsNull, mark)
  if (leftCount > 0) into.spelled = undefined
  return left.subarray(0, leftCount)
}

/** Stores a plain number of up to twice as many digits as a float holds, as programs print floats and ids. */
function storeLong(cell: Cell, point: number, into: Numbers, row: number): boolean {
  const { bytes, start, end } = cell
  if (end - start > 2 * SAFE_DIGITS) return false
  if (into.type === 'float') {
    into.values[row] = Number(cell.text().replace(',', '.')) + 0
    return true
  }
  const split = end - SAFE_DIGITS - +(point < end && point >= end - SAFE_DIGITS)
  const [high, low] = [digitsIn(bytes, start, split), digitsIn(bytes, split, end)]
  const size = high < 9 ? high * 1e15 + low : narrow(BigInt(high) * SAFE_POWER + BigInt(low))
  const units = bytes[start] !== MINUS || size === 0 ? size : -size
  if (into.type === 'int' && !fitsInt64(units)) return false
  setWhole(into, row, units)
  return true
}

/** The number that some digits spell, passing over a sign or a mark. */
function digitsIn(bytes: Uint8Array, start: number, end: number): number {
  let value = 0
  for (let at = start; at < end; at++) if (bytes[at] >= ZERO) value = value * 10 + (bytes[at] - ZERO)
  return value
}

function scanNumbers(cell: Cell, rows: Rows, into: Numbers, left: Rows, emptyIsNull: boolean, mark: number): number {
  const { bytes } = cell
  const { nulls, values, scales } = into
  const scaled = scales.length > 0
  let leftCount = 0

  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const present = cell.seek(row)
    const { start, end } = cell
    if (!present || (start === end && emptyIsNull)) {
      nulls[row] = 1
      continue
    }
    let units = 0
    let first = start
    let point = end
    let at = start
    for (; at < end; at = (at + 1) | 0) {
      const byte = bytes[at]
      if ((byte - ZERO) >>> 0 <= 9) units = units * 10 + (byte - ZERO)
      else if (byte === mark && point === end) point = at
      else if (byte === MINUS && at === start) first++
      else break
    }
    if (
      at < end ||
      point === first ||
      point === end - 1 ||
      (end - first > SAFE_DIGITS && !storeLong(cell, point, into, row))
    ) {
      left[leftCount++] = row
      continue
    }
    if (first > start) {
      if (units === 0) into.spelled = undefined
      units = 0 - units
    }
    if (point > first + 1 && bytes[first] === ZERO) into.spelled = undefined
    const scale = point === end ? 0 : end - point - 1
    if (scaled) scales[row] = scale
    if (end - first <= SAFE_DIGITS) values[row] = scaled ? units : units / floatPowers[scale]
  }
  return leftCount
}

/** Reads `YYYY-MM-DD`, four bytes at a time. */
function isoDay(view: DataView, at: number): number {
  const dashed = view.getInt32(at + 4, true)
  if ((dashed & 0xff0000ff) !== 0x2d00002d) return NOT_A_DAY
  return dayOfDigits(view.getInt32(at, true), ((dashed >> 8) & 0xffff) | (view.getUint16(at + 8, true) << 16))
}

function scanDates(cell: Cell, rows: Rows, into: Numbers, left: Rows, emptyIsNull: boolean): number {
  const { nulls, values } = into
  let leftCount = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    if (!cell.seek(row) || (cell.start === cell.end && emptyIsNull)) {
      nulls[row] = 1
      continue
    }
    const day = cell.end - cell.start === 10 ? isoDay(cell.view, cell.start) : NOT_A_DAY
    if (day === NOT_A_DAY) left[leftCount++] = row
    else values[row] = day
  }
  return leftCount
}

/** Two digits that are at most `most`, or else a number that makes any time of day negative. */
function twoDigits(bytes: Uint8Array, at: number, most: number): number {
  const tens = bytes[at] - ZERO
  const ones = bytes[at + 1] - ZERO
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 && tens * 10 + ones <= most ? tens * 10 + ones : -100_000
}

/** Reads `THH:MM:SS` as seconds, which are negative if it is not there. */
function isoSeconds(bytes: Uint8Array, at: number): number {
  if ((bytes[at] !== 0x54 && bytes[at] !== 0x20) || bytes[at + 3] !== COLON || bytes[at + 6] !== COLON) return -1
  return twoDigits(bytes, at + 1, 23) * 3600 + twoDigits(bytes, at + 4, 59) * 60 + twoDigits(bytes, at + 7, 59)
}

/** Reads an optional fraction and `Z` as microseconds, or -1. */
function isoFraction(bytes: Uint8Array, start: number, end: number): number {
  const last = bytes[end - 1] === 0x5a ? end - 1 : end
  if (last === start) return 0
  if (bytes[start] !== POINT || last < start + 2 || last > start + 7) return -1
  let micros = 0
  for (let at = start + 1; at < start + 7; at++) {
    const digit = at < last ? bytes[at] - ZERO : 0
    if (digit >>> 0 > 9) return -1
    micros = micros * 10 + digit
  }
  return micros
}

function scanTimestamps(cell: Cell, rows: Rows, into: Numbers, left: Rows, emptyIsNull: boolean): number {
  let leftCount = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const present = cell.seek(row)
    const { bytes, start, end } = cell
    const hasTime = end - start >= 19
    const day = present && (hasTime || end - start === 10) ? isoDay(cell.view, start) : NOT_A_DAY
    const seconds = hasTime ? isoSeconds(bytes, start + 10) : 0
    const fraction = hasTime ? isoFraction(bytes, start + 19, end) : 0
    const micros = day * MICROS_PER_DAY + seconds * 1e6 + fraction
    if ((seconds | fraction) >= 0 && Math.abs(micros) < 9e15) into.values[row] = micros
    else if (!present || (start === end && emptyIsNull)) into.nulls[row] = 1
    else left[leftCount++] = row
  }
  return leftCount
}
