import { type Column, type Schema, schemaWith } from '../../lib/component/schema.js'
import type { Batch } from '../../lib/data/batch.js'
import { withColumn } from '../../lib/data/spellings.js'
import { newNumbers, type Rows, valuesOf } from '../../lib/data/vector.js'
import type { CompiledRule, CompiledSet } from './compile.js'
import { type Judgement, outcomes, type Witness } from './judge.js'
import { repeatRows } from './repeat-rows.js'

const ROWS_AT_ONCE = 1 << 14

const added: Column[] = [
  { name: 'ruleengine_group', type: 'text' },
  { name: 'ruleengine_group_failed', type: 'bool' },
  { name: 'ruleengine_rule', type: 'text' },
  { name: 'ruleengine_rule_failed', type: 'bool' },
  { name: 'ruleengine_message', type: 'text' },
]

export const detailsSchema = (input: Schema): Schema => added.reduce(schemaWith, input)

/** Some rows with one outcome of a rule, and how many of them have been gone through. */
interface Cursor {
  rows: Rows
  messages: string[] | undefined
  next: number
}

/** Gathers what each rule found in one batch, and then gives a row for each input row and rule. */
export class Details {
  private readonly found = new Map<CompiledRule, { failed: Cursor; passed?: Cursor }>()

  readonly witness: Witness = (rule, seen, { met, unmet }) => {
    const failed = { rows: unmet.slice(), messages: rule.message?.(seen, unmet), next: 0 }
    const passed = rule.passMessage && { rows: met, messages: rule.passMessage(seen, met), next: 0 }
    this.found.set(rule, { failed, passed })
  };

  *batches(input: Batch, set: CompiledSet, judgement: Judgement): Generator<Batch> {
    const rows = judgement.sound(input.rows)
    const step = Math.ceil(ROWS_AT_ONCE / set.ruleCount)
    for (let start = 0; start < rows.length; start += step) {
      yield this.batchOf(input, rows.subarray(start, start + step), set, judgement)
    }
  }

  private batchOf(input: Batch, rows: Rows, { groups, ruleCount }: CompiledSet, judgement: Judgement): Batch {
    const size = rows.length * ruleCount
    const repeats = new Int32Array(size)
    const [groupIds, ruleIds, messages] = [0, 1, 2].map(() => new Array<string | null>(size).fill(null))
    const [groupFailed, ruleFailed] = [newNumbers('bool', size), newNumbers('bool', size)]
    let position = 0
    for (const group of groups) {
      const outcome = judgement.outcomes.get(group.id) as Uint8Array
      for (const rule of group.rules) {
        const { failed, passed } = this.found.get(rule) ?? {}
        for (let i = 0, at = position++; i < rows.length; i++, at += ruleCount) {
          const row = rows[i]
          const hasFailed = failed !== undefined && reaches(failed, row)
          const told = hasFailed ? failed : passed && reaches(passed, row) ? passed : undefined
          repeats[at] = row
          groupIds[at] = group.id
          ruleIds[at] = rule.id
          groupFailed.values[at] = +(outcome[row] === outcomes.failed)
          ruleFailed.values[at] = +hasFailed
          groupFailed.nulls[at] = ruleFailed.nulls[at] = +(outcome[row] === outcomes.skipped)
          messages[at] = told?.messages?.[told.next] ?? null
        }
      }
    }
    const vectors = [
      valuesOf('text', groupIds),
      groupFailed,
      valuesOf('text', ruleIds),
      ruleFailed,
      valuesOf('text', messages),
    ]
    return added.reduce((batch, { name }, index) => withColumn(batch, name, vectors[index]), repeatRows(input, repeats))
  }
}

/** Moves on to a row, and tells whether it is among these. */
function reaches(cursor: Cursor, row: number): boolean {
  const { rows } = cursor
  while (cursor.next < rows.length && rows[cursor.next] < row) cursor.next++
  return cursor.next < rows.length && rows[cursor.next] === row
}
