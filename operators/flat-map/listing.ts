import { isPromise, type RowFunction } from '../../lib/component/attempts.js'
import { shown } from '../../lib/component/returned-rows.js'
import { snapshot } from '../../lib/component/snapshot.js'
import { isRow } from '../../lib/data/objects.js'
import { Problem } from '../../lib/data/problem.js'

/** An iterator is read this far as a part of its call, so a throw up to here costs only the row that it was given. */
export const PAGE_ROWS = 10_000
/** A thread sends all that it has made of a row at once. */
const MOST_ROWS_FROM_A_THREAD = 1_000_000

type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>

/** A page of an iterator that may have more. */
export class Unfinished {
  constructor(
    readonly items: unknown[],
    readonly rest: AnyIterator,
  ) {}
}

export type Listed = unknown[] | Unfinished | Problem

/** The next items of an iterator. It gives a promise only if the iterator does. */
export function pageOf(iterator: AnyIterator, most: number, signal: AbortSignal): Listed | Promise<Listed> {
  const items: unknown[] = []
  async function waitForRest(first: PromiseLike<unknown>): Promise<Listed> {
    for (let step = first; ; step = iterator.next() as PromiseLike<unknown>) {
      const { done, value } = (await step) as IteratorResult<unknown>
      if (signal.aborted) await iterator.return?.()
      signal.throwIfAborted()
      if (done) return items
      if (items.push(snapshot(value)) === most) return new Unfinished(items, iterator)
    }
  }
  while (items.length < most) {
    const step = iterator.next()
    if (isPromise(step)) return waitForRest(step)
    if (step.done) return items
    items.push(snapshot(step.value))
  }
  return new Unfinished(items, iterator)
}

function listOf(result: unknown, most: number, signal: AbortSignal): Listed | Promise<Listed> {
  if (Array.isArray(result)) return result.map(snapshot)
  if (result instanceof Problem) return result
  if (isPromise(result)) return Promise.resolve(result).then((settled) => listOf(settled, most, signal))
  if (typeof result === 'object' && result !== null) {
    const iterable = result as Iterable<unknown> & AsyncIterable<unknown>
    const start: (() => AnyIterator) | undefined = iterable[Symbol.asyncIterator] ?? iterable[Symbol.iterator]
    if (start) return pageOf(start.call(result), most, signal)
    if (isRow(result)) return [snapshot(result)]
  }
  return new Problem('not_a_row', `the function gave ${shown(result)}, but must give a list of rows; for none, give []`)
}

/** A flatMap's function, made to give a `Listed` whichever kind of list it gives itself. */
export const listing =
  (call: RowFunction<unknown>, most = PAGE_ROWS): RowFunction<Listed> =>
  (row, context) =>
    listOf(call(row, context), most, context.signal)

async function refuseUnfinished(listed: Listed): Promise<Listed> {
  if (!(listed instanceof Unfinished)) return listed
  await listed.rest.return?.()
  const limit = `on a thread, an iterator may give at most ${MOST_ROWS_FROM_A_THREAD} rows for one`
  return new Problem('too_many_rows', `${limit}; leave out threads to stream them`)
}

/** As `listing`, but it never gives an `Unfinished`. */
export function wholeListing(call: RowFunction<unknown>): RowFunction<Listed> {
  const list = listing(call, MOST_ROWS_FROM_A_THREAD + 1)
  return async (row, context) => refuseUnfinished(await list(row, context))
}
