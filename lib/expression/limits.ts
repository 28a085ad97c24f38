import { ExpressionError, type Place } from './scope.js'

/** Characters in one expression. */
export const MAX_LENGTH = 1_000_000

/** Brackets, calls and operators inside one another. A run of one operator, such as `a OR b OR c`, is one level. */
export const MAX_DEPTH = 200

/** Terms in a run of operators, branches of a CASE, or arguments of a call. An IN list is bound only by length. */
export const MAX_TERMS = 10_000

/** UTF-16 units in a computed text: as many as a record may have bytes. */
export const MAX_TEXT = 64 << 20

/** UTF-16 units in each text given to LEVENSHTEIN, whose time grows with the product of the two. */
export const MAX_EDIT_LENGTH = 10_000

export function checkDepth(depth: number, place: Place): void {
  if (depth <= MAX_DEPTH) return
  const hint = 'Compute its inner parts as columns of their own, with derive.'
  throw new ExpressionError(`the expression is nested more than ${MAX_DEPTH} levels deep`, place, hint)
}

export function checkTerms(count: number, place: Place): void {
  if (count <= MAX_TERMS) return
  const hint = 'Use IN for a long list of values, or a lookup for a long table of them.'
  throw new ExpressionError(`there are more than ${MAX_TERMS} terms in a row`, place, hint)
}
