import { Worker } from 'node:worker_threads'
import type { Chunk } from '../component/format.js'
import type { Order, Processed, Thrown } from './job.js'

/** Enough to keep a worker busy while the main thread works on a chunk of its own. */
export const CHUNKS_PER_WORKER = 3

export type Request = { job: number } & ({ order: Order } | { chunk: Chunk })

type Result = Processed<unknown> | Thrown

export type Reply = Result | { ready: number }

export class Thread {
  private readonly worker: Worker
  private readonly jobs = new Map<Order, { id: number; ready: boolean }>()
  private readonly waiting: ((result: Result) => void)[] = []

  constructor(onFailure: (error: unknown) => void) {
    this.worker = new Worker(new URL('./worker.js', import.meta.url), {
      // The parent's flags, such as --input-type or a loader, can only break or slow a worker.
      execArgv: [],
      // Room for the texts of a chunk or two to die young. A larger nursery would only cost memory.
      resourceLimits: { maxYoungGenerationSizeMb: 24 },
    })
    this.worker.on('error', onFailure)
    this.worker.on('message', (reply: Reply) => {
      if ('ready' in reply) [...this.jobs.values()][reply.ready].ready = true
      else this.waiting.shift()?.(reply)
    })
  }

  /** Whether it can take a chunk now. The first call with an order has the worker set that job up. */
  hasRoomFor(order: Order): boolean {
    if (!this.jobs.has(order)) {
      this.worker.postMessage({ job: this.jobs.size, order } satisfies Request)
      this.jobs.set(order, { id: this.jobs.size, ready: false })
    }
    return this.jobs.get(order)?.ready === true && this.waiting.length < CHUNKS_PER_WORKER
  }

  process(order: Order, chunk: Chunk): Promise<Result> {
    const job = this.jobs.get(order)?.id as number
    this.worker.postMessage({ job, chunk } satisfies Request)
    return new Promise((resolve) => this.waiting.push(resolve))
  }

  async close(): Promise<void> {
    await this.worker.terminate()
  }
}

/** The worker threads of one run. They start once enough input is in sight. */
export class WorkerPool {
  threads: readonly Thread[] = []
  /** Aborted with the error of a worker that has died. */
  readonly failed: AbortSignal
  private readonly failure = new AbortController()
  private closed = false

  constructor(
    /** Besides the main thread. */
    private readonly workers: number,
    /** Less input than this is done before a worker could start. */
    private readonly worthBytes: number,
  ) {
    this.failed = this.failure.signal
  }

  expect(bytes: number): void {
    if (!(bytes >= this.worthBytes) || this.threads.length > 0 || this.closed) return
    this.threads = Array.from({ length: this.workers }, () => new Thread((error) => this.failure.abort(error)))
  }

  async close(): Promise<void> {
    this.closed = true
    await Promise.all(this.threads.map((thread) => thread.close()))
  }
}
