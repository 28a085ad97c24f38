import type { Batch } from '../../data/batch.js'
import type { Fail } from '../../data/problem.js'
import type { Notation, Type } from '../../data/types.js'
import { type Rows, repeated, type Vector } from '../../data/vector.js'
import type { BoundColumn, Place } from '../scope.js'

/** A bare NULL and a quoted `literal` take the type of whatever they stand beside. */
export type TermType = Type | 'interval' | 'null' | 'literal'

/** One evaluation of an expression over a batch. */
export interface Frame {
  batch: Batch
  size: number
  fail: Fail
  /** What `shared` terms have computed so far. */
  memo: Map<Run, Vector>
  /** The vectors that `standIn` terms give. */
  held: readonly Vector[]
}

export type Run = (frame: Frame, rows: Rows) => Vector

/** Gives FALSE, TRUE or UNKNOWN for each of `rows`, by row number, in an array that the caller may change. */
export type Test = (frame: Frame, rows: Rows) => Uint8Array

/** A compiled part of an expression. */
export interface Term {
  type: TermType
  place: Place
  /** The vector may still be undecoded; see `decode`. */
  run: Run
  /** A condition's quicker form, which builds no vector. */
  test?: Test
  constant?: { value: unknown }
  /** The column that problems with its cells should name. */
  column?: string
  /** The untyped and json columns whose cells can come out of it unchanged. */
  carries?: string[]
  notation?(): Notation | undefined
  formerType?: Type
  checkField?: BoundColumn['checkField']
  /** Its type was found in a json cell, and the next row's may differ. */
  varies?: boolean
  /** A quicker form, whose value is the same once it has been rounded to so many places. */
  toRound?(places: number): Term
  /** For a `shared` term: its decoded forms, so that each is computed once. */
  decodings?: Map<Type, Term>
}

/** Whether it is each use that decides how the term's cells are read. */
export const isLoose = ({ type }: Term): boolean => type === 'untyped' || type === 'json'

/** The type of the vectors that hold a term's values. */
export function storageOf(type: TermType): Type {
  if (type === 'interval') return 'json'
  return type === 'null' || type === 'literal' ? 'text' : type
}

export function constant(type: TermType, value: unknown, place: Place): Term {
  return { type, place, constant: { value }, run: ({ size }) => repeated(storageOf(type), value, size) }
}

export const frameOf = (batch: Batch, fail: Fail, held: readonly Vector[] = []): Frame => ({
  batch,
  size: batch.size,
  fail,
  memo: new Map(),
  held,
})

/** A term like `term`, whose vector has been computed already and is handed over in `frame.held`. */
export const standIn = (term: Term, index: number): Term =>
  term.constant
    ? term
    : { ...term, run: ({ held }) => held[index], test: undefined, toRound: undefined, decodings: undefined }

/** A term that is computed once however often it is used. Each use may ask only for rows that the one before did. */
export function shared(term: Term): Term {
  if (term.constant || term.decodings) return term
  const run: Run = (frame, rows) => {
    const vector = frame.memo.get(run) ?? term.run(frame, rows)
    frame.memo.set(run, vector)
    return vector
  }
  return { ...term, run, test: undefined, toRound: undefined, decodings: new Map() }
}

const nouns: Record<TermType, string> = {
  text: 'text',
  literal: 'text',
  untyped: 'untyped text',
  int: 'a whole number',
  decimal: 'a number',
  number: 'a number',
  float: 'a float',
  bool: 'true or false',
  date: 'a date',
  timestamp: 'a timestamp',
  interval: 'an interval',
  bytes: 'bytes',
  json: 'JSON',
  null: 'null',
}

/** A term's type as a message names it. */
export const nounOf = ({ type, column }: Term): string => (column ? `${nouns[type]} (${column})` : nouns[type])
