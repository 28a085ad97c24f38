import { isDeepStrictEqual } from 'node:util'
import { Fault } from '../component/errors.js'
import { isRow } from '../data/objects.js'
import { allText, mapTexts } from '../data/texts.js'
import { plainOptions } from '../plan/file-form.js'
import { Secrets as KnownSecrets, reference, SHORTEST_SECRET } from '../plan/known-secrets.js'
import { HIDDEN, withoutSecrets } from '../plan/secrets.js'
import type { Options } from './protocol.js'

const MARK = '\0'

/** The job without the rows and streams that a program may have given it, which hold no secret and may be huge. */
const optionsOf = (job: object) =>
  plainOptions(job, (value) => (value === Object(value) ? undefined : String(value))) as Options

/** A reference is never hidden, so a mark takes its place to see whether that is. */
function fillsInSecret(options: unknown, name: string): boolean {
  const marked = mapTexts(options, (text) => text.replaceAll(`\${${name}}`, MARK))
  return allText(withoutSecrets(marked)).split(MARK).length < allText(marked).split(MARK).length
}

/** By its name alone, wherever the job uses it. */
const isSecretVariable = (written: string, value: string) =>
  new KnownSecrets([written], new Map()).hide(value) !== value

/** The secrets that a job has had since the console started. None is forgotten, so no edit can bring one to light. */
export class Secrets {
  private readonly known = new KnownSecrets({}, new Map())
  /** The values of the variables that the job names, each with its `${env.NAME}`. */
  private readonly variables = new Map<string, string>()
  /** The parameters whose defaults are secrets. */
  private readonly params = new Set<string>()

  learn(job: object, given: Options = {}): void {
    const options = optionsOf(job)
    const declared = Object(options.params)
    const withVariables = (text: string) =>
      text.replace(/\$\{env\.([^}]*)\}/g, (written, name) => {
        const value = process.env[name] ?? ''
        if (value.length >= SHORTEST_SECRET) this.variables.set(value, written)
        if (isSecretVariable(written, value)) this.known.learn({ password: value })
        return value
      })
    const defaults = Object.fromEntries(
      Object.keys(declared).map((name) => [name, withVariables(String(declared[name]?.default ?? declared[name]))]),
    )
    for (const values of [defaults, { ...defaults, ...optionsOf(given) }]) {
      const fill = (text: string) => withVariables(text).replace(reference, (_, name) => String(values[name] ?? ''))
      this.known.learn({ values, ...mapTexts(options, fill) })
    }
    for (const name of Object.keys(declared)) {
      if (fillsInSecret({ ...options, named: { [name]: `\${${name}}` } }, name)) this.params.add(name)
    }
  }

  /** Options as the page may see them. */
  inOptions(options: Options): Options {
    const shown = withoutSecrets(options) as Options
    if (!isRow(shown.params)) return shown
    const params = Object.entries(shown.params).map(([name, spec]) => {
      if (!this.params.has(name)) return [name, spec]
      const hasType = isRow(spec) && 'type' in spec
      return [name, hasType ? { ...Object(withoutSecrets(spec, true)), type: spec.type } : withoutSecrets(spec, true)]
    })
    return { ...shown, params: Object.fromEntries(params) }
  }

  /** Rows and figures as the page may see them. */
  inData = <T>(data: T): T => this.known.hide(data)

  /** A message may quote a filled-in option, which the page knows only by its reference. */
  inMessage = (text: string): string => {
    const longestFirst = [...this.variables].sort(([a], [b]) => b.length - a.length)
    const unfilled = longestFirst.reduce((all, [value, written]) => all.split(value).join(written), text)
    return withoutSecrets(this.known.hide(unfilled)) as string
  }
}

/** A URL's server, its path, and each item of its query. */
const piecesOf = (url: unknown) => String(url).split(/(?<=^\w+:\/\/[^/?]+)(?=[/?])|(?<=[?&])|(?=&)/)

/** A secret goes only to the server that it was written for. */
function urlWithSecretsBack(sent: string, shown: unknown, real: unknown): string {
  const [pieces, were, are] = [sent, shown, real].map(piecesOf)
  const starred = pieces.filter((piece) => piece.includes(HIDDEN))
  if (pieces[0] === were[0] && were.length === are.length && starred.every((piece) => were.includes(piece))) {
    return pieces.map((piece) => (starred.includes(piece) ? are[were.indexOf(piece)] : piece)).join('')
  }
  const hint = 'Type it anew, or refer to a variable of the environment.'
  throw new Fault(`${HIDDEN} stands for a secret, which cannot move to another place`, { hint })
}

/** Puts back into what the page has sent whatever it was shown in place of the real thing. */
export function withSecretsBack(sent: unknown, shown: unknown, real: unknown): unknown {
  const hadSecrets = allText(shown).includes(HIDDEN) && !isDeepStrictEqual(shown, real)
  function restored(value: unknown, was: unknown, is: unknown): unknown {
    if (isDeepStrictEqual(value, was)) return is
    const inner = (item: unknown, key: string | number) => restored(item, Object(was)[key], Object(is)[key])
    if (Array.isArray(value)) return value.map(inner)
    if (isRow(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)]))
    return hadSecrets && typeof value === 'string' && value.includes(HIDDEN)
      ? urlWithSecretsBack(value, was, is)
      : value
  }
  return restored(sent, shown, real)
}
