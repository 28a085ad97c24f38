import type { Batch } from '../data/batch.js'
import { cellsOf, objectsOf, objectsOfCells, type Row } from '../data/objects.js'
import { Problem } from '../data/problem.js'
import type { Rows } from '../data/vector.js'
import { Attempts, type CallContext, type CallPolicy, isPromise, type RowFunction } from './attempts.js'
import { Fault, messageOf } from './errors.js'
import type { Output } from './operator.js'
import { Pace, roomFor, TURN_MILLISECONDS } from './pace.js'

export const MOST_THROWS_IN_A_ROW = 1000

/** Objects are built a few at a time, so that they die young. */
const LARGEST_SLICE = 512
/** A slice ends early once its results are lists with this many items in all. */
const MOST_LISTED = 16_384

/** Some rows of a batch, and what a function made of each. */
export interface Called {
  rows: Rows
  /** The values that the function was given, column by column. */
  cells: unknown[][]
  /** A `Problem` for a row that has gone to the error port. */
  results: unknown[]
}

export type Emit = (called: Called) => void | Promise<void>

/** The rows of a batch that are still to do, the first of which has been called already. */
export interface Remaining {
  rows: Rows
  first: Promise<unknown>
}

export const tooManyThrows = (cause: unknown): Fault =>
  new Fault(`a function threw for ${MOST_THROWS_IN_A_ROW} rows in a row: ${messageOf(cause)}`, {
    hint: 'That looks like a fault in the function or a service behind it, and not like bad rows.',
    cause,
  })

/** Sends the rows that have a `Problem` for a result to the error port, unless the throws never stop. */
export class Failures {
  private throwsInARow = 0

  report({ rows, results }: Called, out: Output): void {
    for (let i = 0; i < rows.length; i++) {
      const result = results[i]
      if (!(result instanceof Problem)) this.throwsInARow = 0
      else if (++this.throwsInARow < MOST_THROWS_IN_A_ROW) out.fail(rows[i], result)
      else throw tooManyThrows(result.cause ?? result.message)
    }
  }
}

/** Rows, the first `done` of which have been replaced by their results. */
interface Slice {
  results: unknown[]
  done: number
  listed: number
}

function record(slice: Slice, result: unknown): void {
  slice.results[slice.done++] = result
  if (Array.isArray(result)) slice.listed += result.length
}

/** Stops at a call that gives a promise. It is apart from the waiting, as V8 optimises a plain function better. */
function callWhileSync(call: RowFunction<unknown>, slice: Slice, context: CallContext) {
  while (slice.done < slice.results.length && slice.listed < MOST_LISTED) {
    const result = call(slice.results[slice.done] as Row, context)
    if (isPromise(result)) return result
    record(slice, result)
  }
  return undefined
}

/** Calls a user's function on each row in turn. A throw is a row error, unless it is an outage or never stops. */
export class RowCalls {
  readonly attempts: Attempts
  readonly failures = new Failures()
  private readonly pace = new Pace()
  private sliceSize = 1

  constructor(call: RowFunction<unknown>, policy: CallPolicy) {
    this.attempts = new Attempts(call, policy)
  }

  /** Hands the batch to `emit` a slice at a time, waiting for the stages below between slices. */
  async each(batch: Batch, out: Output, emit: Emit): Promise<void> {
    await this.slices(batch, out, emit, true)
  }

  /** As `each`, but it stops at the first call that gives a promise. */
  untilPromise(batch: Batch, out: Output, emit: Emit): Promise<Remaining | undefined> {
    return this.slices(batch, out, emit, false)
  }

  private async slices(batch: Batch, out: Output, emit: Emit, waits: boolean): Promise<Remaining | undefined> {
    for (let from = 0; from < batch.rows.length; ) {
      const started = performance.now()
      const rows = batch.rows.subarray(from, from + this.sliceSize)
      const { called, pending } = await this.callOn(batch, rows, { signal: out.signal }, waits)
      from += called.rows.length
      if (called.rows.length > 0) {
        // Slices shrink to a turn's length, so that a slow function's rows still trickle on.
        const factor = performance.now() - started < TURN_MILLISECONDS ? 2 : 0.5
        this.sliceSize = Math.min(Math.ceil(factor * this.sliceSize), LARGEST_SLICE, roomFor(called.results))
        this.failures.report(called, out)
        await emit(called)
        await out.ready()
        await this.pace.giveWay()
      }
      if (pending) return { rows: batch.rows.subarray(from), first: pending }
    }
    return undefined
  }

  private async callOn(batch: Batch, rows: Rows, context: CallContext, waits: boolean) {
    const cells = cellsOf(batch, rows)
    const results: unknown[] = this.attempts.prime(objectsOfCells([...batch.columns.keys()], cells, rows.length))
    const slice: Slice = { results, done: 0, listed: 0 }
    let pending: Promise<unknown> | undefined
    for (;;) {
      let result: unknown
      try {
        const promise = callWhileSync(this.attempts.call, slice, context)
        if (!promise) break
        if (!waits) {
          pending = Promise.resolve(promise)
          // It may reject before anything waits for it.
          pending.catch(() => {})
          break
        }
        result = await promise
        context.signal.throwIfAborted()
      } catch (thrown) {
        result = await this.attempts.recover(thrown, rowMaker(batch, rows[slice.done]), context)
      }
      record(slice, result)
    }
    results.length = slice.done
    return { called: { rows: rows.subarray(0, slice.done), cells, results }, pending }
  }
}

export const rowMaker = (batch: Batch, row: number) => (): Row => objectsOf(batch, Int32Array.of(row))[0]
