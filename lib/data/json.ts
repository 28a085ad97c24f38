import { narrow } from './whole.js'

const longDigits = /\d{16}/
const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g
const longInteger = /^-?\d{16,}$/

/** `JSON.parse`, but an integer past 2^53 comes back as a bigint. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text)
  if (!longDigits.test(text)) return value
  // A reviver sees no source text before Node 21, so a second parse gets the digits as strings.
  const twin = JSON.parse(text.replace(stringOrNumber, (token) => (longInteger.test(token) ? `"${token}"` : token)))
  return withExactIntegers(value, twin)
}

function withExactIntegers(value: unknown, twin: unknown): unknown {
  if (typeof value === 'number' && typeof twin === 'string') return narrow(BigInt(twin))
  if (typeof value !== 'object' || value === null) return value
  const [fields, twins] = [value, twin] as Record<string, unknown>[]
  for (const key of Object.keys(fields)) fields[key] = withExactIntegers(fields[key], twins[key])
  return fields
}

const stringOrSpace = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+/gs

/** Valid JSON as it is if it has one line, and else without the spaces between its tokens. */
export const onOneLine = (text: string): string => (/[\r\n]/.test(text) ? text.replace(stringOrSpace, '$1') : text)

export const isInvalidDate = (value: unknown): boolean => value instanceof Date && Number.isNaN(value.getTime())

/** `JSON.stringify`, but a bigint is written as its digits, bytes as base64, and what it would make null as a string. */
export function formatJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value)
  if (typeof value === 'number') return Number.isFinite(value) ? String(value) : `"${value}"`
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null'
  if (isInvalidDate(value)) return `"${value}"`
  if (value instanceof Uint8Array) return `"${Buffer.from(value).toString('base64')}"`
  if ('toJSON' in value && typeof value.toJSON === 'function') return formatJson(value.toJSON())
  if (Array.isArray(value) || value instanceof Set) return `[${Array.from(value, formatJson).join(',')}]`
  const fields = (value instanceof Map ? [...value] : Object.entries(value))
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) => `${JSON.stringify(String(name))}:${formatJson(field)}`)
  return `{${fields.join(',')}}`
}
