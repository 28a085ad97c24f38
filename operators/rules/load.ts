import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { Fault, messageOf } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { Findings } from './findings.js'
import { type Options, optionsOfSheet } from './options.js'
import { parseRuleSet } from './parse.js'
import type { RuleSet } from './rule-set.js'
import { readSheet } from './sheet.js'

/** A rule set as plain data, with the faults that were found in making it. */
export interface Draft {
  data: unknown
  findings: Findings
}

/** What is sound in a rule set, and the faults of the rest. */
export interface Loaded {
  set: RuleSet
  findings: Findings
  /** What `stampOf` gave just before the file was read. */
  stamp: string | undefined
}

/** A text that changes whenever the rule file does, or nothing if the rules are in no file. */
export async function stampOf({ rules }: Options, { directory }: Host): Promise<string | undefined> {
  if (typeof rules.value !== 'string') return undefined
  const stats = await stat(resolve(directory, rules.value)).catch(() => undefined)
  return stats?.isFile() ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ') : undefined
}

export async function loadRuleSet(options: Options, host: Host): Promise<Loaded> {
  const stamp = await stampOf(options, host)
  const { data, findings } = await draftOf(options, host)
  return { set: parseRuleSet(data, findings), findings, stamp }
}

async function draftOf(options: Options, host: Host): Promise<Draft> {
  const given = options.rules.value
  const ofSheet = optionsOfSheet(options)
  if (typeof given === 'string' && !/\.(ya?ml|json)$/i.test(given)) return readSheet(given, ofSheet, host)
  const [stray] = Object.keys(ofSheet)
  if (stray) throw new Fault(`unknown option ${stray}`, { path: [stray], hint: 'The options are asOf and refresh.' })
  if (typeof given === 'string') return readYaml(given, host)
  return { data: given, findings: new Findings((path, expression) => ({ path: ['rules', ...path], expression })) }
}

async function readYaml(name: string, { directory }: Host): Promise<Draft> {
  const { readYamlFile } = await import('../../lib/component/yaml/file.js')
  // Every value is an expression, a name or a date, so 1.50 and 007 must stay as they were written.
  const reading = { name, noun: 'rule set', schema: 'failsafe' } as const
  const { document, locator } = await readYamlFile(resolve(directory, name), reading)
  const findings = new Findings((path, expression) => ({ excerpt: locator.find(path, expression), expression }))
  try {
    return { data: document.toJS(), findings }
  } catch (thrown) {
    throw new Fault(`${name}: ${messageOf(thrown)}`)
  }
}
