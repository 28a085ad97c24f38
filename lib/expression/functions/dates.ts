import { civilDate, dayNumber, daysInMonth, isRealDate, splitTimestamp } from '../../data/calendar.js'
import { Problem } from '../../data/problem.js'
import * as whole from '../../data/whole.js'
import { type DateMask, formatWithMask, parseDateMask, parseWithMask } from './date-mask.js'
import { dayParts, extract, extractFromInterval, parsePart, periodOf, truncate } from './date-parts.js'
import { rescale } from './exact.js'
import { age, checkedTimestamp, parseUnit, scaleInterval, shift, units } from './interval.js'
import { formatNumber, parseNumberMask } from './number-mask.js'
import { type BuiltIn, builtIn, signature } from './signature.js'

const dayOf = (timestamp: whole.Whole) => splitTimestamp(timestamp).days

/** The timestamp comes first, so that a column that may hold either is read as that. */
const ofDay = (returns: 'int' | 'date', compute: (days: number) => number) => [
  signature(['timestamp'], returns, (timestamp) => compute(dayOf(timestamp))),
  signature(['date'], returns, compute),
]

const ofTime = (unit: 'hour' | 'minute' | 'second', count: number) =>
  signature(
    ['timestamp'],
    'int',
    (timestamp) => Math.floor(splitTimestamp(timestamp).micros / units[unit].micros) % count,
  )

function lastDay(days: number): number {
  const { year, month } = civilDate(days)
  return dayNumber(year, month, daysInMonth(year, month))
}

function makeDate(year: whole.Whole, month: whole.Whole, day: whole.Whole): number {
  if (isRealDate(Number(year), Number(month), Number(day))) return dayNumber(Number(year), Number(month), Number(day))
  throw new Problem('not_a_date', `there is no day ${day} in month ${month} of year ${year}`)
}

function toDate(text: string, mask: DateMask): number | null {
  const timestamp = parseWithMask(text, mask)
  return timestamp === null ? null : dayOf(timestamp)
}

// biome-ignore format: each function reads best as its usage and summary, and then its signatures
export const dateFunctions: BuiltIn[] = [
  builtIn('YEAR(date)', 'The year.', ofDay('int', dayParts.year)),
  builtIn('QUARTER(date)', 'The quarter, from 1 to 4.', ofDay('int', dayParts.quarter)),
  builtIn('MONTH(date)', 'The month, from 1 to 12.', ofDay('int', dayParts.month)),
  builtIn('WEEK(date)', 'The ISO week, from 1 to 53.', ofDay('int', dayParts.week)),
  builtIn('DAY(date)', 'The day of the month.', ofDay('int', dayParts.day)),
  builtIn('HOUR(timestamp)', 'The hour in UTC, from 0 to 23.', ofTime('hour', 24)),
  builtIn('MINUTE(timestamp)', 'The minute, from 0 to 59.', ofTime('minute', 60)),
  builtIn('SECOND(timestamp)', 'The whole second, from 0 to 59.', ofTime('second', 60)),
  builtIn('LAST_DAY(date)', 'The last day of the month.', ofDay('date', lastDay)),
  builtIn('EXTRACT(part, value)', 'A part of a date, timestamp or interval. Also written EXTRACT(YEAR FROM value).',
    signature([parsePart, 'timestamp'], 'number', extract),
    signature([parsePart, 'interval'], 'number', extractFromInterval)),
  builtIn('DATE_TRUNC(unit, timestamp)', 'The start of the year, quarter, month, week, day, hour, minute or second.',
    signature([parseUnit, 'timestamp'], 'timestamp', truncate)),
  builtIn('DATEADD(unit, count, timestamp)', 'The timestamp that is so many units later.',
    signature([parseUnit, 'int', 'timestamp'], 'timestamp', (unit, count, timestamp) =>
      shift(timestamp, scaleInterval(units[unit], Number(count))))),
  builtIn('DATEDIFF(unit, start, end)', 'How many times a new unit begins after the start, up to the end.',
    signature([parseUnit, 'timestamp', 'timestamp'], 'int', (unit, start, end) =>
      whole.subtract(periodOf(unit, end), periodOf(unit, start)))),
  builtIn('AGE(end, start)', 'The interval between two timestamps, in years, months and days.',
    signature(['timestamp', 'timestamp'], 'interval', age)),
  builtIn('MAKE_DATE(year, month, day)', 'The date with those parts.',
    signature(['int', 'int', 'int'], 'date', makeDate)),
  builtIn('TO_DATE(text[, mask])', "A date read with a mask such as 'DD/MM/YYYY'.",
    signature(['printed', parseDateMask], 'date', toDate),
    signature(['timestamp'], 'date', dayOf)),
  builtIn('TO_TIMESTAMP(text, mask)', 'A timestamp read with a mask. TO_TIMESTAMP(seconds) counts from 1970.',
    signature(['printed', parseDateMask], 'timestamp', parseWithMask),
    signature(['decimal'], 'timestamp', (seconds) => checkedTimestamp(rescale(seconds, 6).units))),
  builtIn('TO_CHAR(value, mask)', "A date or number as text, with a mask such as 'YYYY-MM' or 'FM9,990.00'.",
    signature(['timestamp', parseDateMask], 'text', formatWithMask),
    signature(['decimal', parseNumberMask], 'text', formatNumber)),
]
