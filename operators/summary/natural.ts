import { type Fail, Problem } from '../../lib/data/problem.js'
import type { Notation, NumericType, Type } from '../../lib/data/types.js'
import { SAMPLE_ADVICE } from '../../lib/expression/compiler/reading.js'

/** What untyped cells are put in order as. Gives nothing for text. A later fraction does not spoil whole numbers. */
export function orderedAs(notation: Notation | undefined, formerType?: Type): NumericType | undefined {
  if (formerType === 'decimal' || formerType === 'date') return formerType
  // Numbers would be silently misordered as text, whereas text read as a number is a row error.
  if (notation?.unseen) return 'number'
  if (!notation || notation.natural === 'text') return undefined
  return notation.natural === 'int' ? 'number' : notation.natural
}

/** Fails a cell that contradicts its column's sample, and names the fix. */
export const failAgainstSample =
  (column: string, fail: Fail): Fail =>
  (row, problem) => {
    const hasAdvice = problem.message.includes('; ')
    fail(row, (hasAdvice ? problem : new Problem(problem.code, `${problem.message}; ${SAMPLE_ADVICE}`)).in(column))
  }
