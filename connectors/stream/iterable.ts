export type AnyIterable = Iterable<unknown> | AsyncIterable<unknown>

export const isIterable = (value: unknown): value is AnyIterable =>
  typeof value === 'object' && value !== null && (Symbol.iterator in value || Symbol.asyncIterator in value)
