import type { Input } from '../../lib/component/operator.js'
import { type Column, namesOf, schemaWith } from '../../lib/component/schema.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { namesMatching, quoteName } from '../../lib/data/names.js'
import type { Fail } from '../../lib/data/problem.js'
import { rowsMarked } from '../../lib/data/rows.js'
import { allocate } from '../../lib/data/scratch.js'
import { withColumn } from '../../lib/data/spellings.js'
import type { Type } from '../../lib/data/types.js'
import { newNumbers, type Rows } from '../../lib/data/vector.js'
import type { Action, Locate, Outcome } from './rule-set.js'

/** A hidden column that marks the rows which an action is for. */
const CHOSEN = '_ruleengine_chosen'

export interface CompiledAction {
  on: Outcome
  column: Column
  /** Sets the column in some rows. The others keep what they had, or else get null. */
  apply(batch: Batch, rows: Rows, fail: Fail): Batch
}

const isLoose = (type: Type | undefined) => type === 'untyped' || type === 'json'

/** An action is `IIF(chosen, value, column)`, so that old and new cells are typed as they would be anywhere else. */
export function compileAction({ on, column: wanted, value }: Action, input: Input, locate: Locate): CompiledAction {
  const { text, path } = value
  // By itself first, so that a fault is marked where it stands, and its brackets are known to pair.
  input.locating((expression) => locate(path, expression)).compileColumn(wanted, text)

  const [name = wanted] = namesMatching(wanted, namesOf(input.schema))
  const known = input.schema.columns.find((column) => column.name === name)
  // Records may bring a field of this name, but it is no slip if none does.
  const old = known || input.schema.openAt ? { name, type: 'json' as const, ...known, presumed: false } : undefined
  const schema = old ? schemaWith(input.schema, old) : input.schema
  const within = input
    .with({ ...schema, hidden: [...(schema.hidden ?? []), { name: CHOSEN, type: 'bool' }] })
    .locating(() => locate(path, { text, place: { start: 0, end: text.length } }))
  const before = known && !known.presumed ? quoteName(name) : old ? `COALESCE(${quoteName(name)}, NULL)` : 'NULL'
  const { column, run } = within.compileColumn(name, `IIF(${CHOSEN}, ${text}\n, ${before})`)
  if (!isLoose(old?.type) || isLoose(column.type)) {
    return { on, column, apply: (batch, rows, fail) => withColumn(batch, name, run(choosing(batch, rows), fail)) }
  }

  // A cell that the action is not for must neither change nor fail its row, so the column holds cells of both kinds, as in a union.
  const oldCells = within.compileColumn(name, before).run
  return {
    on,
    column: { name, type: 'json', ...(old?.origins && { origins: old.origins }) },
    apply(batch, rows, fail) {
      const picks = allocate(Uint16Array, batch.size).fill(0)
      mark(picks, rows)
      const kept = oldCells(withRows(batch, rowsMarked(batch.rows, picks, 0)), fail)
      if (rows.length === 0) return withColumn(batch, name, kept)
      const options = [kept, run(choosing(withRows(batch, rows), rows), fail)]
      return withColumn(batch, name, { kind: 'choice', type: 'json', picks, options })
    },
  }
}

function choosing(batch: Batch, rows: Rows): Batch {
  const chosen = newNumbers('bool', batch.size)
  mark(chosen.values.fill(0), rows)
  return { ...batch, hidden: new Map(batch.hidden).set(CHOSEN, chosen) }
}

function mark(marks: Float64Array | Uint16Array, rows: Rows): void {
  for (let i = 0; i < rows.length; i++) marks[rows[i]] = 1
}
