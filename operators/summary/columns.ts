import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'
import { namesOf } from '../../lib/component/schema.js'
import { namesMatching } from '../../lib/data/names.js'
import type { BoundColumn } from '../../lib/expression/scope.js'
import { fieldInside } from './field-inside.js'

export const hasColumn = (input: Input, name: string): boolean => namesMatching(name, namesOf(input.schema)).length > 0

/** Whether a list of columns is `*`, which stands for all of them. */
export const isEveryColumn = (names: readonly string[]): boolean => names.length === 1 && names[0] === '*'

/** SQL would take an expression or a list here, and "unknown column" would not say what to do instead. */
function plainColumn(input: Input, entry: string): BoundColumn {
  try {
    return input.column(entry)
  } catch (thrown) {
    if (!(thrown instanceof Fault && /[,(]/.test(entry))) throw thrown
    const advice = entry.includes('(') ? 'To use an expression, derive it first.' : 'Give several columns as a list.'
    throw new Fault(thrown.message, { ...thrown.details, hint: `${thrown.details.hint ?? ''} ${advice}`.trim() })
  }
}

/** A column, or for `a.b` a field inside one. */
export function columnOrField(input: Input, entry: string): BoundColumn {
  const [first, ...path] = entry.split('.')
  const isNested = path.length > 0 && !hasColumn(input, entry) && (hasColumn(input, first) || input.schema.openAt)
  return isNested ? fieldInside(input.column(first), path, entry) : plainColumn(input, entry)
}
