import { type ByteWriter, textOf } from './byte-writer.js'
import { printPadded, printPair } from './digits.js'
import * as whole from './whole.js'

export const MICROS_PER_DAY = 86_400_000_000

/** Dates run from 0001-01-01 to 9999-12-31, the years that ISO 8601 writes with four digits. */
export const FIRST_DAY = -719_162
export const LAST_DAY = 2_932_896

interface CivilDate {
  year: number
  month: number
  day: number
}

const daysBeforeMonth = [0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365]

const isLeap = (year: number) => (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0)

function daysBeforeYear(year: number): number {
  const past = year - 1
  const centuries = (past / 100) | 0
  return past * 365 + (past >> 2) - centuries + (centuries >> 2) + FIRST_DAY
}

export const daysInMonth = (year: number, month: number): number =>
  month === 2 && isLeap(year) ? 29 : daysBeforeMonth[month + 1] - daysBeforeMonth[month]

export const isRealDate = (year: number, month: number, day: number): boolean =>
  year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month)

/** Days since 1970-01-01. */
export const dayNumber = (year: number, month: number, day: number): number =>
  daysBeforeYear(year) + daysBeforeMonth[month] + (isLeap(year) && month > 2 ? 1 : 0) + day - 1

/** Counted from this day, 0000-03-01, a leap day is the last of its year. */
const MARCH_OF_YEAR_0 = -719_468

/** By Neri and Schneider's method: in quarters of a day, centuries and years all have one length. */
export function civilDate(days: number): CivilDate {
  const quarters = ((days - MARCH_OF_YEAR_0) << 2) | 3
  const century = (quarters / 146_097) | 0
  const inCentury = (quarters - Math.imul(century, 146_097)) | 3
  const years = (inCentury / 1461) | 0
  const sinceMarch = (inCentury - Math.imul(years, 1461)) >> 2
  // The month is in the upper 16 bits, and the part of it that has passed in the lower.
  const months = 2141 * sinceMarch + 197_913
  const isNextYear = +(sinceMarch >= 306)
  return {
    year: 100 * century + years + isNextYear,
    month: (months >> 16) - 12 * isNextYear,
    day: (((months & 0xffff) / 2141) | 0) + 1,
  }
}

/** Days since the Monday before. 1970-01-01 was a Thursday. */
export const sinceMonday = (days: number): number => (((days + 3) % 7) + 7) % 7

/** Timestamps with fewer microseconds than this, from about 1685 to 2255, are worked on as plain floats. */
const SURELY_SAFE = 9e15

const farTimestampOf = (days: number, micros: number) => whole.add(whole.multiply(days, MICROS_PER_DAY), micros)

export function timestampOf(days: number, micros = 0): whole.Whole {
  const midnight = days * MICROS_PER_DAY
  return Math.abs(midnight) + Math.abs(micros) < SURELY_SAFE ? midnight + micros : farTimestampOf(days, micros)
}

const [FIRST_MOMENT, END_OF_TIME] = [timestampOf(FIRST_DAY), timestampOf(LAST_DAY + 1)]

export const isInYears = (timestamp: whole.Whole): boolean => timestamp >= FIRST_MOMENT && timestamp < END_OF_TIME

const WIDE_DAY = BigInt(MICROS_PER_DAY)

const farTimeOf = (timestamp: bigint) => ((timestamp % WIDE_DAY) + WIDE_DAY) % WIDE_DAY

const farDayOf = (timestamp: bigint) => Number((timestamp - farTimeOf(timestamp)) / WIDE_DAY)

export const dayOf = (timestamp: whole.Whole): number =>
  typeof timestamp === 'number' ? Math.floor(timestamp / MICROS_PER_DAY) : farDayOf(timestamp)

/** Microseconds since midnight. */
export const timeOf = (timestamp: whole.Whole): number =>
  typeof timestamp === 'number' ? timestamp - dayOf(timestamp) * MICROS_PER_DAY : Number(farTimeOf(timestamp))

export const splitTimestamp = (timestamp: whole.Whole) => ({ days: dayOf(timestamp), micros: timeOf(timestamp) })

const [DASH, POINT, COLON, LETTER_T, LETTER_Z] = Buffer.from('-.:TZ')

function printAfter(out: ByteWriter, mark: number, pair: number): void {
  out.byte(mark)
  printPair(out, pair)
}

export function printDate(out: ByteWriter, days: number): void {
  const { year, month, day } = civilDate(days)
  out.reserve(16)
  printPadded(out, year, 4)
  printAfter(out, DASH, month)
  printAfter(out, DASH, day)
}

/** ISO 8601 in UTC, with no, three or six digits of fraction. */
export function printTimestamp(out: ByteWriter, timestamp: whole.Whole): void {
  const micros = timeOf(timestamp)
  const seconds = (micros / 1e6) | 0
  const fraction = (micros - seconds * 1e6) | 0
  printDate(out, dayOf(timestamp) | 0)
  out.reserve(18)
  printAfter(out, LETTER_T, (seconds / 3600) | 0)
  printAfter(out, COLON, ((seconds / 60) | 0) % 60)
  printAfter(out, COLON, seconds % 60)
  if (fraction > 0) {
    out.byte(POINT)
    printPadded(out, fraction, 6)
    if (fraction % 1000 === 0) out.length -= 3
  }
  out.byte(LETTER_Z)
}

export const formatDate = (days: number): string => textOf(printDate, days)

export const formatTimestamp = (timestamp: whole.Whole): string => textOf(printTimestamp, timestamp)
