import { MICROS_PER_DAY, timestampOf } from '../../lib/data/calendar.js'
import { bufferOf } from '../../lib/data/convert.js'
import { isDigit } from '../../lib/data/digits.js'
import type { Keys } from '../../lib/data/keys/key.js'
import { KEY_WORDS } from '../../lib/data/keys/key-words.js'
import { dateReadings } from '../../lib/data/parse-date.js'
import { numberWith, sameReading } from '../../lib/data/parse-number.js'
import { rowsMarked } from '../../lib/data/rows.js'
import { scan } from '../../lib/data/scan.js'
import { allocate } from '../../lib/data/scratch.js'
import { type Numbers, newNumbers, type Rows, type Spans, setValue } from '../../lib/data/vector.js'
import { remainder } from '../../lib/data/whole.js'
import { noReadings, type Readings, type Way, ways } from './readings.js'
import { spreadOf } from './spread.js'

const ZERO = 0x30
const MINUS = 0x2d
/** No date is longer, and few numbers are. */
const LONGEST_WORD = 80

const bits = Object.fromEntries(ways.map((way, index) => [way, 1 << index])) as Record<Way, number>
const { number: WHOLE, '.': POINTED } = bits

/** Reads the values of one batch. */
export class ValueReader {
  private readonly found = noReadings()
  /** For each value, the bits of the ways that it fits. */
  private readonly fits: Uint8Array
  private readonly vectors: Record<Way, Numbers>

  constructor(
    private readonly values: Keys,
    private readonly counts: Int32Array,
  ) {
    const size = counts.length
    const [point, dmy] = [newNumbers('decimal', size), newNumbers('timestamp', size)]
    const [comma, mdy] = [newNumbers('decimal', size), newNumbers('timestamp', size)]
    this.vectors = { number: point, '.': point, ',': comma, moment: dmy, dmy, mdy }
    this.fits = allocate(Uint8Array, size).fill(0)
  }

  read(rows: Rows): Readings {
    const { found, fits, vectors } = this
    const bounds = allocate(Int32Array, 2 * rows.length)
    const likely = this.likelyRows(bounds)
    const layout = { bytes: this.values.bytes, bounds, stride: 2, offset: 0, delimiter: 0 }
    const spans: Spans = {
      kind: 'spans',
      type: 'untyped',
      syntax: 'csv',
      ...layout,
      nulls: undefined,
      notation: undefined,
    }

    const notNumbers = scan(spans, likely, vectors.number)
    this.markNumbers(without(likely, notNumbers))
    this.markMoments(without(notNumbers, scan(spans, notNumbers, vectors.moment)))
    if (fits.includes(0)) for (const row of rowsMarked(rows, fits, 0)) this.readOther(row)

    const [some, all] = waysOf(fits)
    for (const way of ways.filter((each) => some & bits[each])) {
      found.spreads[way] = spreadOf(vectors[way], all & bits[way] ? rows : rowsFitting(fits, bits[way]), this.counts)
    }
    return found
  }

  /** The values that start as a plain number or an ISO date does. It indexes all for the scanners. */
  private likelyRows(bounds: Int32Array): Rows {
    const { starts, ends, words } = this.values
    const likely = allocate(Int32Array, starts.length)
    let count = 0
    for (let row = 0; row < starts.length; row++) {
      const first = words[KEY_WORDS * row] >>> 24
      bounds[2 * row] = starts[row] - 1
      bounds[2 * row + 1] = ends[row]
      if (isDigit(first) || first === MINUS) likely[count++] = row
    }
    return likely.subarray(0, count)
  }

  private markNumbers(rows: Rows): void {
    const { words } = this.values
    const { values, scales } = this.vectors.number
    const { fits } = this
    const comma = this.vectors[',']
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      const start = words[KEY_WORDS * row]
      if (start >>> 24 === ZERO && isDigit((start >>> 16) & 0xff)) this.found.hasPadding = true
      fits[row] = scales[row] === 0 ? WHOLE : POINTED
      // With a decimal comma, the point in 1.234 parts thousands.
      const size = Math.abs(values[row])
      if (!(scales[row] === 3 && size >= 1e3 && size < 1e6)) continue
      fits[row] |= bits[',']
      comma.values[row] = values[row]
      comma.scales[row] = 0
    }
  }

  private markMoments(rows: Rows): void {
    const { values } = this.vectors.moment
    for (let i = 0; i < rows.length; i++) {
      this.fits[rows[i]] = bits.moment
      this.found.hasTime ||= remainder(values[rows[i]], MICROS_PER_DAY) !== 0
    }
  }

  private readOther(row: number): void {
    const { bytes, starts, ends } = this.values
    const [start, end] = [starts[row], ends[row]]
    let digits = 0
    for (let at = start; at < end; at++) if (isDigit(bytes[at])) digits++
    const couldBeValue = digits > 0 && end - start - digits <= LONGEST_WORD
    const couldBeBool = digits === 0 && (end - start === 4 || end - start === 5)
    if (!couldBeValue && !couldBeBool && this.found.word !== undefined) return

    const text = bufferOf(bytes).toString('utf8', start, end)
    if (couldBeBool && /^(true|false)$/i.test(text)) this.found.bools += this.counts[row]
    else if (!couldBeValue || !(this.readNumber(row, text) || this.readMoment(row, text))) this.found.word ??= text
  }

  private readNumber(row: number, text: string): boolean {
    const [point, comma] = [numberWith('.', text), numberWith(',', text)]
    if (!point && !comma) return false
    this.found.hasComma ||= text.includes(',')
    this.found.hasPadding ||= /^0\d/.test(text)
    if (point && comma && sameReading(point, comma)) this.set('number', row, point)
    else {
      this.set('.', row, point)
      this.set(',', row, comma)
    }
    return true
  }

  private readMoment(row: number, text: string): boolean {
    const readings = dateReadings(text)
    if (!readings || readings.shortYear) return false
    const { dmy, mdy, micros } = readings
    const momentOn = (day: number | undefined) => (day === undefined ? day : timestampOf(day, micros))
    this.found.hasTime ||= micros !== 0
    this.set(dmy === mdy ? 'moment' : 'dmy', row, momentOn(dmy))
    if (dmy !== mdy) this.set('mdy', row, momentOn(mdy))
    return true
  }

  private set(way: Way, row: number, value: unknown): void {
    if (value === undefined) return
    setValue(this.vectors[way], row, value)
    this.fits[row] |= bits[way]
  }
}

/** `some` is part of `rows`. */
function without(rows: Rows, some: Rows): Rows {
  if (some.length === 0) return rows
  const others = allocate(Int32Array, rows.length - some.length)
  for (let i = 0, next = 0; i < rows.length; i++) {
    if (next < some.length && rows[i] === some[next]) next++
    else others[i - next] = rows[i]
  }
  return others
}

/** The ways that some values fit, and those that all do. */
function waysOf(fits: Uint8Array): [some: number, all: number] {
  let some = 0
  let all = -1
  for (let row = 0; row < fits.length; row++) {
    some |= fits[row]
    all &= fits[row]
  }
  return [some, all]
}

function rowsFitting(fits: Uint8Array, bit: number): Rows {
  const rows = allocate(Int32Array, fits.length)
  let count = 0
  for (let row = 0; row < fits.length; row++) if (fits[row] & bit) rows[count++] = row
  return rows.subarray(0, count)
}
