// PostgreSQL's masks for dates, such as `DD Mon YYYY HH24:MI`. Names are English, and times are UTC.

import { type Piece, padded } from '../../data/mask/moment-printer.js'
import { monthNames } from '../../data/parse-date.js'
import { Problem, quoted } from '../../data/problem.js'
import { dayParts } from './date-parts.js'

/** What a pattern can say of a date that is being read. */
export const slots = [
  'year',
  'month',
  'day',
  'dayOfYear',
  'hour',
  'hour12',
  'half',
  'minute',
  'second',
  'micros',
] as const

/** What one pattern of a mask stands for. */
interface Field {
  of: Piece['of']
  /** Its value, if that is not the part of the moment itself: a number, or a position in `names` from 1. */
  from?(part: number): number
  /** The digits of a number, or the length that a name is padded to. */
  width: number
  names?: string[]
  /** With none, it is read and set aside. */
  slot?: (typeof slots)[number]
}

const dayNames = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']
const shortened = (names: string[]) => names.map((name) => name.slice(0, 3))
const fromSunday = (weekday: number) => (weekday % 7) + 1

const hour12: Field = { of: 'hour', from: (hour) => hour % 12 || 12, width: 2, slot: 'hour12' }
const half: Field = { of: 'hour', from: (hour) => (hour < 12 ? 1 : 2), width: 2, names: ['AM', 'PM'], slot: 'half' }

/** A pattern comes before any shorter one that it starts with. */
const fields: Record<string, Field> = {
  YYYY: { of: 'year', width: 4, slot: 'year' },
  YY: { of: 'year', from: (year) => year % 100, width: 2, slot: 'year' },
  IYYY: { of: 'days', from: dayParts.isoyear, width: 4 },
  IW: { of: 'days', from: dayParts.week, width: 2 },
  ID: { of: 'weekday', width: 1 },
  WW: { of: 'dayOfYear', from: (day) => Math.ceil(day / 7), width: 2 },
  Q: { of: 'month', from: (month) => Math.ceil(month / 3), width: 1 },
  MONTH: { of: 'month', width: 9, names: monthNames, slot: 'month' },
  MON: { of: 'month', width: 3, names: shortened(monthNames), slot: 'month' },
  MM: { of: 'month', width: 2, slot: 'month' },
  DAY: { of: 'weekday', from: fromSunday, width: 9, names: dayNames },
  DY: { of: 'weekday', from: fromSunday, width: 3, names: shortened(dayNames) },
  DDD: { of: 'dayOfYear', width: 3, slot: 'dayOfYear' },
  DD: { of: 'day', width: 2, slot: 'day' },
  D: { of: 'weekday', from: fromSunday, width: 1 },
  HH24: { of: 'hour', width: 2, slot: 'hour' },
  HH12: hour12,
  HH: hour12,
  MI: { of: 'minute', width: 2, slot: 'minute' },
  SS: { of: 'second', width: 2, slot: 'second' },
  MS: { of: 'millis', width: 3, slot: 'micros' },
  US: { of: 'micros', width: 6, slot: 'micros' },
  AM: half,
  PM: half,
}

export interface Pattern extends Piece {
  field: Field
  /** `TH` follows it, for an ordinal's ending. */
  isOrdinal: boolean
}

function inCaseOf(spelling: string, text: string): string {
  if (spelling === spelling.toUpperCase()) return text.toUpperCase()
  return spelling[0] === spelling[0].toLowerCase() ? text.toLowerCase() : text
}

const ordinalEnding = (value: number) =>
  (Math.floor(value / 10) % 10 !== 1 && ['st', 'nd', 'rd'][(value % 10) - 1]) || 'th'

/** With `FM` before it, a pattern is bare, and not padded. */
function patternOf(spelling: string, isBare: boolean, ordinal: string | undefined): Pattern {
  const field = fields[spelling.toUpperCase()]
  const width = isBare ? 0 : field.width
  function spell(part: number): string {
    const value = field.from?.(part) ?? part
    if (field.names) return inCaseOf(spelling, field.names[value - 1]).padEnd(width)
    return padded(value, width) + (ordinal ? inCaseOf(ordinal, ordinalEnding(value)) : '')
  }
  return { of: field.of, spell, field, isOrdinal: ordinal !== undefined }
}

const maskPart = new RegExp(`(FM)?(${Object.keys(fields).join('|')})(TH)?|"([^"]*)"?|[^]`, 'gi')

/** Habits from Java, .NET and strftime. PostgreSQL reads them, but as something else. */
const slips: [pattern: RegExp, advice: string][] = [
  [/HH(12|24)?[:.]MM|MM[:.]SS/i, 'MM is the month; write HH24:MI:SS for a time'],
  [/\bM{3,4}\b/i, "write Mon or Month for a month's name"],
  [/%[YymdHMSb]/, "write it with no %, as in 'YYYY-MM-DD HH24:MI'"],
]

function refuseSlips(source: string): void {
  const patterns = source.replace(/"[^"]*"?/g, ' ')
  const [, advice] = slips.find(([pattern]) => pattern.test(patterns)) ?? []
  if (advice) throw new Problem('bad_argument', `${quoted(source)} is a mask of another language: ${advice}`)
}

/** A mask's patterns, and the plain texts between them. */
export function parseDateMask(source: string): (Pattern | string)[] {
  refuseSlips(source)
  const parts = Array.from(source.matchAll(maskPart), ([other, bare, spelling, ordinal, inQuotes]) =>
    spelling ? patternOf(spelling, Boolean(bare), ordinal) : (inQuotes ?? other),
  )
  const isForNumbers = /^(FM)?[90.,DG]*[90][90.,DG]*$/i.test(source)
  if (!isForNumbers && parts.some((part) => typeof part !== 'string')) return parts
  throw new Problem('bad_argument', `${quoted(source)} is not a mask for dates; write one such as 'YYYY-MM-DD HH24:MI'`)
}
