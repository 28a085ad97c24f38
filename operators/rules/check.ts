import type { Output } from '../../lib/component/operator.js'
import { type Schema, schemaWith } from '../../lib/component/schema.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { rowsMarked } from '../../lib/data/rows.js'
import { allocate } from '../../lib/data/scratch.js'
import { cellsNamed, replaceNamed } from '../../lib/data/spellings.js'
import { type Rows, repeated, type Vector } from '../../lib/data/vector.js'
import type { CompiledSet } from './compile.js'
import { Details } from './details.js'
import { Judgement } from './judge.js'

const countNames = ['groups', 'groups_failed', 'groups_skipped', 'rules', 'rules_failed', 'actions'].map(
  (name) => `ruleengine_${name}`,
)

/** The columns of `out` and `reject`. */
export const checkedSchema = ({ schema }: CompiledSet): Schema =>
  countNames.reduce((before, name) => schemaWith(before, { name, type: 'int' }), schema)

function markFailed(rows: Rows, counts: Float64Array, marks: Uint8Array): void {
  for (let i = 0; i < rows.length; i++) marks[rows[i]] = +(counts[rows[i]] > 0)
}

/** Sends a batch's rows to `out` and `reject`, and gives its details, which are made as they are asked for. */
export function check(set: CompiledSet, batch: Batch, out: Output, wantsDetails: boolean): Iterable<Batch> {
  const { rows, size } = batch
  const details = wantsDetails ? new Details() : undefined
  const judgement = new Judgement(set, batch, out, details?.witness)
  const { batch: acted, groupsFailed, groupsSkipped, rulesFailed, actions } = judgement

  const added = new Map<string, [string, Vector]>()
  for (const { name, type } of set.unset ?? []) {
    added.set(name, [name, type === 'json' ? cellsNamed(acted, name) : repeated(type, null, size)])
  }
  const [groups, rules] = [set.groups.length, set.ruleCount].map((count) => repeated('int', count, size))
  const counts = [groups, groupsFailed, groupsSkipped, rules, rulesFailed, actions]
  for (const [index, name] of countNames.entries()) added.set(name, [name, counts[index]])
  const checked = { ...acted, columns: replaceNamed(acted, added) }

  const failed = allocate(Uint8Array, size)
  markFailed(rows, groupsFailed.values, failed)
  out.emit('out', withRows(checked, rowsMarked(rows, failed, 0)))
  out.emit('reject', withRows(checked, rowsMarked(rows, failed, 1)))
  return details?.batches(batch, set, judgement) ?? []
}
