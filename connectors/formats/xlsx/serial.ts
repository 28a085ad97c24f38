// A sheet holds a date as a serial number of days, and only the cell's format tells it from any other number.

import { dayNumber, formatDate, formatTimestamp, LAST_DAY, timestampOf } from '../../../lib/data/calendar.js'

/** What a number format shows. A `clock` is a time of day, and a `duration` may pass 24 hours. */
export type Shows = 'number' | 'date' | 'timestamp' | 'clock' | 'duration'

export const MILLISECONDS_PER_DAY = 86_400_000
export const DAY_ZERO = dayNumber(1899, 12, 30)
const DAY_ZERO_1904 = dayNumber(1904, 1, 1)
/** The 1900 system counts a 29 February that never was, so the days before it are off by one. */
export const FALSE_LEAP_DAY = 60

/** The formats that have only a number, those of Chinese, Japanese, Korean and Thai included. */
const builtIn: [Shows, number[]][] = [
  ['date', [14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81]],
  ['timestamp', [22, 77]],
  ['clock', [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80]],
  ['duration', [46, 79]],
]

export function shownBy(id: number, code: string | undefined): Shows {
  if (code === undefined) return builtIn.find(([, ids]) => ids.includes(id))?.[0] ?? 'number'
  const unquoted = code.replace(/"[^"]*"|[\\_*]./g, '')
  if (/\[(h+|m+|s+)\]/i.test(unquoted)) return 'duration'
  const marks = unquoted.replace(/\[[^\]]*\]|general|am\/pm|a\/p|(?<=s)[.,]0+/gi, '')
  if (/[0#?]/.test(marks.split(';')[0])) return 'number'
  if (/[hs]/i.test(marks)) return /[dy]/i.test(marks) ? 'timestamp' : 'clock'
  return /[dmy]/i.test(marks) ? 'date' : 'number'
}

function durationText(milliseconds: number): string {
  const length = Math.abs(milliseconds)
  const hours = String(Math.floor(length / 3_600_000)).padStart(2, '0')
  return `${milliseconds < 0 ? '-' : ''}${hours}${formatTimestamp((length % 3_600_000) * 1000).slice(13, -1)}`
}

/** ISO 8601, or nothing for a number that is no date. A time that the format hides is kept. */
export function serialText(serial: number, shows: Shows, from1904: boolean): string | undefined {
  // A serial is a float, so 11:30 may be held as 11:29:59.9999997.
  const total = Math.round(serial * MILLISECONDS_PER_DAY)
  const count = Math.floor(total / MILLISECONDS_PER_DAY)
  const time = total - count * MILLISECONDS_PER_DAY
  if (!Number.isSafeInteger(total)) return undefined
  const hasNoDay = shows === 'clock' ? count <= FALSE_LEAP_DAY : count === 0 && !from1904
  if (shows === 'duration' || hasNoDay) return durationText(total)
  const day = from1904 ? DAY_ZERO_1904 + count : DAY_ZERO + count + (count > 0 && count < FALSE_LEAP_DAY ? 1 : 0)
  if (day > LAST_DAY || day < dayNumber(1, 1, 1)) return undefined
  const text = time === 0 && shows === 'date' ? formatDate(day) : formatTimestamp(timestampOf(day, 1000 * time))
  return !from1904 && count === FALSE_LEAP_DAY ? `1900-02-29${text.slice(10)}` : text
}
