import * as whole from './whole.js'

export const MICROS_PER_DAY = 86_400_000_000

/** Dates run from 0001-01-01 to 9999-12-31, the years that ISO 8601 writes with four digits. */
export const FIRST_DAY = -719_162
export const LAST_DAY = 2_932_896

export interface CivilDate {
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

export function civilDate(days: number): CivilDate {
  // The estimate is right or one year short.
  let year = Math.floor((days - FIRST_DAY) / 365.2425) + 1
  if (days >= daysBeforeYear(year + 1)) year++
  let month = ((days - daysBeforeYear(year)) >> 5) + 1
  if (month < 12 && days >= dayNumber(year, month + 1, 1)) month++
  return { year, month, day: days - dayNumber(year, month, 1) + 1 }
}

/** Days since the Monday before. 1970-01-01 was a Thursday. */
export const sinceMonday = (days: number): number => (((days + 3) % 7) + 7) % 7

export const timestampOf = (days: number, micros = 0): whole.Whole =>
  whole.add(whole.multiply(days, MICROS_PER_DAY), micros)

/** A timestamp's day, and the microseconds since that day's midnight. */
export function splitTimestamp(timestamp: whole.Whole): { days: number; micros: number } {
  const days = Number(whole.quotient(timestamp, MICROS_PER_DAY))
  const micros = Number(whole.remainder(timestamp, MICROS_PER_DAY))
  return micros < 0 ? { days: days - 1, micros: micros + MICROS_PER_DAY } : { days, micros }
}

const digitPairs = Array.from({ length: 100 }, (_, value) => String(value).padStart(2, '0'))

/** A number that is not negative, less its fraction, with zeros before it up to a width. */
export const padded = (value: number, width: number): string =>
  width === 2 && value < 100 ? digitPairs[value | 0] : String(Math.floor(value)).padStart(width, '0')

export function formatDate(days: number): string {
  const { year, month, day } = civilDate(days)
  return `${padded(year, 4)}-${padded(month, 2)}-${padded(day, 2)}`
}

/** ISO 8601 in UTC, with no, three or six digits of fraction. */
export function formatTimestamp(timestamp: whole.Whole): string {
  const { days, micros } = splitTimestamp(timestamp)
  const seconds = (micros / 1e6) | 0
  const rest = (micros - seconds * 1e6) | 0
  const fraction = rest === 0 ? '' : `.${rest % 1000 === 0 ? padded(rest / 1000, 3) : padded(rest, 6)}`
  const time = `${padded(seconds / 3600, 2)}:${padded(((seconds / 60) | 0) % 60, 2)}:${padded(seconds % 60, 2)}`
  return `${formatDate(days)}T${time}${fraction}Z`
}
