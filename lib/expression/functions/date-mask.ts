// PostgreSQL's masks for dates, such as `DD Mon YYYY HH24:MI`. Names are English, and times are UTC.

import { civilDate, dayNumber, isRealDate, splitTimestamp, timestampOf } from '../../data/calendar.js'
import { monthNames } from '../../data/parse-date.js'
import { Problem, quoted } from '../../data/problem.js'
import type { Whole } from '../../data/whole.js'
import { dayParts } from './date-parts.js'
import { checkedTimestamp } from './interval.js'

type Slot = 'year' | 'month' | 'day' | 'dayOfYear' | 'hour' | 'hour12' | 'half' | 'minute' | 'second' | 'micros'

/** What one pattern of a mask stands for. */
interface Field {
  /** Its value at a moment: a number, or a position in `names` from 1. */
  of(days: number, micros: number): number
  /** The digits of a number, or the length that a name is padded to. */
  width: number
  names?: string[]
  /** What it says of a date that is being read. With none, it is read and set aside. */
  slot?: Slot
}

const dayNames = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']
const shortened = (names: string[]) => names.map((name) => name.slice(0, 3))
const weekday = (days: number) => dayParts.dow(days) + 1
const clock = (unit: number, count: number) => (_: number, micros: number) => Math.floor(micros / unit) % count

const hour12: Field = { of: (_, micros) => Math.floor(micros / 3600e6) % 12 || 12, width: 2, slot: 'hour12' }
const half: Field = { of: (_, micros) => (micros < 43200e6 ? 1 : 2), width: 2, names: ['AM', 'PM'], slot: 'half' }

/** A pattern comes before any shorter one that it starts with. */
const fields: Record<string, Field> = {
  YYYY: { of: dayParts.year, width: 4, slot: 'year' },
  YY: { of: (days) => civilDate(days).year % 100, width: 2, slot: 'year' },
  IYYY: { of: dayParts.isoyear, width: 4 },
  IW: { of: dayParts.week, width: 2 },
  ID: { of: dayParts.isodow, width: 1 },
  WW: { of: (days) => Math.ceil(dayParts.doy(days) / 7), width: 2 },
  Q: { of: dayParts.quarter, width: 1 },
  MONTH: { of: dayParts.month, width: 9, names: monthNames, slot: 'month' },
  MON: { of: dayParts.month, width: 3, names: shortened(monthNames), slot: 'month' },
  MM: { of: dayParts.month, width: 2, slot: 'month' },
  DAY: { of: weekday, width: 9, names: dayNames },
  DY: { of: weekday, width: 3, names: shortened(dayNames) },
  DDD: { of: dayParts.doy, width: 3, slot: 'dayOfYear' },
  DD: { of: dayParts.day, width: 2, slot: 'day' },
  D: { of: weekday, width: 1 },
  HH24: { of: clock(3600e6, 24), width: 2, slot: 'hour' },
  HH12: hour12,
  HH: hour12,
  MI: { of: clock(60e6, 60), width: 2, slot: 'minute' },
  SS: { of: clock(1e6, 60), width: 2, slot: 'second' },
  MS: { of: clock(1e3, 1e3), width: 3, slot: 'micros' },
  US: { of: clock(1, 1e6), width: 6, slot: 'micros' },
  AM: half,
  PM: half,
}

interface Pattern {
  field: Field
  /** As the mask has it, which sets the letter case of a name. */
  spelling: string
  /** With `FM` before it, it is not padded. */
  bare: boolean
  /** `TH` or `th`, if an ordinal's ending follows it. */
  ordinal?: string
}

export interface DateMask {
  source: string
  parts: (Pattern | string)[]
}

const maskPart = new RegExp(`(FM)?(${Object.keys(fields).join('|')})(TH)?|"([^"]*)"?|[^]`, 'gi')

export function parseDateMask(source: string): DateMask {
  const parts = Array.from(source.matchAll(maskPart), ([other, bare, spelling, ordinal, inQuotes]) =>
    spelling ? { field: fields[spelling.toUpperCase()], spelling, bare: Boolean(bare), ordinal } : (inQuotes ?? other),
  )
  if (/^(FM)?[90.,DG]*[90][90.,DG]*$/i.test(source) || parts.every((part) => typeof part === 'string')) {
    throw new Problem(
      'bad_argument',
      `${quoted(source)} is not a mask for dates; write one such as 'YYYY-MM-DD HH24:MI'`,
    )
  }
  return { source, parts }
}

function inCaseOf(spelling: string, text: string): string {
  if (spelling === spelling.toUpperCase()) return text.toUpperCase()
  return spelling[0] === spelling[0].toLowerCase() ? text.toLowerCase() : text
}

const ordinalEnding = (value: number) =>
  (Math.floor(value / 10) % 10 !== 1 && ['st', 'nd', 'rd'][(value % 10) - 1]) || 'th'

export function formatWithMask(timestamp: Whole, { parts }: DateMask): string {
  const { days, micros } = splitTimestamp(timestamp)
  function format({ field, spelling, bare, ordinal }: Pattern): string {
    const value = field.of(days, micros)
    const width = bare ? 0 : field.width
    if (field.names) return inCaseOf(spelling, field.names[value - 1]).padEnd(width)
    return String(value).padStart(width, '0') + (ordinal ? inCaseOf(ordinal, ordinalEnding(value)) : '')
  }
  return parts.map((part) => (typeof part === 'string' ? part : format(part))).join('')
}

/** The value of the pattern at the start of `text`, and how many characters it takes. */
function readPattern({ field, ordinal }: Pattern, text: string): [value: number, length: number] | undefined {
  if (field.names) {
    const index = field.names.findIndex((name) => text.slice(0, name.length).toLowerCase() === name.toLowerCase())
    return index < 0 ? undefined : [index + 1, field.names[index].length]
  }
  const digits = /^\d+/.exec(text.slice(0, field.width))?.[0]
  if (!digits) return undefined
  const length = digits.length + (ordinal ? 2 : 0)
  if (field.slot === 'micros') return [Number(digits.padEnd(6, '0')), length]
  // As in PostgreSQL, a year of two digits is the one nearest to 2020.
  const century = field === fields.YY ? (+digits < 70 ? 2000 : 1900) : 0
  return field === fields.YYYY && digits.length < 4 ? undefined : [century + Number(digits), length]
}

const isSeparator = (character: string) => /^[^a-z\d]$/i.test(character)

function readSlots(text: string, { parts }: DateMask): Partial<Record<Slot, number>> | undefined {
  const slots: Partial<Record<Slot, number>> = {}
  let rest = text.trim()
  for (const part of parts) {
    if (typeof part === 'string') {
      // Any separator stands for any other.
      if (isSeparator(part)) rest = isSeparator(rest.slice(0, 1)) ? rest.slice(1) : rest
      else rest = rest.slice(part.length)
      continue
    }
    rest = rest.trimStart()
    const { slot } = part.field
    const [value, length] = readPattern(part, rest) ?? []
    if (value === undefined || (slot && (slots[slot] ?? value) !== value)) return undefined
    if (slot) slots[slot] = value
    rest = rest.slice(length)
  }
  return /^\d/.test(rest) ? undefined : slots
}

/** Gives null for a blank. */
export function parseWithMask(text: string, mask: DateMask): Whole | null {
  if (text.trim() === '') return null
  const slots = readSlots(text, mask)
  const {
    year = 1,
    month = 1,
    day = 1,
    dayOfYear = 1,
    hour12,
    half = 1,
    minute = 0,
    second = 0,
    micros = 0,
  } = slots ?? {}
  const hour = hour12 === undefined ? (slots?.hour ?? 0) : (hour12 % 12) + (half - 1) * 12
  const days = dayNumber(year, month, day) + dayOfYear - 1
  const realTime = hour < 24 && minute < 60 && second < 60 && hour12 !== 0 && (hour12 ?? 1) <= 12
  if (!slots || !realTime || !isRealDate(year, month, day) || civilDate(days).year !== year) {
    throw new Problem('not_a_date', `${quoted(text)} is not a date of the form ${mask.source}`)
  }
  return checkedTimestamp(timestampOf(days, ((hour * 60 + minute) * 60 + second) * 1e6 + micros))
}
