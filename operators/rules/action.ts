import type { Input } from '../../lib/component/operator.js'
import { type Column, namesOf, schemaWith } from '../../lib/component/schema.js'
import type { Batch } from '../../lib/data/batch.js'
import { namesMatching } from '../../lib/data/names.js'
import type { Fail } from '../../lib/data/problem.js'
import { withColumn } from '../../lib/data/spellings.js'
import { newNumbers, type Rows } from '../../lib/data/vector.js'
import type { Action, Locate, Outcome } from './rule-set.js'
import { quoteName } from './wording.js'

/** A hidden column that marks the rows which an action is for. */
const CHOSEN = '_ruleengine_chosen'

export interface CompiledAction {
  on: Outcome
  column: Column
  /** Sets the column in some rows. The others keep what they had, or else get null. */
  apply(batch: Batch, rows: Rows, fail: Fail): Batch
}

/** An action is `IIF(chosen, value, column)`, so that old and new cells get one type as they do anywhere else. */
export function compileAction({ on, column: wanted, value }: Action, input: Input, locate: Locate): CompiledAction {
  const { text, path } = value
  // By itself first, so that a fault is marked where it stands, and its brackets are known to pair.
  input.locating((expression) => locate(path, expression)).compileColumn(wanted, text)

  const [name = wanted] = namesMatching(wanted, namesOf(input.schema))
  const known = input.schema.columns.find((column) => column.name === name)
  // Records may bring a field of this name, but it is no slip if none does.
  const mayLack = known ? known.presumed || known.type === 'json' : input.schema.openAt !== undefined
  const schema = mayLack ? schemaWith(input.schema, { type: 'json', ...known, name, presumed: false }) : input.schema
  const before = mayLack ? `COALESCE(${quoteName(name)}, NULL)` : known ? quoteName(name) : 'NULL'
  const { column, run } = input
    .with({ ...schema, hidden: [...(schema.hidden ?? []), { name: CHOSEN, type: 'bool' }] })
    .locating(() => locate(path, { text, place: { start: 0, end: text.length } }))
    .compileColumn(name, `IIF(${CHOSEN}, ${text}\n, ${before})`)

  return {
    on,
    column,
    apply(batch, rows, fail) {
      const chosen = newNumbers('bool', batch.size)
      mark(chosen.values.fill(0), rows)
      return withColumn(batch, name, run({ ...batch, hidden: new Map(batch.hidden).set(CHOSEN, chosen) }, fail))
    },
  }
}

function mark(values: Float64Array, rows: Rows): void {
  for (let i = 0; i < rows.length; i++) values[rows[i]] = 1
}
