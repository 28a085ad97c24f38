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

let spelled: readonly string[] = ['']

/** A text, and then its composed and decomposed forms, which look the same and so all count as a match. */
export function spellingsOf(text: string): readonly string[] {
  // Row after row asks for the same ones.
  if (text !== spelled[0])
    spelled = isAscii(text) ? [text] : [...new Set([text, text.normalize('NFC'), text.normalize('NFD')])]
  return spelled
}

const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text)

/** Half a surrogate pair has no UTF-8 form. */
export const hasUtf8 = (text: string): boolean => text.isWellFormed()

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
