// From a rule set as it was written to one that can be compiled. What is faulty is noted and left out.

import { convert } from '../../lib/data/convert.js'
import { foldName, suggestName } from '../../lib/data/names.js'
import { isRow, type Row } from '../../lib/data/objects.js'
import { Problem, quoted } from '../../lib/data/problem.js'
import { inOrderOfDependence } from './dependencies.js'
import type { Findings } from './findings.js'
import type { Action, Combination, Group, Outcome, Path, Rule, RuleSet, Written } from './rule-set.js'
import { RULE_SET_VERSION } from './rule-set.js'

const MOST_RULES = 10_000
const DEEPEST = 50

const setKeys = ['version', 'description', 'groups']
const groupKeys = ['id', 'description', 'validFrom', 'validUntil', 'dependsOn', 'all', 'any', 'onPass', 'onFail']
const subgroupKeys = ['id', 'description', 'all', 'any']
const ruleKeys = ['id', 'description', 'check', 'message', 'passMessage']

const isAbsent = (value: unknown) => value === undefined || value === null || value === ''

export const parseRuleSet = (data: unknown, findings: Findings): RuleSet => new Parser(findings).set(data)

class Parser {
  private items = 0

  constructor(private readonly findings: Findings) {}

  set(data: unknown): RuleSet {
    const { findings } = this
    const version = isRow(data) ? data.version : undefined
    if (!isAbsent(version) && Number(version) !== RULE_SET_VERSION) {
      const hint = `This Millrace reads version ${RULE_SET_VERSION}. A later format needs a later Millrace.`
      return findings.add(['version'], `the rule set has format version ${version}`, hint) ?? []
    }
    const set = this.mapping(data, [], 'a rule set, which has "groups:" at the top', setKeys)
    const listed = set ? this.list(set.groups, ['groups'], 'groups') : []
    const groups = listed.flatMap((group, index) => this.group(group, ['groups', index]) ?? [])
    return inOrderOfDependence(groups, findings)
  }

  private group(given: unknown, path: Path): Group | undefined {
    const group = this.mapping(given, path, 'a group, with an id and all or any', groupKeys)
    if (!group) return undefined
    const id = this.text(group, 'id', path)?.text.trim()
    if (isAbsent(group.id)) this.findings.add(path, 'the group has no id')
    const validFrom = this.day(group, 'validFrom', path) ?? Number.NEGATIVE_INFINITY
    const validUntil = this.day(group, 'validUntil', path) ?? Number.POSITIVE_INFINITY
    if (validUntil < validFrom) this.findings.add([...path, 'validUntil'], 'the group ends before it starts')
    return {
      id: id ?? path.join('.'),
      path,
      validFrom,
      validUntil,
      dependsOn: this.dependencies(group.dependsOn, [...path, 'dependsOn']),
      ...this.combination(group, path, new Set(), 1),
      actions: [...this.actions(group, 'onPass', path), ...this.actions(group, 'onFail', path)],
    }
  }

  private combination(holder: Row, path: Path, ids: Set<string>, depth: number): Combination {
    const needs = holder.any === undefined ? 'all' : 'any'
    if (holder.all !== undefined && holder.any !== undefined) {
      this.findings.add([...path, 'any'], 'all and any stand side by side', 'Make one an item of the other.')
    }
    if (depth > DEEPEST) this.findings.add(path, `all and any are nested more than ${DEEPEST} levels deep`)
    const listed = depth > DEEPEST ? [] : this.list(holder[needs], [...path, needs], 'rules under all or any')
    const items = listed.flatMap((item, index) => this.item(item, [...path, needs, index], ids, depth) ?? [])
    return { needs, items }
  }

  private item(given: unknown, path: Path, ids: Set<string>, depth: number): Rule | Combination | undefined {
    if (++this.items === MOST_RULES + 1)
      this.findings.add(path, `there are more than ${MOST_RULES} rules and subgroups`)
    if (this.items > MOST_RULES) return undefined
    const isSubgroup = isRow(given) && ('all' in given || 'any' in given)
    const item = this.mapping(given, path, 'a rule, with an id and a check', isSubgroup ? subgroupKeys : ruleKeys)
    if (!item || isSubgroup) return item && this.combination(item, path, ids, depth + 1)

    if (isAbsent(item.check)) return this.findings.add(path, 'the rule has no check')
    const check = this.text(item, 'check', path)
    if (!check) return undefined
    const id = (this.text(item, 'id', path) ?? check).text.trim()
    if (ids.has(foldName(id))) this.findings.add([...path, 'id'], `the group already has a rule ${id}`)
    ids.add(foldName(id))
    return { id, check, message: this.text(item, 'message', path), passMessage: this.text(item, 'passMessage', path) }
  }

  private dependencies(given: unknown, path: Path): Group['dependsOn'] {
    const wanted = isAbsent(given) ? {} : this.mapping(given, path, 'groups with outcomes, as in { basics: passed }')
    return Object.entries(wanted ?? {}).flatMap(([group, written]) => {
      const outcome = foldName(String(written))
      if (outcome === 'passed' || outcome === 'failed') return { group, outcome: outcome as Outcome }
      return this.findings.add([...path, group], `expected passed or failed, but found ${quoted(outcome)}`) ?? []
    })
  }

  private actions(group: Row, key: 'onPass' | 'onFail', above: Path): Action[] {
    const path = [...above, key]
    const given = isAbsent(group[key]) ? {} : this.mapping(group[key], path, 'columns, each with an expression')
    return Object.entries(given ?? {}).flatMap(([column, written]) => {
      if (isAbsent(written)) {
        return this.findings.add([...path, column], `${column} has no expression`, 'To empty it, write "NULL".') ?? []
      }
      const value = this.text(given as Row, column, path)
      return value ? { on: key === 'onPass' ? 'passed' : 'failed', column, value } : []
    })
  }

  private day(group: Row, key: string, path: Path): number | undefined {
    const given = group[key] instanceof Date ? group[key].toJSON() : this.text(group, key, path)?.text.trim()
    const day =
      given === undefined ? undefined : convert(String(given).replace(/T00:00:00(\.0+)?Z$/, ''), 'text', 'date')
    if (!(day instanceof Problem)) return day as number | undefined
    return this.findings.add([...path, key], `cannot tell which day ${quoted(String(given))} is`, 'Write YYYY-MM-DD.')
  }

  private text(holder: Row, key: string, above: Path): Written | undefined {
    const [value, path] = [holder[key], [...above, key]]
    if (isAbsent(value)) return undefined
    if (Object(value) !== value) return { text: String(value), path }
    return this.findings.add(path, `${key} must be text`, 'In YAML, put a value that starts with { or [ in quotes.')
  }

  private list(given: unknown, path: Path, what: string): unknown[] {
    if (Array.isArray(given) && given.length > 0) return given
    return this.findings.add(path, `expected a list of one or more ${what}`) ?? []
  }

  private mapping(given: unknown, path: Path, what: string, keys?: string[]): Row | undefined {
    if (!isRow(given)) return this.findings.add(path, `expected ${what}`)
    for (const key of Object.keys(given)) {
      if (keys && !keys.includes(key))
        this.findings.add([...path, key], `unknown key ${key}`, suggestName(key, keys, 'keys'))
    }
    return given
  }
}
