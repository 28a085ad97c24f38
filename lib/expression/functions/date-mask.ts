// PostgreSQL's masks for dates, such as `DD Mon YYYY HH24:MI`. Names are English, and times are UTC.

import { civilDate, dayNumber, isRealDate, padded, splitTimestamp, timestampOf } from '../../data/calendar.js'
import { monthNames } from '../../data/parse-date.js'
import { Problem, quoted } from '../../data/problem.js'
import type { Whole } from '../../data/whole.js'
import { dayParts } from './date-parts.js'
import { checkedTimestamp } from './interval.js'

const slots = ['year', 'month', 'day', 'dayOfYear', 'hour', 'hour12', 'half', 'minute', 'second', 'micros'] as const

/** What one pattern of a mask stands for. */
interface Field {
  /** Its value at a moment: a number, or a position in `names` from 1. */
  of(days: number, micros: number): number
  /** The digits of a number, or the length that a name is padded to. */
  width: number
  names?: string[]
  /** What it says of a date that is being read. With none, it is read and set aside. */
  slot?: (typeof slots)[number]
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
  /** That of the field's slot among `slots`, or -1. */
  place: number
  /** With `FM` before it, it is not padded, and this is 0. */
  width: number
  /** The field's names, padded, and in the letter case that the mask has. */
  names?: string[]
  /** `TH` or `th`, if an ordinal's ending follows it. */
  ordinal?: string
}

export interface DateMask {
  source: string
  parts: (Pattern | string)[]
}

const maskPart = new RegExp(`(FM)?(${Object.keys(fields).join('|')})(TH)?|"([^"]*)"?|[^]`, 'gi')

function patternOf(spelling: string, bare: boolean, ordinal: string | undefined): Pattern {
  const field = fields[spelling.toUpperCase()]
  const width = bare ? 0 : field.width
  const names = field.names?.map((name) => inCaseOf(spelling, name).padEnd(width))
  return { field, place: field.slot ? slots.indexOf(field.slot) : -1, width, names, ordinal }
}

export function parseDateMask(source: string): DateMask {
  const parts = Array.from(source.matchAll(maskPart), ([other, bare, spelling, ordinal, inQuotes]) =>
    spelling ? patternOf(spelling, Boolean(bare), ordinal) : (inQuotes ?? other),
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

function formatPattern({ field, width, names, ordinal }: Pattern, days: number, micros: number): string {
  const value = field.of(days, micros)
  if (names) return names[value - 1]
  return ordinal ? padded(value, width) + inCaseOf(ordinal, ordinalEnding(value)) : padded(value, width)
}

export function formatWithMask(timestamp: Whole, { parts }: DateMask): string {
  const { days, micros } = splitTimestamp(timestamp)
  let text = ''
  for (const part of parts) text += typeof part === 'string' ? part : formatPattern(part, days, micros)
  return text
}

const isDigit = (code: number) => code >= 0x30 && code <= 0x39

const isLetter = (code: number) => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a

const isSeparator = (code: number) => !isDigit(code) && !isLetter(code)

/** Takes a text apart from left to right. */
class Reader {
  private at = 0

  constructor(private readonly text: string) {}

  /** The next UTF-16 unit, or 0 at the end. */
  get next(): number {
    return this.at < this.text.length ? this.text.charCodeAt(this.at) : 0
  }

  /** Any separator stands for any other. */
  skip(literal: string): void {
    if (literal.length !== 1 || !isSeparator(literal.charCodeAt(0))) this.at += literal.length
    else if (isSeparator(this.next)) this.at++
  }

  /** Gives -1 if the pattern is not there. */
  read({ field, ordinal }: Pattern): number {
    if (isSeparator(this.next)) this.at = this.text.length - this.text.slice(this.at).trimStart().length
    if (field.names) return this.readName(field.names)
    let value = 0
    let digits = 0
    for (; digits < field.width && isDigit(this.next); digits++, this.at++) value = 10 * value + this.next - 0x30
    if (digits < (field === fields.YYYY ? 4 : 1)) return -1
    if (ordinal) this.at += 2
    if (field.slot === 'micros') return value * 10 ** (6 - digits)
    // As in PostgreSQL, a year of two digits is the one nearest to 2020.
    return field === fields.YY ? value + (value < 70 ? 2000 : 1900) : value
  }

  private readName(names: string[]): number {
    const { text, at } = this
    const index = names.findIndex((name) => {
      let same = 0
      while (same < name.length && (text.charCodeAt(at + same) | 0x20) === (name.charCodeAt(same) | 0x20)) same++
      return same === name.length
    })
    if (index < 0) return -1
    this.at += names[index].length
    return index + 1
  }
}

/** What a text says of each of `slots`, in their order. */
type Values = (number | undefined)[]

function readSlots(text: string, { parts }: DateMask): Values | undefined {
  const values: Values = new Array(slots.length)
  const reader = new Reader(text)
  for (const part of parts) {
    if (typeof part === 'string') {
      reader.skip(part)
      continue
    }
    const value = reader.read(part)
    const { place } = part
    if (value < 0 || (place >= 0 && (values[place] ?? value) !== value)) return undefined
    if (place >= 0) values[place] = value
  }
  return isDigit(reader.next) ? undefined : values
}

function timestampOfSlots(values: Values): Whole | undefined {
  const [
    year = 1,
    month = 1,
    day = 1,
    dayOfYear = 1,
    hour24 = 0,
    hour12,
    half = 1,
    minute = 0,
    second = 0,
    micros = 0,
  ] = values
  const hour = hour12 === undefined ? hour24 : (hour12 % 12) + (half - 1) * 12
  const realTime = hour < 24 && minute < 60 && second < 60 && hour12 !== 0 && (hour12 ?? 1) <= 12
  if (!realTime || !isRealDate(year, month, day)) return undefined
  const days = dayNumber(year, month, day) + dayOfYear - 1
  if (dayOfYear !== 1 && civilDate(days).year !== year) return undefined
  return timestampOf(days, ((hour * 60 + minute) * 60 + second) * 1e6 + micros)
}

/** Gives null for a blank. */
export function parseWithMask(text: string, mask: DateMask): Whole | null {
  const trimmed = text.trim()
  if (trimmed === '') return null
  const values = readSlots(trimmed, mask)
  const timestamp = values && timestampOfSlots(values)
  if (timestamp !== undefined) return checkedTimestamp(timestamp)
  throw new Problem('not_a_date', `${quoted(text)} is not a date of the form ${mask.source}`)
}
