import type { SourceOptions } from './end-options.js'

/** A rule set as plain data, with the keys of its YAML form. */
export interface RuleSet {
  version?: 1
  description?: string
  groups: readonly RuleGroup[]
}

export interface Rule {
  /** Unique within its group. The default is the check itself. */
  id?: string
  description?: string
  /** A condition. The rule fails unless it is true. */
  check: string
  /** For `details`, when the rule fails. `{total}` quotes a column or an expression. */
  message?: string
  /** The same, when it passes. */
  passMessage?: string
}

export type RuleCombination = { id?: string; description?: string } & (
  | { all: readonly (Rule | RuleCombination)[] }
  | { any: readonly (Rule | RuleCombination)[] }
)

export type RuleGroup = RuleCombination & {
  id: string
  /** `YYYY-MM-DD`. Both days count, and on any other the group is skipped. */
  validFrom?: string | Date
  validUntil?: string | Date
  /** The group is skipped unless each of these had that outcome. */
  dependsOn?: Record<string, 'passed' | 'failed'>
  /** Expressions by column name, as for `derive`. */
  onPass?: Record<string, string | number | boolean>
  onFail?: Record<string, string | number | boolean>
}

/** Any option that is not listed here is for reading a sheet, as for `from`. */
export interface RulesOptions extends SourceOptions {
  /** An expression for the day on which groups must be valid. The default is today, in UTC. */
  asOf?: string
  /** False keeps an endless flow from taking in a changed rule file. */
  refresh?: boolean
}

/** What `rules` adds to the rows of `out` and `reject`. */
export interface RuleCounts {
  ruleengine_groups: number
  ruleengine_groups_failed: number
  ruleengine_groups_skipped: number
  ruleengine_rules: number
  ruleengine_rules_failed: number
  ruleengine_actions: number
}

/** What it adds to the rows of `details`. Both outcomes are null where the group was skipped. */
export interface RuleDetail {
  ruleengine_group: string
  ruleengine_group_failed: boolean | null
  ruleengine_rule: string
  ruleengine_rule_failed: boolean | null
  ruleengine_message: string | null
}
