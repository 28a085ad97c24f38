import { read } from '../../data/read.js'
import { isNumeric } from '../../data/types.js'
import type { Numbers, Rows, Values, Vector } from '../../data/vector.js'
import { type Matcher, matchSpans, matchValues } from '../kernels/match.js'
import {
  boundOf,
  comparatorOf,
  compareTexts,
  orderAgainst,
  orderNumbers,
  orderSpans,
  orderValues,
  spansOfText,
} from '../kernels/order.js'
import { FALSE, LEFT_NULL, nullStanding, type Outcomes, TRUE, UNKNOWN } from '../kernels/outcomes.js'
import { textSet } from '../kernels/text-set.js'
import type { Comparator } from '../syntax/tree.js'
import { byKind } from './by-kind.js'
import { constantAs, type Decoded, decode, markNulls, orRefuse } from './decode.js'
import { newTruths } from './logic.js'
import { comparedAs, dependsOnCells, isTyped, notationOf, SAMPLE_ADVICE, type Settled } from './reading.js'
import { constant, type Frame, storageOf, type Term, type Test } from './term.js'

export type NullOrder = 'first' | 'last'

/** What a comparison asks. */
export interface Question {
  outcomes: Outcomes
  /** Whether it tells less from greater. If so, columns are read as numbers and dates more readily. */
  ordered: boolean
  /** Whether an untyped blank is null, and not the empty text. */
  blankIsNull: boolean
}

/** The truth of each operator when its left side is less, equal and greater. */
const operatorTruths: Record<Comparator, [number, number, number]> = {
  '=': [FALSE, TRUE, FALSE],
  '<>': [TRUE, FALSE, TRUE],
  '<': [TRUE, FALSE, FALSE],
  '<=': [TRUE, TRUE, FALSE],
  '>': [FALSE, FALSE, TRUE],
  '>=': [FALSE, TRUE, TRUE],
  'IS DISTINCT FROM': [TRUE, FALSE, TRUE],
}

export function questionOf(operator: Comparator, nullOrder?: NullOrder): Question {
  const [less, equal, greater] = operatorTruths[operator]
  const nullIsValue = operator === 'IS DISTINCT FROM'
  const ranked = nullOrder === 'last' ? [greater, less, equal] : [less, greater, equal]
  const withNulls = nullOrder || nullIsValue ? ranked : [UNKNOWN, UNKNOWN, UNKNOWN]
  const ordered = less !== greater
  return { outcomes: Uint8Array.of(less, equal, greater, ...withNulls), ordered, blankIsNull: ordered || nullIsValue }
}

/** A term read as the type that it and `other` are compared as. */
export function decodeBeside(term: Term, other: Term, type: Settled): Decoded {
  if (term.type !== 'literal' || type === 'text') {
    return decode(term, type, isTyped(term) || isTyped(other) ? undefined : SAMPLE_ADVICE)
  }
  return decode(constant(type, orRefuse(constantAs(term, type, notationOf(other)), term.place), term.place), type)
}

export function compare(left: Term, right: Term, question: Question): Test {
  if (dependsOnCells(left, right)) return byKind([left, right], ([a, b]) => compare(a, b, question))
  const type = comparedAs(left, right, question.ordered)
  if (type === 'text') return compareAsText(left, right, question)
  return compareDecoded(decodeBeside(left, right, type), decodeBeside(right, left, type), question)
}

const isFixed = ({ constant }: Term) => constant !== undefined && constant.value !== null

function compareDecoded(left: Decoded, right: Decoded, question: Question): Test {
  if (isFixed(left) && !isFixed(right)) return compareDecoded(right, left, mirrored(question))
  const { outcomes } = question
  const type = storageOf(left.type)
  const bound = isNumeric(type) && isFixed(right) ? boundOf(right.constant?.value, type) : undefined
  const comparator = comparatorOf(left.type as Settled)
  return (frame, rows) => {
    const a = left.run(frame, rows)
    const truths = newTruths(frame.size)
    if (a.kind === 'values') orderValues(a, right.run(frame, rows) as Values, comparator, rows, outcomes, truths)
    else if (bound) orderAgainst(a, bound, rows, outcomes, truths)
    else orderNumbers(a, right.run(frame, rows) as Numbers, rows, outcomes, truths)
    return truths
  }
}

function textOf(term: Term): string | undefined {
  return (term.constant && (constantAs(term, 'text') as string | null)) ?? undefined
}

function mirrored(question: Question): Question {
  const [less, equal, greater, leftNull, rightNull, bothNull] = question.outcomes
  return { ...question, outcomes: Uint8Array.of(greater, equal, less, rightNull, leftNull, bothNull) }
}

const asText = (vector: Vector, rows: Rows, { size, fail }: Frame) => read(vector, 'text', rows, size, fail)

function compareAsText(left: Term, right: Term, question: Question): Test {
  const text = textOf(right)
  if (text === undefined && textOf(left) !== undefined) return compareAsText(right, left, mirrored(question))
  if (text !== undefined && !question.ordered) return matchText(left, textSet([text]), question)
  const { outcomes, blankIsNull } = question
  const fixed = text === undefined ? undefined : spansOfText(text)
  return (frame, rows) => {
    const a = left.run(frame, rows)
    const b = fixed && a.kind === 'spans' ? fixed : right.run(frame, rows)
    const truths = newTruths(frame.size)
    if (a.kind === 'spans' && b.kind === 'spans') orderSpans(a, b, rows, outcomes, truths)
    else orderValues(asText(a, rows, frame), asText(b, rows, frame), compareTexts, rows, outcomes, truths)
    if (blankIsNull && (mayBeBlank(a) || mayBeBlank(b))) {
      const [leftNulls, rightNulls] = [a, b].map((vector) => markNulls(vector, rows, newTruths(frame.size)))
      for (const row of rows) {
        if (leftNulls[row] | rightNulls[row]) truths[row] = outcomes[nullStanding(leftNulls[row], rightNulls[row])]
      }
    }
    return truths
  }
}

const mayBeBlank = (vector: Vector) => vector.type === 'untyped' || vector.kind === 'choice'

/** Tests a term's text, in its bytes where it has not been decoded. A match counts as equality. */
export function matchText(term: Term, matcher: Matcher, { outcomes, blankIsNull }: Question): Test {
  return (frame, rows) => {
    const vector = term.run(frame, rows)
    const truths = newTruths(frame.size)
    if (vector.kind === 'spans') matchSpans(vector, matcher, rows, outcomes, truths)
    else matchValues(asText(vector, rows, frame), matcher, rows, outcomes, truths)
    if (blankIsNull && mayBeBlank(vector)) {
      const nulls = markNulls(vector, rows, newTruths(frame.size))
      for (const row of rows) if (nulls[row]) truths[row] = outcomes[LEFT_NULL]
    }
    return truths
  }
}
