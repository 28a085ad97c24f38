import { isRow } from '../data/objects.js'

const HIDDEN = '***'
const secretName = /^(password|token|passphrase|pfx)$/
const passwordInUrl = /(?<=:\/\/[^/\s:@]*:)[^/\s]*(?=@)/g
/** In a job file's source: the value after a secret's name, unless it only refers to one. */
const secretInSource = /(?<=\b(?:password|token|passphrase)["']?\s*[:=]\s*)(?![\s"']*\$\{)\S.*/g

/** A copy of plain data with its passwords, tokens and private keys hidden. A `${…}` that stands for one stays. */
export function withoutSecrets(value: unknown, name = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item))
  if (isRow(value)) {
    // Under these options, the names are those of columns.
    if (/^(columns|derive|rename|match|return|aggregate|headers)$/.test(name)) return value
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutSecrets(item, key)]))
  }
  if (typeof value !== 'string' || /^\$\{[^}]*\}$/.test(value)) return value
  if (secretName.test(name) || value.includes('PRIVATE KEY-----')) return HIDDEN
  return value.replace(passwordInUrl, (password) => (password.startsWith('${') ? password : HIDDEN))
}

/** A line of a job file with its secrets starred out, and all else in its place. */
export const lineWithoutSecrets = (line: string): string =>
  [passwordInUrl, secretInSource].reduce(
    (text, secret) => text.replace(secret, ({ length }) => '*'.repeat(length)),
    line,
  )
