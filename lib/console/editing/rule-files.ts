import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { Fault } from '../../component/errors.js'
import { parseYaml } from '../../component/yaml/file.js'
import { isRow } from '../../data/objects.js'
import { fill, resolveParams } from '../../plan/params.js'
import type { Options, RuleFile } from '../protocol.js'
import type { Context } from '../trial.js'
import { isBlank, rewrite } from './rewrite.js'
import { readStored, saveStored } from './stored-file.js'

const ruleSetKeys = ['version', 'description', 'groups']

/** Any other file, such as the job's own, is neither shown nor overwritten. */
function ruleSetIn(text: string, name: string): Options {
  if (isBlank(text)) return { version: 1, groups: [] }
  const set = parseYaml(text, { name, noun: 'rule set', schema: 'failsafe', shown: () => '' }).document.toJS()
  if (isRow(set) && 'groups' in set && Object.keys(set).every((key) => ruleSetKeys.includes(key))) return set
  throw new Fault(`${name} is not a rule set`, {
    hint: `One has ${ruleSetKeys.join(', ')} at the top, and nothing else.`,
  })
}

/** The rule file that a stage names. The page never names a file itself. */
export class StagesRuleFile {
  private readonly name: string
  private readonly path: string

  constructor(written: string, { spec, params = {}, file }: Context) {
    if (written === '') throw new Fault('the stage names no rule set yet', { hint: 'Give it one, such as rules.yaml.' })
    this.name = written
    const filled = fill({ written }, resolveParams(spec.params ?? {}, params, true)).written
    this.path = resolve(file?.directory ?? '', String(filled))
  }

  async read(): Promise<Omit<RuleFile, 'stage'>> {
    const { name, path } = this
    if (!this.isYaml) return { name, version: '' }
    const { text, version } = await readStored(path)
    return { name, version, set: ruleSetIn(text, name) }
  }

  async save(set: Options, version: string): Promise<void> {
    const { name, path } = this
    if (!this.isYaml) throw new Fault(`${name} is a sheet, which the console does not write`)
    const { text } = await readStored(path)
    const changed = rewrite(text, ruleSetIn(text, name), set, path)
    const asText = (value: Options) =>
      JSON.parse(JSON.stringify(value), (_, each) => (each === Object(each) ? each : String(each)))
    if (!isDeepStrictEqual(ruleSetIn(changed, name), asText(set))) {
      throw new Fault(`${name} has YAML anchors that this change would break`, { hint: 'Make it in the file.' })
    }
    await saveStored(path, changed, version)
  }

  private get isYaml(): boolean {
    return /\.(ya?ml|json)$/i.test(this.path)
  }
}
