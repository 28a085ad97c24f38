import { civilDate, dayNumber, MICROS_PER_DAY, sinceMonday, splitTimestamp, timestampOf } from '../../data/calendar.js'
import type { Decimal } from '../../data/decimal.js'
import { Problem, quoted } from '../../data/problem.js'
import * as whole from '../../data/whole.js'
import { trimZeros } from './exact.js'
import { checkedDay, type Interval, type Unit, unitNamed, units } from './interval.js'

const dayOfYear = (days: number) => days - dayNumber(civilDate(days).year, 1, 1) + 1

/** An ISO week belongs to the year that its Thursday is in. */
const thursdayOf = (days: number) => days - sinceMonday(days) + 3

export const dayParts = {
  century: (days) => Math.ceil(civilDate(days).year / 100),
  decade: (days) => Math.floor(civilDate(days).year / 10),
  year: (days) => civilDate(days).year,
  quarter: (days) => Math.ceil(civilDate(days).month / 3),
  month: (days) => civilDate(days).month,
  week: (days) => Math.ceil(dayOfYear(thursdayOf(days)) / 7),
  day: (days) => civilDate(days).day,
  dow: (days) => (sinceMonday(days) + 1) % 7,
  doy: dayOfYear,
  isodow: (days) => sinceMonday(days) + 1,
  isoyear: (days) => civilDate(thursdayOf(days)).year,
} satisfies Record<string, (days: number) => number>

const integer = (value: number): Decimal => ({ units: Math.trunc(value) + 0, scale: 0 })

const fraction = (units: whole.Whole, scale: number) => trimZeros({ units, scale }, 0)

const timeParts = {
  hour: (micros) => integer(micros / 3600e6),
  minute: (micros) => integer((micros % 3600e6) / 60e6),
  second: (micros) => fraction((micros % 60e6) + 0, 6),
  millisecond: (micros) => fraction((micros % 60e6) + 0, 3),
  microsecond: (micros) => integer(micros % 60e6),
} satisfies Record<string, (micros: number) => Decimal>

type Part = keyof typeof dayParts | keyof typeof timeParts | 'epoch'

const isTimePart = (part: string): part is keyof typeof timeParts => Object.hasOwn(timeParts, part)

export function parsePart(word: string): Part {
  const parts = [...Object.keys(dayParts), ...Object.keys(timeParts), 'epoch']
  const part = unitNamed(word) ?? word.toLowerCase()
  if (parts.includes(part)) return part as Part
  throw new Problem('bad_argument', `${quoted(word)} is not a part of a date; use ${parts.join(', ')}`)
}

export function extract(part: Part, timestamp: whole.Whole): Decimal {
  if (part === 'epoch') return fraction(timestamp, 6)
  const { days, micros } = splitTimestamp(timestamp)
  return isTimePart(part) ? timeParts[part](micros) : integer(dayParts[part](days))
}

export function extractFromInterval(part: Part, { months, days, micros }: Interval): Decimal {
  if (isTimePart(part)) return timeParts[part](micros)
  if (part === 'year') return integer(months / 12)
  if (part === 'month') return integer(months % 12)
  if (part === 'day') return integer(days)
  if (part !== 'epoch') throw new Problem('bad_argument', `an interval has no ${part}`)
  // PostgreSQL counts a year as 365.25 days here, and a month as 30.
  const quarterDays = Math.trunc(months / 12) * 1461 + ((months % 12) * 30 + days) * 4
  return fraction(whole.add(whole.multiply(quarterDays, MICROS_PER_DAY / 4), micros), 6)
}

/** Numbers the periods of a unit consecutively, and gives the number of the one that holds a moment. */
export function periodOf(unit: Unit, timestamp: whole.Whole): whole.Whole {
  const length = units[unit]
  const { days, micros } = splitTimestamp(timestamp)
  if (length.micros > 0)
    return whole.add(whole.multiply(days, MICROS_PER_DAY / length.micros), Math.floor(micros / length.micros))
  if (length.days > 0) return unit === 'week' ? thursdayOf(days) / 7 : days
  const { year, month } = civilDate(days)
  return Math.floor((year * 12 + month - 1) / length.months)
}

/** The start of the period that holds a moment. Weeks start on Monday. */
export function truncate(unit: Unit, timestamp: whole.Whole): whole.Whole {
  const length = units[unit]
  const { days, micros } = splitTimestamp(timestamp)
  if (length.micros > 0) return timestampOf(days, micros - (micros % length.micros))
  if (length.days > 0) return timestampOf(unit === 'week' ? days - sinceMonday(days) : days)
  const months = Number(periodOf(unit, timestamp)) * length.months
  return timestampOf(checkedDay(dayNumber(Math.floor(months / 12), (months % 12) + 1, 1)))
}
