import type { ByteWriter } from '../byte-writer.js'
import { civilDate, dayNumber, sinceMonday } from '../calendar.js'

/** The parts of a moment that can be printed. `weekday` counts from Monday as 1, and `days` from 1970. */
const fields = [
  'days',
  'year',
  'month',
  'day',
  'dayOfYear',
  'weekday',
  'hour',
  'minute',
  'second',
  'millis',
  'micros',
] as const

/** What one pattern of a mask prints. */
export interface Piece {
  of: (typeof fields)[number]
  spell(value: number): string
}

/** In the order of `fields`. */
const values = new Int32Array(fields.length)

function takeApart(days: number, micros: number): void {
  const { year, month, day } = civilDate(days)
  const seconds = (micros / 1e6) | 0
  values[0] = days
  values[1] = year
  values[2] = month
  values[3] = day
  values[4] = days - dayNumber(year, 1, 1) + 1
  values[5] = sinceMonday(days) + 1
  values[6] = seconds / 3600
  values[7] = ((seconds / 60) | 0) % 60
  values[8] = seconds % 60
  values[9] = (micros - seconds * 1e6) / 1000
  values[10] = micros - seconds * 1e6
}

const REMEMBERED = 512
/** Each spelling has a word for its value and its length, and three for its bytes. */
const ENTRY_BYTES = 16
const LONGEST = 12

/** A piece with the plain text around it. It has few spellings, so each is worked out once. */
class Speller {
  before = ''
  after = ''

  private readonly field: number
  private readonly entries = new DataView(new ArrayBuffer(REMEMBERED * ENTRY_BYTES))

  constructor(private readonly piece: Piece) {
    this.field = fields.indexOf(piece.of)
  }

  print(out: ByteWriter): void {
    const { entries } = this
    const value = values[this.field]
    const at = (value & (REMEMBERED - 1)) * ENTRY_BYTES
    const key = entries.getInt32(at, true)
    if (key >> 4 !== value || key === 0) this.spell(out, value, at)
    else {
      out.reserve(LONGEST + 1)
      const { view, length } = out
      view.setInt32(length, entries.getInt32(at + 4, true), true)
      view.setInt32(length + 4, entries.getInt32(at + 8, true), true)
      view.setInt32(length + 8, entries.getInt32(at + 12, true), true)
      out.length = length + (key & 15)
    }
  }

  private spell(out: ByteWriter, value: number, at: number): void {
    const start = out.length
    out.text(this.before + this.piece.spell(value) + this.after)
    const length = out.length - start
    if (length > LONGEST) return
    this.entries.setInt32(at, (value << 4) | length, true)
    for (let i = 0; i < length; i++) this.entries.setUint8(at + 4 + i, out.bytes[start + i])
  }
}

/** Prints moments by a mask, of which `parts` has at least one piece. */
export class MomentPrinter {
  private readonly spellers: Speller[] = []

  constructor(parts: readonly (Piece | string)[]) {
    let before = ''
    for (const part of parts) {
      const last = this.spellers.at(-1)
      if (typeof part !== 'string') this.spellers.push(new Speller(part))
      else if (last) last.after += part
      else before += part
    }
    this.spellers[0].before = before
  }

  print(out: ByteWriter, days: number, micros: number): void {
    takeApart(days | 0, micros)
    for (let i = 0; i < this.spellers.length; i++) this.spellers[i].print(out)
  }
}

export const padded = (value: number, width: number): string => String(value).padStart(width, '0')
