import { setTimeout as sleep } from 'node:timers/promises'
import type { Row } from '../data/objects.js'
import { Problem } from '../data/problem.js'
import { Fault, messageOf } from './errors.js'
import { backoff, type Patience, retryOutage } from './outage.js'
import { unlessAborted, whenAborted } from './waiting.js'

/** What a function gets besides its row. */
export interface CallContext {
  /** Aborted when the call has timed out, or the run is torn down. */
  signal: AbortSignal
}

export type RowFunction<Result, Given = Row> = (row: Given, context: CallContext) => Result | PromiseLike<Result>

export interface CallPolicy extends Omit<Patience, 'signal'> {
  /** How many more times a row is tried after a throw that is no outage. */
  retry?: number
  /** In milliseconds. */
  timeout?: number
}

export const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === 'function'

/** A promise from `call` that is not settled in time rejects with an outage. */
export function withTimeout<Given, Result>(call: RowFunction<Result, Given>, timeout: number | undefined): typeof call {
  if (timeout === undefined) return call
  return (given, { signal }) => {
    const attempt = new AbortController()
    const result = call(given, attempt)
    if (!isPromise(result)) return result
    const late = () => new DOMException(`a call took longer than its timeout of ${timeout} ms`, 'TimeoutError')
    const timer = setTimeout(() => attempt.abort(late()), timeout)
    const stopListening = whenAborted(signal, () => attempt.abort(signal.reason))
    return unlessAborted(Promise.resolve(result), attempt.signal).finally(() => {
      clearTimeout(timer)
      stopListening()
    })
  }
}

// In Node 20, a `{ ...row, added }` that has only met ordinary objects makes a new shape for every row, which triples
// its cost and fills the heap. One that has met a dictionary takes another path for good, so the first rows are those.
const DICTIONARY_ROWS = process.versions.v8.startsWith('11.') ? 32 : 0

function asDictionary(row: Row): Row {
  const dictionary: Row = Object.fromEntries([['\0', 0], ...Object.entries(row)])
  delete dictionary['\0']
  return dictionary
}

/** The attempts to get a result for a row. */
export class Attempts {
  readonly call: RowFunction<unknown>
  private dictionaries = 0

  constructor(
    call: RowFunction<unknown>,
    private readonly policy: CallPolicy,
  ) {
    this.call = withTimeout(call, policy.timeout)
  }

  /** Readies new rows for their first attempts. */
  prime(rows: Row[]): Row[] {
    for (let i = 0; i < rows.length && this.dictionaries < DICTIONARY_ROWS; i++, this.dictionaries++) {
      rows[i] = asDictionary(rows[i])
    }
    return rows
  }

  /**
   * Goes on after a first attempt that threw. It gives a result or the row's `Problem`, and rejects only if the run
   * must fail. Each attempt gets a new row, as the one before may have been changed.
   */
  async recover(thrown: unknown, newRow: () => Row, { signal }: CallContext): Promise<unknown> {
    const again = async () => this.call(newRow(), { signal })
    const outlast = (error: unknown) => retryOutage(error, again, { ...this.policy, signal })
    let outcome = outlast(thrown)
    for (let retries = 0; ; retries++) {
      try {
        return await outcome
      } catch (cause) {
        signal.throwIfAborted()
        if (cause instanceof Fault) throw cause
        if (retries >= (this.policy.retry ?? 0)) return new Problem('function_threw', messageOf(cause), cause)
      }
      await sleep(backoff(retries), undefined, { signal })
      outcome = again().catch(outlast)
    }
  }
}
