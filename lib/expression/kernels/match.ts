import { Cell } from '../../data/cell.js'
import type { Rows, Spans, Values } from '../../data/vector.js'
import { LEFT_NULL, type Outcomes } from './outcomes.js'

/** A test of text, such as a LIKE pattern or an IN list. */
export interface Matcher {
  matches(text: string): boolean
  /** The same test on UTF-8, if it has such a form. */
  bytes?: ByteMatcher
}

export interface ByteMatcher {
  /** Whether what it looks for has a double quote. If not, the doubled quotes of CSV cannot mislead it. */
  seeksQuote: boolean
  matches(cell: Cell): boolean
}

export function matchValues({ values }: Values, matcher: Matcher, rows: Rows, outcomes: Outcomes, truths: Uint8Array) {
  for (let i = 0; i < rows.length; i++) {
    const text = values[rows[i]]
    truths[rows[i]] = outcomes[typeof text === 'string' ? +matcher.matches(text) : LEFT_NULL]
  }
}

/** `matchValues` without decoding, but for the cells whose escapes could change the answer. */
export function matchSpans(spans: Spans, matcher: Matcher, rows: Rows, outcomes: Outcomes, truths: Uint8Array) {
  const escapesMatter = spans.syntax === 'json' || matcher.bytes?.seeksQuote === true
  matchCells(new Cell(spans), matcher, escapesMatter, rows, outcomes, truths)
}

function matchCells(
  cell: Cell,
  matcher: Matcher,
  escapesMatter: boolean,
  rows: Rows,
  outcomes: Outcomes,
  truths: Uint8Array,
) {
  const { bytes } = matcher
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    if (!cell.seek(row)) truths[row] = outcomes[LEFT_NULL]
    else if (!bytes || (escapesMatter && cell.isEscaped())) truths[row] = outcomes[+matcher.matches(cell.text())]
    else truths[row] = outcomes[+bytes.matches(cell)]
  }
}
