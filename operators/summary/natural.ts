import type { Column } from '../../lib/component/schema.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import type { Notation, NumericType } from '../../lib/data/types.js'
import { SAMPLE_ADVICE } from '../../lib/expression/compiler/reading.js'

/** The types whose values JavaScript spells as strings. */
const spelledTypes = ['decimal', 'timestamp', 'date'] as const

/** What untyped cells are put in order as. Gives nothing for text. A later fraction does not spoil whole numbers. */
export function orderedAs(
  notation: Notation | undefined,
  { formerType, unites = [] }: Pick<Column, 'formerType' | 'unites'>,
): NumericType | undefined {
  const types = [formerType, ...unites.map((part) => part.formerType ?? part.type)]
  if (!formerType && unites.some(({ type }) => type === 'text')) return undefined
  const spelled = spelledTypes.find((type) => types.includes(type))
  if (spelled) return spelled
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
