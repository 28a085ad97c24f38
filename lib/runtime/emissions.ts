import { Fault, messageOf } from '../component/errors.js'
import type { Output } from '../component/operator.js'
import { isOutage } from '../component/outage.js'
import { type Batch, turnOf, withRows } from '../data/batch.js'
import type { Problem } from '../data/problem.js'
import { rowsMarked } from '../data/rows.js'
import { failureOf } from './error-rows.js'
import type { Failure } from './outcome.js'

export interface Emitted {
  port: string
  batch: Batch
}

type Counted = [name: string, result: string, amount: number]

const neverAborted = new AbortController().signal
const alwaysReady = () => Promise.resolve()

function throwUnlessOfRow({ cause }: Problem): void {
  if (cause instanceof Fault) throw cause
  if (isOutage(cause)) throw new Fault(`a function met an outage: ${messageOf(cause)}`, { cause })
}

/** Collects what a step does with one batch, and sees to it that a failed row leaves by the error port alone. */
export class Emissions implements Output {
  failedCount = 0
  /** The line of the last row that the step needs, once it has said so. */
  lastNeededLine?: number
  private digests: unknown[] = []
  private counted: Counted[] = []
  private emitted: Emitted[] = []
  private problems: { batch: Batch; row: number; problem: Problem }[] = []
  private failed?: Uint8Array

  constructor(
    private readonly stage: string,
    private readonly input: Batch | undefined,
    readonly signal: AbortSignal = neverAborted,
    readonly ready = alwaysReady,
  ) {
    // Steps pass these around. V8 puts a field's arrow function in old space, from where it would keep the batch alive.
    this.emit = this.emit.bind(this)
    this.digest = this.digest.bind(this)
    this.count = this.count.bind(this)
    this.satisfiedAt = this.satisfiedAt.bind(this)
    this.fail = this.fail.bind(this)
    this.failOwn = this.failOwn.bind(this)
  }

  emit(port: string, batch: Batch): void {
    this.emitted.push({ port, batch })
  }

  digest(digest: unknown): void {
    this.digests.push(digest)
  }

  count(...counted: Counted): void {
    this.counted.push(counted)
  }

  satisfiedAt(row: number | undefined): void {
    this.lastNeededLine = this.input && row !== undefined ? turnOf(this.input, row) : 0
  }

  fail(row: number, problem: Problem): void {
    if (!this.input) throw new Fault(problem.message)
    throwUnlessOfRow(problem)
    this.failed ??= new Uint8Array(this.input.size)
    if (this.failed[row]) return
    this.failed[row] = 1
    this.failedCount++
    this.problems.push({ batch: this.input, row, problem })
  }

  failOwn(batch: Batch, row: number, problem: Problem): void {
    throwUnlessOfRow(problem)
    this.problems.push({ batch, row, problem })
  }

  /** Gives what has happened since the last call. */
  drain(): { emitted: Emitted[]; failures: Failure[]; digests: unknown[]; counted: Counted[] } {
    const { stage, input, failed, problems, digests, counted } = this
    const sound = (batch: Batch) =>
      failed && batch.origin === input?.origin ? withRows(batch, rowsMarked(batch.rows, failed, 0)) : batch
    const emitted = this.emitted.map(({ port, batch }) => ({ port, batch: sound(batch) }))
    const failures = problems.map(({ batch, row, problem }) => failureOf(stage, batch, row, problem))
    this.emitted = []
    this.problems = []
    this.digests = []
    this.counted = []
    return { emitted: emitted.filter(({ batch }) => batch.rows.length > 0), failures, digests, counted }
  }
}
