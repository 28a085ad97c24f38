import { dayOf, timeOf } from '../calendar.js'
import type { Print } from '../print.js'
import { type Numbers, wholeAt } from '../vector.js'
import { type DatePart, Slot } from './date-mask.js'
import { MomentPrinter, type Piece, padded } from './moment-printer.js'

/** By a zone's letter. Times are written in UTC. */
const utc: Record<string, string> = { z: 'UTC', Z: '+0000', X: 'Z' }

const slotNames = Object.keys(Slot)

function pieceOf({ kind, text, slot, least, most, names }: DatePart): Piece | string {
  const { length } = text
  if (kind === 'text') return text
  if (kind === 'zone') return { of: 'year', spell: () => utc[text[0]] }
  if (kind === 'shortYear') return { of: 'year', spell: (year) => padded(year % 100, 2) }
  if (kind === 'fraction') {
    const [of, digits] = length > 3 ? (['micros', 6] as const) : (['millis', 3] as const)
    return { of, spell: (value) => padded(value, digits).padEnd(length, '0').slice(0, length) }
  }
  if (slot === Slot.half) return { of: 'hour', spell: (hour) => names[+(hour >= 12)] }
  if (slot === Slot.hour)
    return { of: 'hour', spell: (hour) => padded(hour % (most + 1 - least) || least * most, length) }
  const of = slotNames[slot] as Piece['of']
  if (kind === 'name') return { of, spell: (value) => names[value - 1].slice(0, length < 4 ? 3 : undefined) }
  return { of, spell: (value) => padded(value, length) }
}

const printers = new WeakMap<readonly DatePart[], MomentPrinter>()

export function datePrinter(vector: Numbers, parts: readonly DatePart[]): Print {
  const printer = printers.get(parts) ?? new MomentPrinter(parts.map(pieceOf))
  printers.set(parts, printer)
  if (vector.type === 'date') return (out, row) => printer.print(out, vector.values[row], 0)
  return (out, row) => printer.print(out, dayOf(wholeAt(vector, row)), timeOf(wholeAt(vector, row)))
}
