import { isRow } from '../data/objects.js'

export const HIDDEN = '***'
const SECRET_NAMES =
  'pfx|authorization|cookie|sig|[\\w-]*(?:password|passwd|passphrase|token|secret|signature|(?:api|access|secret|private)[_-]?key)'
const secretName = new RegExp(`^(${SECRET_NAMES})$`, 'i')
const secretInUrl = new RegExp(`(?<=://[^/\\s:@]*:)[^/\\s]*(?=@)|(?<=[?&](?:${SECRET_NAMES}|key)=)[^&#\\s]*`, 'gi')
/** In a job file's source: the value after a secret's name, unless it only refers to one. */
const secretInSource = new RegExp(`(?<=\\b(?:${SECRET_NAMES})["']?\\s*:\\s*)(?![\\s"']*(?:\\w+ )?\\$\\{)\\S.*`, 'gi')
const onlyRefers = /^(\w+ )?\$\{[^}]*\}$/

/** Under these options, the names are those of columns. */
const byColumn = /^(columns|derive|rename|match|return|aggregate)$/

/** A copy of plain data with its passwords, tokens and private keys hidden. A `${…}` that stands for one stays. */
export function withoutSecrets(value: unknown, isSecret = false): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item))
  if (isRow(value)) {
    const shown = Object.entries(value).map(([name, item]) => {
      // A sink's headers are expressions, but any header of a request may be a credential.
      if (name === 'headers' && isRow(item)) return [name, 'to' in value ? item : withoutSecrets(item, true)]
      if (byColumn.test(name) && isRow(item)) return [name, item]
      return [name, withoutSecrets(item, isSecret || (!isRow(item) && secretName.test(name)))]
    })
    return Object.fromEntries(shown)
  }
  if (typeof value === 'number' || typeof value === 'bigint') return isSecret ? HIDDEN : value
  if (typeof value !== 'string' || onlyRefers.test(value)) return value
  if (isSecret || value.includes('PRIVATE KEY-----')) return HIDDEN
  return value.replace(secretInUrl, (secret) => (secret.startsWith('${') ? secret : HIDDEN))
}

/** A line of a job file with its secrets starred out, and all else in its place. */
export const lineWithoutSecrets = (line: string): string =>
  [secretInUrl, secretInSource].reduce(
    (text, secret) => text.replace(secret, (found) => (onlyRefers.test(found) ? found : '*'.repeat(found.length))),
    line,
  )
