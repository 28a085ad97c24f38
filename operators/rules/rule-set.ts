import type { FaultDetails } from '../../lib/component/errors.js'

/** The version of the rule set format. A set that states none is version 1. */
export const RULE_SET_VERSION = 1

/** Leads to a value in a rule set's plain data. */
export type Path = readonly (string | number)[]

/** Says where a value stands in its file, sheet or job, and where in that value an expression is at fault. */
export type Locate = (path: Path, expression?: FaultDetails['expression']) => FaultDetails

/** An expression or a message. */
export interface Written {
  text: string
  path: Path
}

export type Outcome = 'passed' | 'failed'

export interface Rule {
  id: string
  check: Written
  message?: Written
  passMessage?: Written
}

export interface Combination<Leaf = Rule> {
  needs: 'all' | 'any'
  items: (Leaf | Combination<Leaf>)[]
}

export interface Action {
  on: Outcome
  column: string
  value: Written
}

export interface Group extends Combination {
  id: string
  path: Path
  /** In days since 1970. Both count, and either may be infinite. */
  validFrom: number
  validUntil: number
  dependsOn: { group: string; outcome: Outcome }[]
  actions: Action[]
}

/** Plain data, for every thread to compile. Each group comes after those that it depends on. */
export type RuleSet = readonly Group[]
