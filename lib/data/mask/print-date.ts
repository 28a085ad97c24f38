import type { ByteWriter } from '../byte-writer.js'
import { civilDate, dayNumber, splitTimestamp } from '../calendar.js'
import type { Print } from '../print.js'
import { type Numbers, wholeAt } from '../vector.js'
import { type DatePart, SLOT_COUNT, Slot, weekdayOf } from './date-mask.js'

/** By a zone's letter. Times are written in UTC. */
const utc: Record<string, string> = { z: 'UTC', Z: '+0000', X: 'Z' }

const slots = new Int32Array(SLOT_COUNT)

function fillSlots(days: number, micros: number): void {
  const { year, month, day } = civilDate(days)
  const seconds = Math.floor(micros / 1e6)
  slots[Slot.year] = year
  slots[Slot.month] = month
  slots[Slot.day] = day
  slots[Slot.dayOfYear] = days - dayNumber(year, 1, 1) + 1
  slots[Slot.weekday] = weekdayOf(days)
  slots[Slot.hour] = seconds / 3600
  slots[Slot.half] = seconds < 43_200 ? 1 : 2
  slots[Slot.minute] = (seconds / 60) % 60
  slots[Slot.second] = seconds % 60
  slots[Slot.micros] = micros - seconds * 1e6
}

function printPadded(out: ByteWriter, value: number, width: number): void {
  const count = Math.max(width, value > 999 ? 4 : value > 99 ? 3 : value > 9 ? 2 : 1)
  out.reserve(count)
  for (let at = out.length + count - 1, rest = value; at >= out.length; at--, rest = (rest / 10) | 0) {
    out.bytes[at] = 0x30 + (rest % 10)
  }
  out.length += count
}

function printPart(out: ByteWriter, { kind, text, slot, least, most, names }: DatePart): void {
  const value = slots[slot]
  if (kind === 'text') out.text(text)
  else if (kind === 'number') {
    printPadded(out, slot === Slot.hour ? value % (most + 1 - least) || least * most : value, text.length)
  } else if (kind === 'shortYear') printPadded(out, value % 100, 2)
  else if (kind === 'name') out.text(names[value - 1].slice(0, text.length < 4 ? 3 : undefined))
  else if (kind === 'zone') out.text(utc[text[0]])
  else out.text(String(value).padStart(6, '0').padEnd(text.length, '0').slice(0, text.length))
}

export function datePrinter(vector: Numbers, parts: readonly DatePart[]): Print {
  return (out, row) => {
    if (vector.type === 'date') fillSlots(vector.values[row], 0)
    else {
      const { days, micros } = splitTimestamp(wholeAt(vector, row))
      fillSlots(days, micros)
    }
    for (let i = 0; i < parts.length; i++) printPart(out, parts[i])
  }
}
