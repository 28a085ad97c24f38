import { Fault } from '../../lib/component/errors.js'

export type AnyIterable = Iterable<unknown> | AsyncIterable<unknown>

export const isIterable = (value: unknown): value is AnyIterable =>
  typeof value === 'object' && value !== null && (Symbol.iterator in value || Symbol.asyncIterator in value)

const claimed = new WeakSet<AnyIterable>()

/** A second reading of a stream or a generator would find it empty, and an empty output would pass for a result. */
export function claim<Items extends AnyIterable>(items: Items): Items {
  if (claimed.has(items)) {
    const hint = 'Make a new one for each run, or attach several stages to one source.'
    throw new Fault('this stream or iterator can be read only once, and is in use or used up', { hint })
  }
  if (['next', 'pipe', 'getReader'].some((method) => method in items)) claimed.add(items)
  return items
}
