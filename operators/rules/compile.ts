import type { Condition, Input } from '../../lib/component/operator.js'
import { type Column, type Schema, schemaWith } from '../../lib/component/schema.js'
import type { Batch } from '../../lib/data/batch.js'
import type { Fail } from '../../lib/data/problem.js'
import type { Vector } from '../../lib/data/vector.js'
import { type CompiledAction, compileAction } from './action.js'
import type { Findings } from './findings.js'
import type { Combination, Group, Rule, RuleSet } from './rule-set.js'
import { compileWording, type Wording } from './wording.js'

export interface CompiledRule {
  id: string
  test: Condition
  message?: Wording
  passMessage?: Wording
}

export interface CompiledGroup extends Omit<Group, 'items' | 'actions'>, Combination<CompiledRule> {
  /** The leaves of `items`, in order. */
  rules: CompiledRule[]
  actions: CompiledAction[]
}

export interface CompiledSet {
  groups: CompiledGroup[]
  ruleCount: number
  /** The input's columns after every action. */
  schema: Schema
  /** Columns that only the set which this one replaced had actions for. */
  unset?: Column[]
  /** Gives the day on which each row is judged. */
  day(batch: Batch, fail: Fail): Vector
}

/** Compiles what it can, and adds the faults of the rest to `findings`. */
export function compileRuleSet(set: RuleSet, asOf: string | undefined, input: Input, findings: Findings): CompiledSet {
  const { locate } = findings
  let current = input

  function compileRule({ id, check, message, passMessage }: Rule): CompiledRule {
    const located = current.locating((expression) => locate(check.path, expression))
    return {
      id,
      test: findings.attempt(() => located.compileCondition(check.text)) as Condition,
      message: message && compileWording(message, current, findings),
      passMessage: passMessage && compileWording(passMessage, current, findings),
    }
  }

  function compileItems({ needs, items }: Combination): Combination<CompiledRule> {
    return { needs, items: items.map((item) => ('needs' in item ? compileItems(item) : compileRule(item))) }
  }

  const groups = set.map((group): CompiledGroup => {
    const combination = compileItems(group)
    const actions = group.actions.flatMap((action) => {
      const compiled = findings.attempt(() => compileAction(action, current, locate))
      current = current.with(schemaWith(current.schema, compiled?.column ?? { name: action.column, type: 'json' }))
      return compiled ?? []
    })
    return { ...group, ...combination, rules: rulesIn(combination), actions }
  })
  const ruleCount = groups.reduce((count, { rules }) => count + rules.length, 0)
  const day = findings.attempt(() => compileDay(asOf ?? 'CURRENT_DATE', input)) as CompiledSet['day']
  return { groups, ruleCount, schema: current.schema, day }
}

const rulesIn = ({ items }: Combination<CompiledRule>): CompiledRule[] =>
  items.flatMap((item) => ('needs' in item ? rulesIn(item) : item))

function compileDay(text: string, input: Input): CompiledSet['day'] {
  input.compileColumn('asOf', text)
  const whole = { path: ['asOf'], expression: { text, place: { start: 0, end: text.length } } }
  return input.locating(() => whole).compileColumn('asOf', `CAST(${text}\n AS date)`).run
}
