import { isDeepStrictEqual } from 'node:util'
import { isRow } from '../data/objects.js'
import { withoutSecrets } from '../plan/secrets.js'
import type { Options } from './protocol.js'

export const HIDDEN = '***'
/** A shorter secret cannot be told from the words of a message, or from the data in a cell. */
const SHORTEST_IN_MESSAGE = 4
const SHORTEST_IN_CELL = 8

/** A copy of plain data with each of its texts changed. */
export function mapTexts(
  value: unknown,
  change: (text: string, path: string[]) => unknown,
  path: string[] = [],
): unknown {
  if (typeof value === 'string') return change(value, path)
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, change, [...path, String(index)]))
  if (!isPlain(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change, [...path, key])]))
}

const isPlain = (value: unknown): value is Options => isRow(value) && Object.getPrototypeOf(value) === Object.prototype

/** The parts of `text` that stand as stars in `shown`. */
function starredOut(text: string, shown: string): string[] {
  const around = shown.split(HIDDEN).map((part) => part.replace(/[^\w\s]/g, '\\$&'))
  return new RegExp(`^${around.join('(.*)')}$`, 's').exec(text)?.slice(1) ?? [text]
}

function secretsIn(value: unknown, shown = withoutSecrets(value)): string[] {
  if (value === shown) return []
  if (typeof shown === 'string') return starredOut(String(value), shown)
  return Object.entries(Object(value)).flatMap(([key, item]) => secretsIn(item, Object(shown)[key]))
}

/** The job without the rows and streams that a program may have given it, which hold no secret and may be huge. */
function optionsOf(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return key === 'from' || key === 'lookup' ? null : value.map((item) => optionsOf(item))
  if (!isPlain(value)) return value === Object(value) ? null : value
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, optionsOf(item, name)]))
}

const replaceEach = (text: string, replacements: Map<string, string>, shortest: number) =>
  [...replacements]
    .filter(([found]) => found.length >= shortest && text.includes(found))
    .sort(([a], [b]) => b.length - a.length)
    .reduce((changed, [found, shown]) => changed.split(found).join(shown), text)

/** The secrets that a job has had since the console started. None is forgotten, so no edit can bring one to light. */
export class Secrets {
  private readonly values = new Map<string, string>()
  /** The values of the variables that the job names, each with its `${env.NAME}`. */
  private readonly environment = new Map<string, string>()
  /** The parameters that fill in a secret. */
  private readonly params = new Set<string>()

  learn(job: object, given: Options = {}): void {
    const options = optionsOf(job)
    const declared = Object(Object(options).params)
    const valueNamed = (name: string): string => {
      if (name.startsWith('env.')) return process.env[name.slice(4)] ?? ''
      const value = String(given[name] ?? declared[name]?.default ?? declared[name] ?? '')
      return value.replace(/\$\{(env\.[^}]*)\}/g, (_, variable) => valueNamed(variable))
    }
    // A reference is left alone wherever it stands, so a plain word takes its place to see if that gets hidden.
    const names: string[] = []
    const marked = mapTexts(options, (text) =>
      text.replace(/\$\{([^}]*)\}/g, (_, name) => `\0${names.push(name) - 1}\0`),
    )
    const found = secretsIn([marked, given, names.map(valueNamed)]).flatMap((secret) =>
      secret.split('\0').map((part, index) => {
        if (index % 2 === 0) return secret.includes('\0') ? '' : part
        this.params.add(names[Number(part)])
        return valueNamed(names[Number(part)])
      }),
    )
    for (const secret of found) this.values.set(secret, HIDDEN)
    for (const name of names) if (name.startsWith('env.')) this.environment.set(valueNamed(name), `\${${name}}`)
  }

  /** A job's options as the page may see them. */
  inOptions(job: Options): Options {
    const shown = withoutSecrets(job) as Options
    if (!isRow(shown.params)) return shown
    const params = Object.entries(shown.params).map(([name, spec]) => {
      const isSecret = this.params.has(name) || Object(withoutSecrets({ [name]: '' }))[name] === HIDDEN
      const hasDefault = isRow(spec) && 'default' in spec
      if (hasDefault) return [name, { ...spec, default: withoutSecrets(spec.default, isSecret) }]
      return [name, isRow(spec) ? spec : withoutSecrets(spec, isSecret)]
    })
    return { ...shown, params: Object.fromEntries(params) }
  }

  inMessage = (text: string): string =>
    withoutSecrets(replaceEach(text, new Map([...this.environment, ...this.values]), SHORTEST_IN_MESSAGE)) as string

  inCell = (text: string): string => replaceEach(text, this.values, SHORTEST_IN_CELL)
}

/** Puts back into what the page has sent the secrets that it was shown as stars. */
export function withSecretsBack(sent: unknown, shown: unknown, real: unknown): unknown {
  return mapTexts(sent, (text, path) => {
    const at = (root: unknown) => path.reduce((value, key) => Object(value)[key], root)
    const [was, is] = [at(shown), at(real)]
    if (text === was) return is
    // Stars in an option that had no secret are just stars.
    if (!text.includes(HIDDEN) || isDeepStrictEqual(shown, real)) return text
    // A secret goes only to the server that it was written for.
    const serverOf = (url: unknown) => /^\w+:\/\/[^/?#]+/.exec(String(url))?.[0]
    const leadsOf = (url: unknown) => String(String(url).match(/[^?&]*?\*\*\*/g))
    if (serverOf(text) && serverOf(text) === serverOf(was) && leadsOf(text) === leadsOf(was)) {
      const secrets = starredOut(String(is), String(was))
      return text.replaceAll(HIDDEN, () => secrets.shift() as string)
    }
    throw new Error(
      `${HIDDEN} stands for a secret, which cannot move to another place. Type it anew, or write \${env.NAME}.`,
    )
  })
}
