import {
  civilDate,
  dayNumber,
  dayOf,
  daysInMonth,
  FIRST_DAY,
  LAST_DAY,
  MICROS_PER_DAY,
  splitTimestamp,
  timeOf,
  timestampOf,
} from '../../data/calendar.js'
import { Problem, quoted } from '../../data/problem.js'
import * as whole from '../../data/whole.js'

/** Months are apart from days, as their length varies. All three are whole numbers. */
export interface Interval {
  months: number
  days: number
  micros: number
}

const DAYS_PER_MONTH = 30

/** The length of each unit of time. */
export const units = {
  microsecond: { months: 0, days: 0, micros: 1 },
  millisecond: { months: 0, days: 0, micros: 1e3 },
  second: { months: 0, days: 0, micros: 1e6 },
  minute: { months: 0, days: 0, micros: 60e6 },
  hour: { months: 0, days: 0, micros: 3600e6 },
  day: { months: 0, days: 1, micros: 0 },
  week: { months: 0, days: 7, micros: 0 },
  month: { months: 1, days: 0, micros: 0 },
  quarter: { months: 3, days: 0, micros: 0 },
  year: { months: 12, days: 0, micros: 0 },
  decade: { months: 120, days: 0, micros: 0 },
} satisfies Record<string, Interval>

type Unit = keyof typeof units

const shortNames: Record<string, Unit> = {
  us: 'microsecond',
  ms: 'millisecond',
  s: 'second',
  sec: 'second',
  m: 'minute',
  min: 'minute',
  h: 'hour',
  hr: 'hour',
  d: 'day',
  w: 'week',
  mon: 'month',
  y: 'year',
  yr: 'year',
}

export function unitNamed(word: string): Unit | undefined {
  const name = word.toLowerCase()
  for (const spelling of [name, name.replace(/s$/, '')]) {
    if (Object.hasOwn(units, spelling)) return spelling as Unit
    if (Object.hasOwn(shortNames, spelling)) return shortNames[spelling]
  }
  return undefined
}

/** The length of the unit that a word names. */
export function parseUnit(word: string): Interval {
  const unit = unitNamed(word)
  if (unit) return units[unit]
  throw new Problem('bad_argument', `${quoted(word)} is not a unit of time; use ${Object.keys(units).join(', ')}`)
}

function interval(months: number, days: number, micros: number): Interval {
  if (Number.isSafeInteger(months) && Number.isSafeInteger(days) && Number.isSafeInteger(micros))
    return { months: months + 0, days: days + 0, micros: micros + 0 }
  throw new Problem('out_of_range', 'the interval is too long')
}

export const addIntervals = (a: Interval, b: Interval): Interval =>
  interval(a.months + b.months, a.days + b.days, a.micros + b.micros)

/** Clears the noise that a float picks up, so that a third of 3 days is a whole day. */
const tidy = (value: number) => (Number.isInteger(value) ? value : Number(value.toPrecision(15)))

/** A fraction of a month spills into days, and one of a day into the time. */
export function scaleInterval(span: Interval, factor: number): Interval {
  if (Number.isInteger(factor)) return interval(span.months * factor, span.days * factor, span.micros * factor)
  const months = tidy(span.months * factor)
  const days = tidy(span.days * factor + (months % 1) * DAYS_PER_MONTH)
  return interval(Math.trunc(months), Math.trunc(days), Math.round(span.micros * factor + (days % 1) * MICROS_PER_DAY))
}

/** In microseconds, with a month as 30 days. This is how intervals are compared. */
export const lengthOf = ({ months, days, micros }: Interval): whole.Whole =>
  timestampOf(months * DAYS_PER_MONTH + days, micros)

const quantity = /\s*(?:([-+]?)(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?|([-+]?(?:\d+(?:\.\d*)?|\.\d+))\s*([a-z]+)),?\s*/giy

/** Reads texts such as `1 year 2 months`, `-90 min`, `3 days 04:05:06` and `2 weeks ago`. */
export function parseInterval(text: string): Interval {
  const ago = /\sago$/i.test(text)
  const spelled = ago ? text.slice(0, -4) : text
  let sum = interval(0, 0, 0)
  let length = 0
  for (const [source, sign, hours, minutes, seconds = '0', count, word] of spelled.matchAll(quantity)) {
    const unit = hours ? 'second' : unitNamed(word)
    if (!unit) break
    const amount = hours ? (sign === '-' ? -1 : 1) * (+hours * 3600 + +minutes * 60 + +seconds) : +count
    const part = scaleInterval(units[unit], amount)
    // A fraction of a year is rounded to whole months.
    sum = addIntervals(sum, units[unit].months >= 12 ? interval(Math.round(units[unit].months * amount), 0, 0) : part)
    length += source.length
  }
  if (length > 0 && length === spelled.length) return ago ? scaleInterval(sum, -1) : sum
  throw new Problem(
    'not_an_interval',
    `${quoted(text)} is not an interval; write one as '3 days' or '1 hour 30 minutes'`,
  )
}

const outOfRange = () => new Problem('out_of_range', 'the year is not between 1 and 9999')

export function checkedDay(days: whole.Whole): number {
  if (days >= FIRST_DAY && days <= LAST_DAY) return Number(days)
  throw outOfRange()
}

export function checkedTimestamp(timestamp: whole.Whole): whole.Whole {
  if (typeof timestamp === 'bigint') checkedDay(dayOf(timestamp))
  return timestamp
}

/** A day that the new month lacks becomes its last. */
function addMonths(days: number, months: number): number {
  if (months === 0) return days
  const from = civilDate(days)
  const total = from.year * 12 + from.month - 1 + months
  const year = Math.floor(total / 12)
  const month = total - 12 * year + 1
  if (year < 1 || year > 9999) throw outOfRange()
  return dayNumber(year, month, Math.min(from.day, daysInMonth(year, month)))
}

export function shift(timestamp: whole.Whole, by: Interval): whole.Whole {
  const moved = timestampOf(addMonths(dayOf(timestamp), by.months) + by.days, timeOf(timestamp))
  return checkedTimestamp(whole.add(moved, by.micros))
}

/** `a - b`, in days and a time of the same sign. */
export function difference(a: whole.Whole, b: whole.Whole): Interval {
  const micros = whole.subtract(a, b)
  return {
    months: 0,
    days: Number(whole.quotient(micros, MICROS_PER_DAY)),
    micros: Number(whole.remainder(micros, MICROS_PER_DAY)),
  }
}

/** `a - b`, in the years, months and days that a calendar would count. */
export function age(a: whole.Whole, b: whole.Whole): Interval {
  if (a < b) return scaleInterval(age(b, a), -1)
  const [end, start] = [splitTimestamp(a), splitTimestamp(b)]
  const [to, from] = [civilDate(end.days), civilDate(start.days)]
  const borrowsDay = +(end.micros < start.micros)
  const days = to.day - from.day - borrowsDay
  const borrowsMonth = +(days < 0)
  return {
    months: (to.year - from.year) * 12 + to.month - from.month - borrowsMonth,
    days: days + borrowsMonth * daysInMonth(from.year, from.month),
    micros: end.micros - start.micros + borrowsDay * MICROS_PER_DAY,
  }
}
