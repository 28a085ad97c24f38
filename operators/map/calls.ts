import type { RowFunction } from '../../lib/component/attempts.js'
import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import type { Input, Output } from '../../lib/component/operator.js'
import { type Emit, Failures, RowCalls } from '../../lib/component/row-calls.js'
import type { Batch } from '../../lib/data/batch.js'
import { jsReader } from '../../lib/data/read.js'
import { InFlight, type Overlap } from './in-flight.js'
import { Lanes } from './lanes.js'
import { loadFunction } from './load-function.js'
import type { CallOptions } from './options.js'
import type { Threads } from './threads.js'

/** A function on this thread, or the threads that have loaded it. */
export type Callee = RowFunction<unknown> | Threads

/** Calls the function on a batch's rows, and hands the results to `emit` a few at a time. */
export type Calls = (batch: Batch, out: Output, emit: Emit) => Promise<void>

/** `lists` says that the function is a flatMap's. */
export async function prepareCallee(
  given: string | RowFunction<unknown>,
  { threads, lists }: { threads?: number; lists: boolean },
  host: Host,
): Promise<Callee> {
  if (typeof given === 'function') {
    if (threads === undefined) return given
    const hint = 'Make the function the default export of a module, and give that module’s path in its place.'
    throw new Fault('a function cannot be sent to other threads', { hint, path: ['threads'] })
  }
  const { directory } = host
  if (threads === undefined) return loadFunction<RowFunction<unknown>>(given, directory)

  const { Threads } = await import('./threads.js')
  host.signal.throwIfAborted()
  const started = host.share(crypto.randomUUID(), () => new Threads({ location: given, directory, lists }, threads))
  await started.ready
  return started
}

/** Numbers the links of the `partition` or `route` above. Links that are numbers keep theirs. */
function lanesOf(input: Input): Overlap['lanesOf'] {
  if (!input.schema.hidden?.some(({ name }) => name === '_link')) return undefined
  const column = input.column('_link')
  const named = new Map<unknown, number>()
  const numberOf = (link: unknown) => named.get(link) ?? named.set(link, named.size).size - 1
  return (batch, rows) =>
    Array.from(rows, jsReader(column.vector(batch))).map((link) => (typeof link === 'number' ? link : numberOf(link)))
}

export function bindCalls(callee: Callee, options: CallOptions, input: Input): Calls {
  const { retry, timeout, retryFor, ordered } = options
  const policy = { retry, timeout, retryFor, endless: input.endless }
  const overlap = { ordered, lanesOf: options.lanes ? lanesOf(input) : undefined }
  const width = options.concurrency ?? (overlap.lanesOf ? Number.POSITIVE_INFINITY : 1)
  let inFlight: InFlight | undefined

  if (typeof callee !== 'function') {
    return (batch, out, emit) => {
      inFlight ??= new InFlight({ ...overlap, runner: callee.start(policy, width), failures: new Failures() })
      return inFlight.each(batch, out, emit)
    }
  }
  const inTurn = new RowCalls(callee, policy)
  if (width === 1) return (batch, out, emit) => inTurn.each(batch, out, emit)
  // Calls that give no promise cannot overlap, and are quicker in turn.
  return async (batch, out, emit) => {
    const remaining = inFlight ? undefined : await inTurn.untilPromise(batch, out, emit)
    if (remaining) {
      const runner = new Lanes(inTurn.attempts, width, { signal: out.signal })
      inFlight = new InFlight({ ...overlap, runner, failures: inTurn.failures })
    }
    await inFlight?.each(batch, out, emit, remaining)
  }
}
