// The masks of Java's SimpleDateFormat, such as `dd/MM/yyyy HH:mm`. Names are English.

import { sinceMonday } from '../calendar.js'
import { monthNames } from '../parse-date.js'
import { charactersOf, MaskError } from './pattern.js'

/** The parts of a moment. A mask's letters read into them and print from them. */
export const Slot = {
  year: 0,
  month: 1,
  day: 2,
  dayOfYear: 3,
  /** Monday is 1. */
  weekday: 4,
  hour: 5,
  /** 1 before noon, and 2 after. */
  half: 6,
  minute: 7,
  second: 8,
  micros: 9,
  /** Minutes ahead of UTC. */
  offset: 10,
} as const

export const SLOT_COUNT = 11

/** Two digits stand for one of the hundred years from this one. Java's window moves with the clock; results must not. */
export const FIRST_SHORT_YEAR = 1950

export interface DatePart {
  kind: 'text' | 'number' | 'shortYear' | 'fraction' | 'name' | 'zone'
  /** The letters, or for text, the text. */
  text: string
  slot: number
  /** A number's range. One that runs from 1 to 12 or 24 on a clock has its most stand for 0. */
  least: number
  most: number
  names: readonly string[]
}

const dayNames = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday']

const numbers: Record<string, [slot: number, least: number, most: number]> = {
  y: [Slot.year, 1, 9999],
  M: [Slot.month, 1, 12],
  L: [Slot.month, 1, 12],
  d: [Slot.day, 1, 31],
  D: [Slot.dayOfYear, 1, 366],
  u: [Slot.weekday, 1, 7],
  H: [Slot.hour, 0, 23],
  k: [Slot.hour, 1, 24],
  K: [Slot.hour, 0, 11],
  h: [Slot.hour, 1, 12],
  m: [Slot.minute, 0, 59],
  s: [Slot.second, 0, 59],
}

const plain: DatePart = { kind: 'text', text: '', slot: 0, least: 0, most: 0, names: [] }

function partOf(text: string): DatePart {
  const named = (slot: number, names: readonly string[]): DatePart => ({ ...plain, kind: 'name', text, slot, names })
  if (/^(MMM|LLL)/.test(text)) return named(Slot.month, monthNames)
  if (text[0] === 'E') return named(Slot.weekday, dayNames)
  if (text[0] === 'a') return named(Slot.half, ['AM', 'PM'])
  if (text[0] === 'S') return { ...plain, kind: 'fraction', text, slot: Slot.micros }
  if ('zZX'.includes(text[0])) return { ...plain, kind: 'zone', text, slot: Slot.offset }
  if (text[0] === 'Y') throw new MaskError('Y is the year of a week, which is wrong around New Year; write yyyy')
  // `uuuu` is a year to Java's newer formatter.
  const number = numbers[text === 'uuuu' ? 'y' : text[0]]
  if (!number) throw new MaskError(`the letter ${text[0]} is not understood; for the text, write '${text}'`)
  const [slot, least, most] = number
  return { ...plain, kind: text === 'yy' ? 'shortYear' : 'number', text, slot, least, most }
}

/** Java takes these common slips without a word, and gives wrong dates. */
function refuseSlips(parts: readonly DatePart[]): void {
  const has = (letters: RegExp) => parts.some(({ kind, text }) => kind !== 'text' && letters.test(text))
  if (!has(/./)) throw new MaskError('it has no letters; a date mask looks like dd/MM/yyyy')
  if (has(/D/) && has(/[ML]/)) throw new MaskError('D is the day of the year; write dd for that of the month')
  if (has(/m/) && !has(/[HhKks]/)) throw new MaskError('mm is minutes; write MM for the month')
  if (has(/[hK]/) && !has(/a/)) throw new MaskError('hh needs an a for AM or PM; write HH for 24 hours')
  const numeric = parts.filter(({ kind }) => kind === 'number').map(({ slot }) => slot)
  if (new Set(numeric).size < numeric.length)
    throw new MaskError('it has a part twice; MM is the month, and mm minutes')
}

export function dateMask(mask: string): DatePart[] {
  const runs: { text: string; isLetters: boolean }[] = []
  for (const { character, literal } of charactersOf(mask)) {
    const isLetters = !literal && /[a-z]/i.test(character)
    const run = runs.at(-1)
    if (run?.isLetters === isLetters && (!isLetters || run.text[0] === character)) run.text += character
    else runs.push({ text: character, isLetters })
  }
  const parts = runs.map(({ text, isLetters }) => (isLetters ? partOf(text) : { ...plain, text }))
  refuseSlips(parts)
  return parts
}

export const hasTimeOfDay = (parts: readonly DatePart[]): boolean => parts.some(({ slot }) => slot === Slot.hour)

export const weekdayOf = (days: number): number => sinceMonday(days) + 1
