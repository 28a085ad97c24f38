import { dayNumber, isRealDate, MICROS_PER_DAY } from './calendar.js'
import { Problem, quoted } from './problem.js'
import type { DateOrder } from './types.js'

export const monthNames = [
  'January',
  'February',
  'March',
  'April',
  'May',
  'June',
  'July',
  'August',
  'September',
  'October',
  'November',
  'December',
]

/** The days that a text can mean: the same in both orders, unless it starts with two small numbers. */
export interface DateReadings {
  dmy?: number
  mdy?: number
  /** Since midnight UTC of that day. A zone offset can push it into the day before or after. */
  micros: number
  /** The year has two digits, so the century is a guess. */
  shortYear: boolean
}

const LONGEST_DATE = 80
/** Most texts that are no date fail this one test, and are spared the others. */
const mayBeDate = /^\s*(?:[a-z]+[., ]+)?(?:[a-z]+[-/. ]*)?\d.*\d\d/is
const weekday = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +/i
const dayName = '(?<day>\\d{1,2})(?:st|nd|rd|th|\\.)?'
const monthName = '(?<month>[a-z]{3,9})\\.?'
const anyYear = '(?<year>\\d{4}|\\d\\d)(?![\\d:])'

/** `first` and `second` are a day and a month in an order that the text does not give. */
const dateSpellings = [
  '(?<year>\\d{4})([-/.])(?<month>\\d{1,2})\\2(?<day>\\d{1,2})(?!\\d)',
  '(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)(?!\\d)',
  `(?<first>\\d{1,2})([-/.]) ?(?<second>\\d{1,2})\\2 ?${anyYear}`,
  `${dayName}[-/ ]*${monthName}[-/, ]*${anyYear}`,
  `${monthName}[-/ ]*${dayName}[-/, ]+${anyYear}`,
  `(?<year>\\d{4})[-/ ]${monthName}[-/ ](?<day>\\d{1,2})(?!\\d)`,
].map((spelling) => new RegExp(`^${spelling}`, 'i'))

const timeSpelling =
  /^(?:T|,?\s+)(\d{1,2}):?(\d\d)(?::?(\d\d)(?:[.,](\d{1,6})0*)?)?\s*([ap]m)?\s*(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?$/i

function monthNumber(month: string): number {
  const name = month.toLowerCase()
  return Number(month) || monthNames.findIndex((full) => full.toLowerCase().startsWith(name)) + 1
}

function timeOfDay(text: string): number | undefined {
  if (text === '') return 0
  const match = timeSpelling.exec(text)
  if (!match) return undefined
  const [, hours, minutes, seconds = '0', fraction = '', half, sign, zoneHours = '0', zoneMinutes = '0'] = match
  if (+minutes > 59 || +seconds > 59 || +zoneHours > 23 || +zoneMinutes > 59 || (half && +hours > 12)) return undefined
  const hour = half ? (+hours % 12) + (/p/i.test(half) ? 12 : 0) : +hours
  const micros = ((hour * 60 + +minutes) * 60 + +seconds) * 1e6 + +fraction.padEnd(6, '0')
  if (micros > MICROS_PER_DAY) return undefined
  return micros - (sign === '-' ? -1 : 1) * (+zoneHours * 60 + +zoneMinutes) * 60e6
}

/** Gives nothing for a text that is no date in either order. */
export function dateReadings(spelled: string): DateReadings | undefined {
  if (spelled.length > LONGEST_DATE || !mayBeDate.test(spelled)) return undefined
  const text = spelled.trim().replace(weekday, '')
  for (const spelling of dateSpellings) {
    const match = spelling.exec(text)
    if (!match?.groups) continue
    const { year, month, day, first, second } = match.groups
    const shortYear = year.length === 2
    const fullYear = shortYear ? 2000 + +year : +year
    const on = (month: number, day: number) =>
      isRealDate(fullYear, month, day) ? dayNumber(fullYear, month, day) : undefined
    const dmy = first ? on(+second, +first) : on(monthNumber(month), +day)
    const mdy = first ? on(+first, +second) : dmy
    const micros = timeOfDay(text.slice(match[0].length))
    if (micros !== undefined && (dmy ?? mdy) !== undefined) return { dmy, mdy, micros, shortYear }
  }
  return undefined
}

export function parseDate(text: string, order?: DateOrder): { days: number; micros: number } | Problem {
  const readings = dateReadings(text)
  if (!readings) return new Problem('not_a_date', `${quoted(text)} is not a date`)
  const { dmy, mdy, micros, shortYear } = readings
  const ambiguous = (why: string) => new Problem('ambiguous_date', `${quoted(text)} ${why}`)
  if (shortYear) return ambiguous('has a two-digit year, which leaves the century open; read it with TO_DATE')
  if (!order && dmy !== undefined && mdy !== undefined && dmy !== mdy) {
    return ambiguous('is one date with the day first and another with the month first; set dateOrder to dmy or mdy')
  }
  const days = order ? readings[order] : (dmy ?? mdy)
  if (days === undefined) return ambiguous(`is not in the ${order} order of the rest of its column; check dateOrder`)
  return { days, micros }
}
