import { Fault } from '../component/errors.js'
import { formatValue } from '../data/convert.js'
import { allText, literally, mapTexts, textsIn } from '../data/texts.js'
import type { Params } from './params.js'
import { HIDDEN, withoutSecrets } from './secrets.js'

/** A shorter text turns up by chance all over a message. */
export const SHORTEST_SECRET = 4
const secretVariable = /pass|[a-z_]pwd|secret|token|key|credential/i
const anyLabel = /«secret [^»]*»/g
export const reference = /\$\{([^}]*)\}/g

/** The parts of `text` that `shown` has starred out. */
function starredOut(text: string, shown: string): string[] {
  if (text === shown) return []
  return new RegExp(`^${shown.split(HIDDEN).map(literally).join('(.*?)')}$`, 's').exec(text)?.slice(1) ?? [text]
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

/** The secrets that a job has been given, so that they can be kept out of what its steps say and what is stored. */
export class Secrets {
  /** Each with a label that says where it came from, and is the same in every run. */
  private readonly labels = new Map<string, string>()
  private pattern: RegExp | undefined

  /** `written` is the job's plain data. */
  constructor(written: object, params: Params) {
    const lookUp = (name: string) => (name.startsWith('env.') ? process.env[name.slice(4)] : params.get(name)?.value)
    const filled = (text: string) => text.replace(reference, (_, name) => formatValue(lookUp(name) ?? '', 'json'))
    for (const [, name] of allText(written).matchAll(reference)) {
      if (name.startsWith('env.') && secretVariable.test(name)) this.add(String(lookUp(name) ?? ''), name)
    }
    this.learn({
      given: Object.fromEntries(Array.from(params, ([name, { value }]) => [name, value])),
      ...mapTexts(written, filled),
    })
  }

  /** Adds the texts that `toJSON()` would hide in some plain data. */
  learn(data: object): void {
    const shown = withoutSecrets(data)
    for (const [text, path] of textsIn(data)) {
      const found = starredOut(text, String(path.reduce((inner, key) => Object(inner)[key], shown)))
      for (const [index, secret] of found.entries()) {
        this.add(secret, `${path.join('.')}/${index}`)
        this.add(decoded(secret), `${path.join('.')}/${index}/decoded`)
      }
    }
  }

  /** For whatever is shown. */
  hide<T>(data: T): T {
    return this.replacing(data, () => HIDDEN)
  }

  /** A cause that has a secret in its message is left out. */
  hideIn({ message, details }: Fault): Fault {
    const { cause, ...rest } = details
    const shown = this.hide(message)
    const hint = this.hide(rest.hint)
    return new Fault(shown, { ...rest, hint, ...('cause' in details && shown === message && { cause }) })
  }

  /** For what is stored and read back: `unseal` turns the labels into the secrets of that later run. */
  seal<T>(data: T): T {
    return this.replacing(data, (secret) => this.labels.get(secret) as string)
  }

  unseal<T>(data: T): T {
    const secrets = new Map(Array.from(this.labels, ([secret, label]) => [label, secret]))
    return mapTexts(data, (text) => text.replace(anyLabel, (label) => secrets.get(label) ?? label))
  }

  private add(secret: string, origin: string): void {
    if (secret.length < SHORTEST_SECRET || this.labels.has(secret)) return
    this.labels.set(secret, `«secret ${origin}»`)
    const longestFirst = [...this.labels.keys()].sort((a, b) => b.length - a.length)
    this.pattern = new RegExp(longestFirst.map(literally).join('|'), 'g')
    // What a program prints is logged line by line.
    const lines = secret.split(/[\r\n]+/)
    if (lines.length > 1) for (const [index, line] of lines.entries()) this.add(line, `${origin}/line ${index}`)
  }

  private replacing<T>(data: T, replacement: (secret: string) => string): T {
    const { pattern } = this
    return pattern ? mapTexts(data, (text) => text.replace(pattern, replacement)) : data
  }
}

/** Whether something that was read back has a secret in it that this run has not been given. */
export const isSealed = (data: unknown): boolean => allText(data).includes('«secret ')

export const withoutLabels = <T>(data: T): T => mapTexts(data, (text) => text.replace(anyLabel, HIDDEN))
