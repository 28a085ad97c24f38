import type { DecimalMark } from '../types.js'

/** The kinds of value that a column can show, one bit each. */
export const Seen = {
  int: 1 << 0,
  /** A number with a decimal point, or a whole one past 64 bits. */
  point: 1 << 1,
  comma: 1 << 2,
  /** Such as `1.234`, where the mark could also part thousands. */
  pointOrGroup: 1 << 3,
  commaOrGroup: 1 << 4,
  /** A number that its source already treats as approximate. */
  float: 1 << 5,
  /** A number that a float would change. */
  long: 1 << 6,
  bool: 1 << 7,
  date: 1 << 8,
  timestamp: 1 << 9,
  /** Dates that read only with the day first, only with the month first, and differently each way. */
  dmy: 1 << 10,
  mdy: 1 << 11,
  eitherOrder: 1 << 12,
  text: 1 << 13,
  bytes: 1 << 14,
  nested: 1 << 15,
  /** A number with spaces around it, groups of thousands or an exponent. It must be read, and cannot be copied. */
  dressed: 1 << 16,
  /** Whole numbers in groups, by the mark between them. They could be lists, addresses or telephone numbers. */
  commaGroups: 1 << 17,
  pointGroups: 1 << 18,
  spaceGroups: 1 << 19,
  /** Such as `2E-3`, which could be a code. */
  bareExponent: 1 << 20,
} as const

export const POINTS = Seen.point | Seen.pointOrGroup
export const COMMAS = Seen.comma | Seen.commaOrGroup
export const NUMBERS = Seen.int | POINTS | COMMAS | Seen.float | Seen.long
export const GROUPS = Seen.commaGroups | Seen.pointGroups | Seen.spaceGroups
export const DRESSED = Seen.dressed | GROUPS | Seen.bareExponent
export const MOMENTS = Seen.date | Seen.timestamp | Seen.dmy | Seen.mdy | Seen.eitherOrder

/** What some values of a column have shown. Merging gives the same in any order and for any grouping. */
export interface Evidence {
  /** Bits of `Seen`. */
  kinds: number
  /** The most digits that a number had before its point, and after it. */
  digits: number
  scale: number
}

export const noEvidence = (kinds = 0): Evidence => ({ kinds, digits: 0, scale: 0 })

export const mergeEvidence = (a: Evidence, b: Evidence): Evidence => ({
  kinds: a.kinds | b.kinds,
  digits: Math.max(a.digits, b.digits),
  scale: Math.max(a.scale, b.scale),
})

export function noteDigits(evidence: Evidence, digits: number, scale: number): void {
  if (digits > evidence.digits) evidence.digits = digits
  if (scale > evidence.scale) evidence.scale = scale
}

/** What is left of some evidence once its numbers are read with `mark`. What does not fit that mark stays. */
export function undressed(evidence: Evidence, mark: DecimalMark): Evidence {
  const twoWay = mark === '.' ? Seen.commaOrGroup : mark === ',' ? Seen.pointOrGroup : 0
  const groups = twoWay && twoWay | Seen.spaceGroups | (mark === '.' ? Seen.commaGroups : Seen.pointGroups)
  const { kinds, digits, scale } = evidence
  const exponents = twoWay && kinds & Seen.bareExponent
  const fractions = exponents && (mark === '.' ? Seen.point : Seen.comma)
  return {
    kinds: (kinds & ~groups & ~exponents & ~Seen.dressed) | (kinds & groups ? Seen.int : 0) | fractions,
    digits: kinds & twoWay ? Math.max(digits, 6) : digits,
    scale,
  }
}

/** Whether every value was of the kinds in `allowed`. */
export const isOnly = ({ kinds }: Evidence, allowed: number): boolean => (kinds & ~allowed) === 0

/** Whether untyped values with this evidence stay text, whatever else their column holds. */
export const provesText = (evidence: Evidence): boolean =>
  !isOnly(evidence, NUMBERS | DRESSED) && !isOnly(evidence, MOMENTS) && !isOnly(evidence, Seen.bool)
