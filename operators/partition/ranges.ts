import { Fault } from '../../lib/component/errors.js'
import type { Input, Output, Step } from '../../lib/component/operator.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { quoteName } from '../../lib/data/names.js'
import type { Fail } from '../../lib/data/problem.js'
import { matches } from '../../lib/expression/index.js'
import type { BoundColumn } from '../../lib/expression/scope.js'

export const literalOf = (bound: number | string): string =>
  typeof bound === 'number' ? String(bound) : `'${bound.replaceAll("'", "''")}'`

/** Emits each row on the link after the last bound that its key has reached. Keys compare as they do in a filter. */
export function rangeSplitter(column: BoundColumn, literals: readonly string[], input: Input) {
  const name = quoteName(column.name)
  const reaches = literals.map((literal) => input.compileCondition(`${name} >= ${literal}`))
  function halve(batch: Batch, first: number, last: number, out: Output, fail: Fail): void {
    if (first === last) out.emit(String(first), batch)
    else if (batch.rows.length > 0) {
      const middle = (first + last) >> 1
      const { met, unmet } = reaches[middle](batch, fail)
      halve(withRows(batch, unmet), first, middle, out, fail)
      halve(withRows(batch, met), middle + 1, last, out, fail)
    }
  }
  return (batch: Batch, out: Output, fail = out.fail) => halve(batch, 0, literals.length, out, fail)
}

const isQuoted = (literal: string) => literal.startsWith("'")

/** Unless the key is text, quoted bounds may be compared with it as numbers or dates, and so must rise as those too. */
function rises(low: string, high: string, { type }: BoundColumn): boolean {
  if (!matches(`${low} < ${high}`, {})) return false
  if (type === 'text' || !isQuoted(low) || !isQuoted(high)) return true
  const fallsAs = (as: string) => matches(`TRY_CAST(${low} AS ${as}) >= TRY_CAST(${high} AS ${as})`, {})
  const hasYearLast = /^'\d\d?([/.-])\d\d?\1\d{4}/.test(high)
  return !fallsAs('decimal') && !fallsAs('timestamp') && !hasYearLast
}

export function byRanges(column: BoundColumn, bounds: readonly (number | string)[], input: Input): Step {
  const literals = bounds.map(literalOf)
  const fallen = literals.findIndex((literal, at) => at > 0 && !rises(literals[at - 1], literal, column))
  if (fallen >= 0) {
    const hint = 'List them from low to high, numbers without quotes and dates as YYYY-MM-DD.'
    const message = `the bound ${literals[fallen]} is not clearly above the one before it`
    throw new Fault(message, { hint, path: ['bounds', fallen] })
  }
  return { parallel: true, push: rangeSplitter(column, literals, input) }
}
