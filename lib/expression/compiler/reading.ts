// The rules for which type values are read as when they meet. docs/expressions.md gives them as a table.

import { dateReadings } from '../../data/parse-date.js'
import { isNumber } from '../../data/parse-number.js'
import { isMoment, type NaturalType, type Notation, plainNotation, type Type } from '../../data/types.js'
import { ExpressionError } from '../scope.js'
import { readsAs } from './decode.js'
import { isLoose, nounOf, type Term, type TermType } from './term.js'

export type Settled = Type | 'interval'

/** Types that mix, narrowest first. */
const families: TermType[][] = [
  ['int', 'number', 'decimal', 'float'],
  ['date', 'timestamp'],
]

export const notationOf = (term: Term): Notation => term.notation?.() ?? plainNotation

const naturalRanks: NaturalType[] = ['text', 'int', 'decimal', 'date', 'timestamp']

/** How columns are read together. Text gives way, since a column with nothing but blanks in its sample is text. */
export function jointNotation(a: Notation, b: Notation): Notation {
  const leading = naturalRanks.indexOf(a.natural) >= naturalRanks.indexOf(b.natural) ? a : b
  return { ...leading, mixed: a.mixed || b.mixed }
}

/** The type that a typed term and any other are both read as. `doing` words the refusal if there is none. */
export function typeBeside(typed: Term, other: Term, doing: string): Settled {
  const type = typed.type as Settled
  if (other.type === type || other.type === 'null') return type
  if (other.type === 'literal') {
    if (type === 'int') return readsAs(other, type) ? type : 'number'
    return type === 'date' && !readsAs(other, type) ? 'timestamp' : type
  }
  if (isLoose(other) && type !== 'interval') {
    if (type === 'date') return other.type === 'json' || notationOf(other).natural === 'timestamp' ? 'timestamp' : type
    if (type !== 'int' && type !== 'number') return type
    return other.type === 'untyped' && notationOf(other).natural === 'decimal' ? 'decimal' : 'number'
  }
  const family = families.find((types) => types.includes(type) && types.includes(other.type))
  if (family) return family[Math.max(family.indexOf(type), family.indexOf(other.type))] as Settled
  const place = {
    start: Math.min(typed.place.start, other.place.start),
    end: Math.max(typed.place.end, other.place.end),
  }
  const hint = 'Convert one of them, as in CAST(x AS decimal) or CAST(x AS text).'
  throw new ExpressionError(`cannot ${doing} ${nounOf(typed)} with ${nounOf(other)}`, place, hint)
}

export const isTyped = (term: Term): boolean => !isLoose(term) && term.type !== 'literal' && term.type !== 'null'

/** The type that an untyped column and a quoted literal are both read as. */
export function typeWithLiteral(column: Term, literal: Term, ordered: boolean): Settled {
  const text = literal.constant?.value as string
  const looksLikeDate = dateReadings(text) !== undefined
  // A literal with no digit settles the matter without the cost of a sample.
  if (ordered ? !/\d/.test(text) : !looksLikeDate) return 'text'
  const notation = notationOf(column)
  const { natural, mixed } = notation
  if (natural === 'text' || (!ordered && mixed)) return 'text'
  if (!isMoment(natural)) {
    if (isNumber(text)) return ordered ? 'number' : 'text'
    // Such as 20240315, which the sample takes for a number.
    return looksLikeDate && natural === 'int' ? 'timestamp' : 'text'
  }
  if (!looksLikeDate) return 'text'
  return readsAs(literal, natural, notation) ? natural : 'timestamp'
}

function typeOfColumns(left: Notation, right: Notation, ordered: boolean): Settled {
  const { natural, mixed } = jointNotation(left, right)
  if (!ordered && (mixed || left.natural === 'text' || right.natural === 'text')) return 'text'
  return natural === 'int' || natural === 'decimal' ? 'number' : natural
}

/** The type that two terms are compared as. `ordered` is false where only equality matters. */
export function comparedAs(left: Term, right: Term, ordered: boolean): Settled {
  if (isTyped(left) || isTyped(right)) {
    const [typed, other] = isTyped(left) ? [left, right] : [right, left]
    const type = typeBeside(typed, other, 'compare')
    // A field that holds 5 in one row and 'n/a' in the next can be tested for either.
    return typed.varies && !ordered && other.type === 'literal' && !readsAs(other, type) ? 'text' : type
  }
  if (left.type === 'untyped' && right.type === 'untyped') {
    return typeOfColumns(notationOf(left), notationOf(right), ordered)
  }
  const [column, other] = left.type === 'untyped' ? [left, right] : [right, left]
  return column.type === 'untyped' && other.type === 'literal' ? typeWithLiteral(column, other, ordered) : 'text'
}

/** Whether two terms that are compared as text may yet both hold numbers or dates, as the sample was blank or mixed. */
export function mayHoldValues(left: Term, right: Term, ordered: boolean): boolean {
  const isInDoubt = (column: Term) => notationOf(column).mixed || notationOf(column).natural !== 'text'
  const [column, other] = left.type === 'untyped' ? [left, right] : [right, left]
  if (column.type !== 'untyped') return false
  if (other.type === 'untyped') return isInDoubt(column) || isInDoubt(other)
  if (other.type !== 'literal') return false
  const text = other.constant?.value as string
  return (ordered ? /\d/.test(text) : dateReadings(text) !== undefined && !isNumber(text)) && isInDoubt(column)
}

/** Whether only each row's own cells can say how two terms compare. */
export const dependsOnCells = (left: Term, right: Term): boolean =>
  (left.type === 'json' || right.type === 'json') && !isTyped(left) && !isTyped(right)

export const SAMPLE_ADVICE = 'the first rows suggested that type, so declare the column in `columns`, or CAST it'
