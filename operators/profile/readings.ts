// A profile cannot ask how a column is read, since that fails on a column that leaves it open. It reads each value in
// every way that fits, and chooses at the end.

import { mergeSpreads, type Spread } from './spread.js'

/** `number` and `moment` are for the values that read the same with either mark, and in either order. */
export const ways = ['number', '.', ',', 'moment', 'dmy', 'mdy'] as const
export type Way = (typeof ways)[number]

/** What some values can be read as. */
export interface Readings {
  spreads: Partial<Record<Way, Spread>>
  bools: number
  hasComma: boolean
  hasTime: boolean
  /** Some number starts with a zero, which it would lose. */
  hasPadding: boolean
  /** The first value that can only be text. */
  word: string | undefined
}

export const noReadings = (): Readings => ({
  spreads: {},
  bools: 0,
  hasComma: false,
  hasTime: false,
  hasPadding: false,
  word: undefined,
})

export const mergeReadings = (a: Readings, b: Readings): Readings => ({
  spreads: Object.fromEntries(ways.map((way) => [way, mergeSpreads(a.spreads[way], b.spreads[way])])),
  bools: a.bools + b.bools,
  hasComma: a.hasComma || b.hasComma,
  hasTime: a.hasTime || b.hasTime,
  hasPadding: a.hasPadding || b.hasPadding,
  word: a.word ?? b.word,
})
