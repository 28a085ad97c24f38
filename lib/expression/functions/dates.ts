import { type ByteWriter, textOf } from '../../data/byte-writer.js'
import { civilDate, dayNumber, dayOf, daysInMonth, isRealDate, timeOf } from '../../data/calendar.js'
import { MomentPrinter } from '../../data/mask/moment-printer.js'
import { Problem } from '../../data/problem.js'
import type * as whole from '../../data/whole.js'
import { parseDateMask } from './date-mask.js'
import { dayParts, parsePart, periodsBetween, truncate } from './date-parts.js'
import { rescale } from './exact.js'
import { age, checkedTimestamp, parseUnit, scaleInterval, shift } from './interval.js'
import { formatNumber, parseNumberMask } from './number-mask.js'
import { DateMaskReader } from './read-date.js'
import { type BuiltIn, builtIn, signature } from './signature.js'

/** The timestamp comes first, so that a column that may hold either is read as that. */
const ofDay = (returns: 'int' | 'date', compute: (days: number) => number) => [
  signature(['timestamp'], returns, (timestamp) => compute(dayOf(timestamp) | 0)),
  signature(['date'], returns, compute),
]

const ofTime = (micros: number, count: number) =>
  signature(['timestamp'], 'int', (timestamp) => ((timeOf(timestamp) / micros) | 0) % count)

function lastDay(days: number): number {
  const { year, month } = civilDate(days)
  return dayNumber(year, month, daysInMonth(year, month))
}

function makeDate(year: whole.Whole, month: whole.Whole, day: whole.Whole): number {
  if (isRealDate(Number(year), Number(month), Number(day))) return dayNumber(Number(year), Number(month), Number(day))
  throw new Problem('not_a_date', `there is no day ${day} in month ${month} of year ${year}`)
}

const readerOf = (mask: string) => new DateMaskReader(mask)

const printerOf = (mask: string) => new MomentPrinter(parseDateMask(mask))

const dayIfAny = <Nothing extends null | undefined>(moment: whole.Whole | Nothing) =>
  moment === null || moment === undefined ? moment : dayOf(moment)

function appendMoment(out: ByteWriter, moment: whole.Whole, printer: MomentPrinter): true {
  printer.print(out, dayOf(moment), timeOf(moment))
  return true
}

// biome-ignore format: each function reads best as its usage and summary, and then its signatures
export const dateFunctions: BuiltIn[] = [
  builtIn('YEAR(date)', 'The year.', ofDay('int', dayParts.year)),
  builtIn('QUARTER(date)', 'The quarter, from 1 to 4.', ofDay('int', dayParts.quarter)),
  builtIn('MONTH(date)', 'The month, from 1 to 12.', ofDay('int', dayParts.month)),
  builtIn('WEEK(date)', 'The ISO week, from 1 to 53.', ofDay('int', dayParts.week)),
  builtIn('DAY(date)', 'The day of the month.', ofDay('int', dayParts.day)),
  builtIn('HOUR(timestamp)', 'The hour in UTC, from 0 to 23.', ofTime(3600e6, 24)),
  builtIn('MINUTE(timestamp)', 'The minute, from 0 to 59.', ofTime(60e6, 60)),
  builtIn('SECOND(timestamp)', 'The whole second, from 0 to 59.', ofTime(1e6, 60)),
  builtIn('LAST_DAY(date)', 'The last day of the month.', ofDay('date', lastDay)),
  builtIn('EXTRACT(part, value)', 'A part of a date, timestamp or interval. Also written EXTRACT(YEAR FROM value).',
    signature([parsePart, 'timestamp'], 'number', (part, timestamp) => part.ofTimestamp(timestamp)),
    signature([parsePart, 'interval'], 'number', (part, span) => part.ofInterval(span))),
  builtIn('DATE_TRUNC(unit, timestamp)', 'The start of the year, quarter, month, week, day, hour, minute or second.',
    signature([parseUnit, 'timestamp'], 'timestamp', truncate)),
  builtIn('DATEADD(unit, count, timestamp)', 'The timestamp that is so many units later.',
    signature([parseUnit, 'int', 'timestamp'], 'timestamp', (unit, count, timestamp) =>
      shift(timestamp, scaleInterval(unit, Number(count))))),
  builtIn('DATEDIFF(unit, start, end)', 'How many times a new unit begins after the start, up to the end.',
    signature([parseUnit, 'timestamp', 'timestamp'], 'int', periodsBetween)),
  builtIn('AGE(end, start)', 'The interval between two timestamps, in years, months and days.',
    signature(['timestamp', 'timestamp'], 'interval', age)),
  builtIn('MAKE_DATE(year, month, day)', 'The date with those parts.',
    signature(['int', 'int', 'int'], 'date', makeDate)),
  builtIn('TO_DATE(text[, mask])', "A date read with a mask such as 'DD/MM/YYYY'.",
    signature(['printed', readerOf], 'date', (text, reader) => dayIfAny<null>(reader.readText(text)),
      { utf8: (text, reader) => dayIfAny<null | undefined>(reader.readCell(text)) }),
    signature(['timestamp'], 'date', dayOf)),
  builtIn('TO_TIMESTAMP(text, mask)', 'A timestamp read with a mask. TO_TIMESTAMP(seconds) counts from 1970.',
    signature(['printed', readerOf], 'timestamp', (text, reader) => reader.readText(text),
      { utf8: (text, reader) => reader.readCell(text) }),
    signature(['decimal'], 'timestamp', (seconds) => checkedTimestamp(rescale(seconds, 6).units))),
  builtIn('TO_CHAR(value, mask)', "A date or number as text, with a mask such as 'YYYY-MM' or 'FM9,990.00'.",
    signature(['timestamp', printerOf], 'text', (moment, printer) => textOf((out) => appendMoment(out, moment, printer), moment),
      { utf8: appendMoment }),
    signature(['decimal', parseNumberMask], 'text', formatNumber)),
]
