import { dayNumber, isRealDate } from './calendar.js'

export const NOT_A_DAY = -0x40000000

// The first day of each month of the years that most dates are in. Looking it up beats working out leap years.
const FIRST_LISTED_YEAR = 1960
const LISTED_MONTHS = 90 * 12
const monthStarts = new Int32Array(LISTED_MONTHS + 1).map((_, index) =>
  dayNumber(FIRST_LISTED_YEAR + Math.floor(index / 12), (index % 12) + 1, 1),
)

/** Whether each of a word's four bytes is an ASCII digit. */
const allDigits = (word: number) => (((word + 0x46464646) | (word - 0x30303030)) & 0x80808080) === 0

/** The day that eight ASCII digits stand for, given as two little-endian words. */
export function dayOfDigits(yyyy: number, mmdd: number): number {
  if (!allDigits(yyyy) || !allDigits(mmdd)) return NOT_A_DAY
  const year = (yyyy & 15) * 1000 + ((yyyy >> 8) & 15) * 100 + ((yyyy >> 16) & 15) * 10 + ((yyyy >> 24) & 15)
  const month = (mmdd & 15) * 10 + ((mmdd >> 8) & 15)
  const day = ((mmdd >> 16) & 15) * 10 + ((mmdd >> 24) & 15)
  const index = (year - FIRST_LISTED_YEAR) * 12 + month - 1
  if ((month - 1) >>> 0 < 12 && index >>> 0 < LISTED_MONTHS) {
    const days = monthStarts[index] + day - 1
    return day > 0 && days < monthStarts[index + 1] ? days : NOT_A_DAY
  }
  return isRealDate(year, month, day) ? dayNumber(year, month, day) : NOT_A_DAY
}
