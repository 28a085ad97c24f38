import { isRow } from './objects.js'

/** A class's instance, such as a builder's flow or a stream, is not looked into. */
export const isPlain = (value: unknown): value is Record<string, unknown> =>
  isRow(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value))

/** A copy of plain data with each text changed. */
export function mapTexts<T>(value: T, change: (text: string) => unknown): T {
  if (typeof value === 'string') return change(value) as T
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change)) as T
  if (!isPlain(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)])) as T
}

/** Every text in some plain data, with the path to it. */
export function* textsIn(value: unknown, path: readonly string[] = []): Generator<[string, readonly string[]]> {
  if (typeof value === 'string') yield [value, path]
  else if (Array.isArray(value) || isPlain(value)) {
    for (const [key, item] of Object.entries(value)) yield* textsIn(item, [...path, key])
  }
}

export const allText = (value: unknown): string => Array.from(textsIn(value), ([text]) => text).join('\n')

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
