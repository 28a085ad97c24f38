import { Cell } from '../../data/cell.js'
import { convert } from '../../data/convert.js'
import { dateReadings } from '../../data/parse-date.js'
import { isNumber } from '../../data/parse-number.js'
import { Problem, quoted } from '../../data/problem.js'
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
import { constantAs, type Decoded, decode, decodeConstant, markNulls } from './decode.js'
import { newTruths } from './logic.js'
import {
  comparedAs,
  dependsOnCells,
  isTyped,
  mayHoldValues,
  notationOf,
  SAMPLE_ADVICE,
  type Settled,
} from './reading.js'
import { type Frame, shared, storageOf, type Term, type Test } from './term.js'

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
  return decodeConstant(term, type, notationOf(other))
}

export function compare(left: Term, right: Term, question: Question): Test {
  if (dependsOnCells(left, right)) return byKind([left, right], ([a, b]) => compare(a, b, question))
  const type = comparedAs(left, right, question.ordered)
  if (type === 'text') {
    const inDoubt = mayHoldValues(left, right, question.ordered)
    return inDoubt ? compareInDoubt(shared(left), shared(right), question) : compareAsText(left, right, question)
  }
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

/** Leaves out cells with no digit where that takes no decoding. */
function rowsWithDigit(vector: Vector, rows: Rows): Rows {
  if (vector.kind !== 'spans') return rows
  const cell = new Cell(vector)
  return rows.filter((row) => {
    cell.seek(row)
    for (let at = cell.start; at < cell.end; at++) if ((cell.bytes[at] - 0x30) >>> 0 <= 9) return true
    return false
  })
}

/** What two texts are both spellings of. Digits alone may be codes, which are equal only as text. */
function commonType(texts: string[], ordered: boolean): 'number' | 'timestamp' | undefined {
  if (!ordered && texts.every((text) => /^\d+$/.test(text))) return undefined
  if (texts.every(isNumber)) return 'number'
  const dates = texts.map(dateReadings)
  if (!ordered) return dates.every((date) => date && !date.shortYear) ? 'timestamp' : undefined
  // Only ISO dates keep their order as text, which makes `>= '2024-03'` right for them alone.
  const isUnordered = (text: string, side: number) => dates[side] && !/^\d{4}-\d\d-\d\d|^\d{8}/.test(text)
  return dates.every(Boolean) || texts.some(isUnordered) ? 'timestamp' : undefined
}

/**
 * Compares as text, except in rows where both cells are dates, which compare as dates, or numbers, which fail their
 * row if they would give another answer: in a column of text they may be either codes or amounts.
 */
function compareInDoubt(left: Term, right: Term, question: Question): Test {
  const asTexts = compareAsText(left, right, question)
  const notations = [notationOf(left), notationOf(right)]
  const column = left.column ?? right.column

  function truthOf(texts: string[], textTruth: number): number | Problem {
    const type = commonType(texts, question.ordered)
    if (!type) return textTruth
    const values = texts.map((text, side) => convert(text, 'text', type, notations[side]))
    const problem = values.find((value) => value instanceof Problem)
    if (problem) return problem
    const truth = question.outcomes[1 + Math.sign(comparatorOf(type)(values[0] as never, values[1] as never))]
    if (type === 'timestamp' || truth === textTruth) return truth
    const why = 'compare one way as numbers and another as text, and the first rows did not show which they are'
    const advice = 'declare the column in `columns`, or CAST it'
    return new Problem('ambiguous_comparison', `${texts.map(quoted).join(' and ')} ${why}; ${advice}`)
  }

  return (frame, rows) => {
    const truths = asTexts(frame, rows)
    const [a, b] = [left.run(frame, rows), right.run(frame, rows)]
    const doubtful = rowsWithDigit(b, rowsWithDigit(a, rows))
    if (doubtful.length === 0) return truths
    const [lefts, rights] = [asText(a, doubtful, frame).values, asText(b, doubtful, frame).values]
    for (const row of doubtful) {
      const [one, other] = [lefts[row], rights[row]] as (string | null)[]
      if (!one || !other || one === other) continue
      const truth = truthOf([one, other], truths[row])
      if (truth instanceof Problem) frame.fail(row, column ? truth.in(column) : truth)
      else truths[row] = truth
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
