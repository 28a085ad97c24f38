// From what a column's values have shown to the one type that holds them all.

import type { Schema, Stored } from '../component/schema.js'
import {
  COMMAS,
  DRESSED,
  type Evidence,
  isOnly,
  MOMENTS,
  NUMBERS,
  noEvidence,
  POINTS,
  provesText,
  Seen,
  undressed,
} from '../data/judge/evidence.js'
import type { Judgement } from '../data/judge/judge.js'
import type { DecimalMark, Notation } from '../data/types.js'

/** The most digits that other programs allow a decimal. */
const MOST_DIGITS = 38
/** The places that a decimal is given beyond those of its sample. */
const SPARE_SCALE = 4

/** What the values of one source column have shown. */
export interface Verdict extends Judgement {
  /** How its untyped text must be read to be of the kinds in `untyped`. */
  notation: Partial<Pick<Notation, 'decimal' | 'dateOrder' | 'dressed'>>
}

function markOf({ kinds }: Evidence, told: DecimalMark = 'plain'): DecimalMark {
  const [point, comma] = [kinds & Seen.point, kinds & Seen.comma]
  return told === '.' || told === ',' || !point === !comma ? told : point ? '.' : ','
}

/** Settles the decimal mark or the order of dates. Text that leaves either open stays text. */
export function verdictOn({ untyped, typed }: Judgement, told: Schema['notation'] = {}): Verdict {
  const has = (kinds: number) => (untyped.kinds & kinds) !== 0
  const as = (evidence: Evidence, notation: Verdict['notation'] = {}) => ({ untyped: evidence, typed, notation })
  const text = as(noEvidence(Seen.text))
  if (provesText(untyped) || untyped.digits + untyped.scale > MOST_DIGITS) return text
  const decimal = markOf(untyped, told.decimal)
  const plain = undressed(untyped, decimal)
  if (plain.kinds !== untyped.kinds) {
    const unsettled = { '.': COMMAS, ',': POINTS, plain: COMMAS, either: COMMAS | POINTS }[decimal]
    return plain.kinds & (unsettled | DRESSED) ? text : as(plain, { decimal, dressed: true })
  }
  if (has(DRESSED)) return text
  if (has(COMMAS)) {
    const isSettled = told.decimal === ',' || (told.decimal !== '.' && has(Seen.comma))
    return isSettled && !has(POINTS) ? as(untyped, { decimal: ',' }) : text
  }
  if (has(POINTS)) {
    if (told.decimal === ',' || (told.decimal === 'either' && !has(Seen.point))) return text
    return as(untyped, told.decimal === 'either' ? { decimal: '.' } : {})
  }
  const dateOrder = told.dateOrder ?? (has(Seen.dmy) ? 'dmy' : has(Seen.mdy) ? 'mdy' : undefined)
  if (has(dateOrder === 'dmy' ? Seen.mdy : dateOrder === 'mdy' ? Seen.dmy : Seen.eitherOrder)) return text
  return as(untyped, dateOrder ? { dateOrder } : {})
}

function storedNumber(evidence: Evidence, complete: boolean): Stored {
  const { kinds, digits, scale } = evidence
  if (isOnly(evidence, Seen.int | Seen.long)) return { type: 'int' }
  if (kinds & Seen.float) return { type: kinds & Seen.long ? 'json' : 'float' }
  const decimal: Stored = kinds & Seen.long ? { type: 'decimal', long: true } : { type: 'decimal' }
  if (complete) return { ...decimal, digits, scale }
  const roomyScale = Math.max(scale, Math.min(scale + SPARE_SCALE, MOST_DIGITS - digits))
  return { ...decimal, digits: Math.max(digits, MOST_DIGITS - roomyScale), scale: roomyScale }
}

/** `complete` says that every value was seen, so that a decimal needs no room to spare. */
export function storedFor({ untyped, typed }: Judgement, complete: boolean): Stored {
  const all = {
    kinds: untyped.kinds | typed.kinds,
    digits: Math.max(untyped.digits, typed.digits, 1),
    scale: Math.max(untyped.scale, typed.scale),
  }
  if (all.kinds === 0) return { type: 'text' }
  if (isOnly(all, NUMBERS)) return storedNumber(all, complete)
  if (isOnly(all, MOMENTS)) return { type: all.kinds & Seen.timestamp ? 'timestamp' : 'date' }
  if (isOnly(all, Seen.bool)) return { type: 'bool' }
  if (isOnly(all, Seen.bytes)) return { type: 'bytes' }
  return { type: isOnly(typed, Seen.text) ? 'text' : 'json' }
}
