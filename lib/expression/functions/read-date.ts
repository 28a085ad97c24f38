// Reads dates by PostgreSQL's masks.

import { dayNumber, isRealDate, timestampOf } from '../../data/calendar.js'
import type { Cell } from '../../data/cell.js'
import { isDigit } from '../../data/digits.js'
import { Problem, quoted } from '../../data/problem.js'
import type { Whole } from '../../data/whole.js'
import { type Pattern, parseDateMask, slots } from './date-mask.js'

const SPACE = 0x20
const ZERO = 0x30
const MISFIT = -1
const UNSAID = -1

const [YEAR, MONTH, DAY, DAY_OF_YEAR, HOUR, HOUR_12, HALF, MINUTE, SECOND, MICROS, SET_ASIDE] = [...slots, ''].keys()

const isSeparator = (code: number) => !isDigit(code) && ((code | 0x20) - 0x61) >>> 0 >= 26

const isSpace = (code: number) => code === SPACE || (code - 0x09) >>> 0 <= 4

/** A pattern, or else plain text. */
interface Step {
  /** The most digits of a number. It is 0 for a name and for plain text. */
  digits: number
  names: string[] | undefined
  slot: number
  /** The characters of plain text, or those after a number. */
  skipped: number
  /** Any separator stands for any other, or for none. */
  isSeparator: boolean
}

function stepOf(part: Pattern | string): Step {
  if (typeof part === 'string') {
    const isMark = part.length === 1 && isSeparator(part.charCodeAt(0))
    return { digits: 0, names: undefined, slot: UNSAID, skipped: part.length, isSeparator: isMark }
  }
  const { names, width, slot } = part.field
  return {
    digits: names ? 0 : width,
    names: names?.map((name) => name.toLowerCase()),
    slot: slot ? slots.indexOf(slot) : SET_ASIDE,
    skipped: part.isOrdinal && !names ? 2 : 0,
    isSeparator: false,
  }
}

/** The position from 1 of the name that lies at `at`, in any letter case. */
function nameAt(names: string[], bytes: Uint8Array, at: number, end: number): number {
  for (let index = 0; index < names.length; index++) {
    const name = names[index]
    let same = 0
    while (same < name.length && at + same < end && (bytes[at + same] | 0x20) === name.charCodeAt(same)) same++
    if (same === name.length) return index + 1
  }
  return MISFIT
}

/** What some digits mean in their slot. As in PostgreSQL, a year of two digits is the one nearest to 2020. */
function meaningOf(value: number, count: number, { slot, digits }: Step): number {
  if (count === 0) return MISFIT
  if (slot === MICROS) return value * 10 ** (6 - count)
  if (slot !== YEAR) return value
  if (digits === 2) return value + (value < 70 ? 2000 : 1900)
  return count === 4 ? value : MISFIT
}

/** What the latest text said of each of `slots`, with a bit for each that it did. */
const said = new Int32Array(SET_ASIDE + 1)
let saidBits = 0

const saidOr = (slot: number, otherwise: number) => (saidBits & (1 << slot) ? said[slot] : otherwise)

function readSteps(steps: Step[], bytes: Uint8Array, start: number, end: number): boolean {
  let at = start
  let bits = 0
  for (let i = 0; i < steps.length; i++) {
    const step = steps[i]
    const { slot, names } = step
    if (slot === UNSAID) {
      if (!step.isSeparator || at >= end || isSeparator(bytes[at])) at += step.skipped
      continue
    }
    while (at < end && isSpace(bytes[at])) at++
    let value = 0
    if (names) {
      value = nameAt(names, bytes, at, end)
      if (value !== MISFIT) at += names[value - 1].length
    } else {
      const first = at
      const last = Math.min(end, at + step.digits)
      for (; at < last && isDigit(bytes[at]); at++) value = (10 * value + bytes[at] - ZERO) | 0
      value = meaningOf(value, at - first, step)
      at += step.skipped
    }
    if (value === MISFIT || (bits & (1 << slot) && slot !== SET_ASIDE && said[slot] !== value)) return false
    said[slot] = value
    bits |= 1 << slot
  }
  saidBits = bits
  return at >= end || !isDigit(bytes[at])
}

function saidMoment(): Whole | undefined {
  const year = saidOr(YEAR, 1)
  const month = saidOr(MONTH, 1)
  const day = saidOr(DAY, 1)
  if (!isRealDate(year, month, day)) return undefined
  const days = dayNumber(year, month, day) + saidOr(DAY_OF_YEAR, 1) - 1
  if (saidBits < 1 << DAY_OF_YEAR) return timestampOf(days)
  if (days < dayNumber(year, 1, 1) || days > dayNumber(year, 12, 31)) return undefined
  const hour12 = saidOr(HOUR_12, UNSAID)
  const hour = hour12 === UNSAID ? saidOr(HOUR, 0) : (hour12 % 12) + (saidOr(HALF, 1) - 1) * 12
  const [minute, second] = [saidOr(MINUTE, 0), saidOr(SECOND, 0)]
  if (hour > 23 || minute > 59 || second > 59 || hour12 === 0 || hour12 > 12) return undefined
  return timestampOf(days, ((hour * 60 + minute) * 60 + second) * 1e6 + saidOr(MICROS, 0))
}

/** A byte for each UTF-16 unit. Beyond ASCII, all that matters is whether it is a space. */
function bytesFor(text: string): Uint8Array {
  const bytes = text.length <= usualRoom.length ? usualRoom : new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at)
    bytes[at] = unit < 0x80 ? unit : /\s/.test(text[at]) ? SPACE : 0x80
  }
  return bytes
}

const usualRoom = new Uint8Array(64)

export class DateMaskReader {
  private readonly steps: Step[]

  constructor(private readonly mask: string) {
    this.steps = parseDateMask(mask).map(stepOf)
  }

  /** Gives null for a blank. */
  readText(text: string): Whole | null {
    const moment = this.read(bytesFor(text), 0, text.length)
    if (moment !== undefined) return moment
    throw new Problem('not_a_date', `${quoted(text)} is not a date of the form ${this.mask}`)
  }

  /** Gives nothing where only `readText` can say. */
  readCell(cell: Cell): Whole | null | undefined {
    return cell.isAscii() ? this.read(cell.bytes, cell.start, cell.end) : undefined
  }

  private read(bytes: Uint8Array, from: number, to: number): Whole | null | undefined {
    let [start, end] = [from, to]
    while (start < end && isSpace(bytes[start])) start++
    while (start < end && isSpace(bytes[end - 1])) end--
    if (start === end) return null
    return readSteps(this.steps, bytes, start, end) ? saidMoment() : undefined
  }
}
