import type { Batch } from '../data/batch.js'
import { cellsOf, objectsOfCells, type Row } from '../data/objects.js'
import { Problem } from '../data/problem.js'
import type { Rows } from '../data/vector.js'
import { Fault, messageOf } from './errors.js'
import type { Output } from './operator.js'
import { isOutage, type Patience, retryOutage } from './outage.js'

export const MOST_THROWS_IN_A_ROW = 1000

/** Objects are built a few at a time, so that they die young. */
const LARGEST_SLICE = 512
/** Slices shrink to about this long, so that a slow function's rows still trickle on. */
const SLICE_MILLISECONDS = 50

export type RowFunction<Result> = (row: Row) => Result | PromiseLike<Result>

/** Some rows of a batch, and what a function made of each. */
export interface Called {
  rows: Rows
  /** The values that the function was given, column by column. */
  cells: unknown[][]
  /** `failed` for a row that has gone to the error port. */
  results: unknown[]
}

export const failed = Symbol('failed')

export const tooManyThrows = (cause: unknown): Fault =>
  new Fault(`a function threw for ${MOST_THROWS_IN_A_ROW} rows in a row: ${messageOf(cause)}`, {
    hint: 'That looks like a fault in the function or a service behind it, and not like bad rows.',
    cause,
  })

// In Node 20, a `{ ...row, added }` that has only met ordinary objects makes a new shape for every row, which triples
// its cost and fills the heap. One that has met a dictionary takes another path for good, so the first rows are those.
const DICTIONARY_ROWS = process.versions.v8.startsWith('11.') ? 32 : 0

function asDictionary(row: unknown): Row {
  const dictionary: Row = Object.fromEntries([['\0', 0], ...Object.entries(row as Row)])
  delete dictionary['\0']
  return dictionary
}

const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === 'function'

/** Calls a user's function on each row in turn. A throw is a row error, unless it is an outage or never stops. */
export class RowCalls {
  private sliceSize = 1
  private throwsInARow = 0
  private calls = 0

  constructor(
    private readonly call: RowFunction<unknown>,
    private readonly patience: Omit<Patience, 'signal'>,
  ) {}

  /** Hands the batch to `emit` a slice at a time, waiting for the stages below between slices. */
  async each(batch: Batch, out: Output, emit: (called: Called) => void): Promise<void> {
    for (let from = 0; from < batch.rows.length; ) {
      const started = performance.now()
      const called = await this.callOn(batch, batch.rows.subarray(from, from + this.sliceSize), out)
      const quick = performance.now() - started < SLICE_MILLISECONDS
      this.sliceSize = quick ? Math.min(2 * this.sliceSize, LARGEST_SLICE) : Math.ceil(this.sliceSize / 2)
      from += called.rows.length
      emit(called)
      await out.ready()
    }
  }

  private async callOn(batch: Batch, rows: Rows, out: Output): Promise<Called> {
    const { call } = this
    const cells = cellsOf(batch, rows)
    const names = [...batch.columns.keys()]
    const results: unknown[] = objectsOfCells(names, cells, rows.length)
    for (let i = 0; i < rows.length; i++) {
      try {
        results[i] = call(this.calls++ < DICTIONARY_ROWS ? asDictionary(results[i]) : (results[i] as Row))
        if (isPromise(results[i])) {
          results[i] = await results[i]
          out.signal.throwIfAborted()
        }
        this.throwsInARow = 0
      } catch (thrown) {
        // Each attempt gets a new object, as the one before may have been changed.
        const again = () => call(objectsOfCells(names, cellsOf(batch, rows.subarray(i, i + 1)), 1)[0])
        results[i] = await this.recover(thrown, again, rows[i], out)
      }
    }
    return { rows, cells, results }
  }

  private async recover(thrown: unknown, again: () => unknown, row: number, out: Output): Promise<unknown> {
    try {
      const result = await retryOutage(thrown, again, { ...this.patience, signal: out.signal })
      this.throwsInARow = 0
      return result
    } catch (cause) {
      out.signal.throwIfAborted()
      if (cause instanceof Fault && isOutage(cause)) throw cause
      if (++this.throwsInARow >= MOST_THROWS_IN_A_ROW) throw tooManyThrows(cause)
      out.fail(row, new Problem('function_threw', messageOf(cause), cause))
      return failed
    }
  }
}
