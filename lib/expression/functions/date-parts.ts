import { civilDate, dayNumber, dayOf, MICROS_PER_DAY, sinceMonday, timeOf, timestampOf } from '../../data/calendar.js'
import type { Decimal } from '../../data/decimal.js'
import { Problem, quoted } from '../../data/problem.js'
import * as whole from '../../data/whole.js'
import { trimZeros } from './exact.js'
import { checkedDay, type Interval, unitNamed } from './interval.js'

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

/** Something that EXTRACT can take. */
interface Part {
  ofTimestamp(timestamp: whole.Whole): Decimal
  ofInterval(span: Interval): Decimal
}

const intervalParts: Record<string, Part['ofInterval'] | undefined> = {
  year: ({ months }) => integer(months / 12),
  month: ({ months }) => integer(months % 12),
  day: ({ days }) => integer(days),
}

const lacking = (name: string) => () => {
  throw new Problem('bad_argument', `an interval has no ${name}`)
}

const epoch: Part = {
  ofTimestamp: (timestamp) => fraction(timestamp, 6),
  ofInterval({ months, days, micros }) {
    // PostgreSQL counts a year as 365.25 days here, and a month as 30.
    const quarterDays = Math.trunc(months / 12) * 1461 + ((months % 12) * 30 + days) * 4
    return fraction(whole.add(whole.multiply(quarterDays, MICROS_PER_DAY / 4), micros), 6)
  },
}

const parts = new Map<string, Part>()
for (const [name, of] of Object.entries(dayParts)) {
  parts.set(name, { ofTimestamp: (at) => integer(of(dayOf(at))), ofInterval: intervalParts[name] ?? lacking(name) })
}
for (const [name, of] of Object.entries(timeParts)) {
  parts.set(name, { ofTimestamp: (at) => of(timeOf(at)), ofInterval: ({ micros }) => of(micros) })
}
parts.set('epoch', epoch)

export function parsePart(word: string): Part {
  const part = parts.get(unitNamed(word) ?? word.toLowerCase())
  if (part) return part
  throw new Problem('bad_argument', `${quoted(word)} is not a part of a date; use ${[...parts.keys()].join(', ')}`)
}

/** Numbers the periods of so many days or months consecutively, and gives the number of the one that holds a day. */
function periodOfDay(unit: Interval, days: number): number {
  if (unit.days > 0) return unit.days === 7 ? thursdayOf(days) / 7 : days
  const { year, month } = civilDate(days)
  return ((year * 12 + month - 1) / unit.months) | 0
}

const periodOfTime = ({ micros: length }: Interval, timestamp: whole.Whole) =>
  whole.add(whole.multiply(dayOf(timestamp), MICROS_PER_DAY / length), Math.floor(timeOf(timestamp) / length))

/** How many times a new period begins after `start`, up to `end`. */
export function periodsBetween(unit: Interval, start: whole.Whole, end: whole.Whole): whole.Whole {
  if (unit.micros > 0) return whole.subtract(periodOfTime(unit, end), periodOfTime(unit, start))
  return periodOfDay(unit, dayOf(end) | 0) - periodOfDay(unit, dayOf(start) | 0)
}

function firstDayOf(unit: Interval, days: number): number {
  if (unit.days > 0) return unit.days === 7 ? days - sinceMonday(days) : days
  const months = periodOfDay(unit, days) * unit.months
  return checkedDay(dayNumber((months / 12) | 0, (months % 12) + 1, 1))
}

/** The start of the period that holds a moment. Weeks start on Monday. */
export function truncate(unit: Interval, timestamp: whole.Whole): whole.Whole {
  const days = dayOf(timestamp) | 0
  if (unit.micros === 0) return timestampOf(firstDayOf(unit, days))
  return timestampOf(days, Math.floor(timeOf(timestamp) / unit.micros) * unit.micros)
}
