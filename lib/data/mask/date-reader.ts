import { hasAt } from '../arrays.js'
import { dayNumber, isRealDate, MICROS_PER_DAY } from '../calendar.js'
import type { Cell } from '../cell.js'
import { dayOfDigits, NOT_A_DAY } from '../day-digits.js'
import type { Numbers, Rows } from '../vector.js'
import { type DatePart, FIRST_SHORT_YEAR, SLOT_COUNT, Slot, weekdayOf } from './date-mask.js'
import { MaskError, utf8 } from './pattern.js'

const SPACE = 0x20
const ZERO = 0x30
const MISFIT = -1

/** Reads one part into its slot, and gives where the next starts, or `MISFIT`. */
type PartReader = (bytes: Uint8Array, at: number, end: number, slots: Int32Array) => number

const isDigits = (part: DatePart | undefined) => ['number', 'shortYear', 'fraction'].includes(part?.kind ?? '')

function digitsReader({ kind, text, slot, least, most }: DatePart, abuts: boolean): PartReader {
  const usual = kind === 'number' ? Math.max(String(most).length, text.length) : text.length
  // Where no mark parts two numbers, only their widths tell where each ends.
  const isPadded = abuts || slot === Slot.year || (slot >= Slot.minute && kind === 'number' && text.length > 1)
  const fewest = isPadded ? usual : 1
  const longest = abuts ? usual : kind === 'fraction' ? 9 : kind === 'shortYear' ? 4 : usual
  const clockTop = slot === Slot.hour && least === 1 ? most : MISFIT
  const [isShortYear, isFraction] = [kind === 'shortYear', kind === 'fraction']
  return (bytes, start, end, slots) => {
    let value = 0
    let at = start
    for (; at < end && at - start < longest && (bytes[at] - ZERO) >>> 0 <= 9; at++)
      value = value * 10 + bytes[at] - ZERO
    const count = at - start
    if (isShortYear && count === 2) value = FIRST_SHORT_YEAR + ((value + 100 - (FIRST_SHORT_YEAR % 100)) % 100)
    if (isFraction) value = count > 6 ? value / 10 ** (count - 6) : value * 10 ** (6 - count)
    const fits = isFraction ? Number.isInteger(value) : value >= least && value <= most && !(isShortYear && count === 3)
    slots[slot] = value === clockTop ? 0 : value
    return fits && count >= fewest ? at : MISFIT
  }
}

function nameReader({ names, slot }: DatePart): PartReader {
  const spellings = [...names, ...names.map((name) => name.slice(0, 3))].map((name) => utf8(name.toLowerCase()))
  return (bytes, at, end, slots) => {
    for (let index = 0; index < spellings.length; index++) {
      const name = spellings[index]
      let same = 0
      while (same < name.length && at + same < end && (bytes[at + same] | 0x20) === name[same]) same++
      if (same < name.length) continue
      slots[slot] = (index % names.length) + 1
      return at + same
    }
    return MISFIT
  }
}

/** Names such as CST mean several zones, so only UTC's are read. */
const readZone: PartReader = (bytes, at, end, slots) => {
  const text = String.fromCharCode(...bytes.subarray(at, Math.min(end, at + 9)))
  const match = /^(?:GMT|UTC)?([-+])([01]\d|2[0-3])(?::?([0-5]\d))?|^(?:GMT|UTC|Z)/.exec(text)
  if (!match) return MISFIT
  const [{ length }, sign, hours = '0', minutes = '0'] = match
  slots[Slot.offset] = (sign === '-' ? -1 : 1) * (60 * +hours + +minutes)
  return at + length
}

function partReader(part: DatePart, index: number, parts: readonly DatePart[]): PartReader {
  if (isDigits(part)) return digitsReader(part, isDigits(parts[index - 1]) || isDigits(parts[index + 1]))
  if (part.kind !== 'text') return part.kind === 'name' ? nameReader(part) : readZone
  const text = utf8(part.text)
  const endsInSpace = part.text.endsWith(' ')
  return (bytes, start, end) => {
    let at = start + text.length
    if (at > end || !hasAt(bytes, start, text)) return MISFIT
    while (endsInSpace && at < end && bytes[at] === SPACE) at++
    return at
  }
}

/** For a mask of `yyyy`, `MM` and `dd` with two marks or none: where each stands in a cell that has all its digits. */
function wordPlaces(parts: readonly DatePart[]) {
  const shape = parts
    .map(({ kind, text }) => (kind === 'text' ? text : text.length === 1 ? text + text : text))
    .join('')
  const [year, month, day] = ['yyyy', 'MM', 'dd'].map((letters) => shape.indexOf(letters))
  const marks = Array.from(shape.matchAll(/[-/. ]/g), ({ index }) => index)
  const isPlain = parts.length === 3 + marks.length && shape.length === 8 + marks.length && marks.length % 2 === 0
  if (!isPlain || marks.length > 2 || Math.min(year, month, day) < 0) return undefined
  const [first = 0, second = 0] = marks
  const expected = marks.length > 0 ? shape.charCodeAt(first) | (shape.charCodeAt(second) << 8) : 0
  return { length: shape.length, year, month, day, first, second, expected, compared: marks.length > 0 ? 0xffff : 0 }
}

/** Reads dates by a mask. Unlike Java by default, it takes only a whole cell, and only a day that exists. */
export class DateReader {
  /** The last moment read. A zone can push `micros` into the day before or after. */
  days = 0
  micros = 0.5

  private readonly readers: PartReader[]
  private readonly places: ReturnType<typeof wordPlaces>
  private readonly slots = new Int32Array(SLOT_COUNT)

  constructor(parts: readonly DatePart[]) {
    if (!parts.some(({ kind, slot }) => kind !== 'text' && slot === Slot.year)) {
      throw new MaskError('it has no year, so it gives no date; read a time of day as text')
    }
    this.readers = parts.map(partReader)
    this.places = wordPlaces(parts)
    this.slots[Slot.month] = this.slots[Slot.day] = 1
  }

  /** Fills `into` from the cells that fit it, lists the others in `left`, and gives their count. */
  scan(cell: Cell, rows: Rows, into: Numbers, left: Rows): number {
    const { values } = into
    const isDate = into.type === 'date'
    const rest = this.places ? left.subarray(0, this.scanWords(cell, rows, values, isDate, left)) : rows
    let leftCount = 0
    for (let i = 0; i < rest.length; i++) {
      const row = rest[i]
      const fits = cell.seek(row) && this.read(cell.bytes, cell.start, cell.end)
      const micros = this.days * MICROS_PER_DAY + this.micros
      if (fits && (isDate ? this.micros === 0 : Math.abs(micros) < 9e15)) values[row] = isDate ? this.days : micros
      else left[leftCount++] = row
    }
    return leftCount
  }

  read(bytes: Uint8Array, start: number, to: number): boolean {
    const { readers, slots } = this
    let at = start
    let end = to
    while (at < end && bytes[at] === SPACE) at++
    while (at < end && bytes[end - 1] === SPACE) end--
    for (let i = 0; i < readers.length && at !== MISFIT; i++) at = readers[i](bytes, at, end, slots)
    const year = slots[Slot.year]
    if (at !== end || !isRealDate(year, slots[Slot.month], slots[Slot.day])) return false
    if (slots[Slot.dayOfYear] === 366 && !isRealDate(year, 2, 29)) return false
    this.days = dayNumber(year, slots[Slot.month], slots[Slot.day]) + Math.max(0, slots[Slot.dayOfYear] - 1)
    const hour = slots[Slot.hour] + (slots[Slot.half] === 2 && slots[Slot.hour] < 12 ? 12 : 0)
    const minutes = hour * 60 + slots[Slot.minute] - slots[Slot.offset]
    this.micros = (minutes * 60 + slots[Slot.second]) * 1e6 + slots[Slot.micros]
    return slots[Slot.weekday] === 0 || slots[Slot.weekday] === weekdayOf(this.days)
  }

  /** What `read` does, four bytes at a time. */
  private scanWords(cell: Cell, rows: Rows, values: Float64Array, isDate: boolean, left: Rows): number {
    const { length, year, month, day, first, second, expected, compared } = this.places as NonNullable<
      typeof this.places
    >
    const { bytes, view } = cell
    const unit = isDate ? 1 : MICROS_PER_DAY
    let leftCount = 0
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      let days = NOT_A_DAY
      if (cell.seek(row) && cell.end - cell.start === length) {
        const at = cell.start
        const marks = bytes[(at + first) | 0] | (bytes[(at + second) | 0] << 8)
        const mmdd = view.getUint16((at + month) | 0, true) | (view.getUint16((at + day) | 0, true) << 16)
        if ((marks & compared) === expected) days = dayOfDigits(view.getInt32((at + year) | 0, true), mmdd)
      }
      // A timestamp further from 1970 is not exact as a float.
      if (Math.abs(days) < 100_000) values[row] = days * unit
      else left[leftCount++] = row
    }
    return leftCount
  }
}
