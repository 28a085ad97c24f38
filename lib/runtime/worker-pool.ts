import { Worker } from 'node:worker_threads'
import type { ModuleExport } from '../catalog.js'
import type { Chunk } from '../component/format.js'
import type { Order, Processed, Thrown } from './job.js'

/** Enough to keep a worker busy while the main thread works on a chunk of its own. */
export const CHUNKS_PER_WORKER = 3

export type Request = { job: number } & ({ order: Order } | { chunk: Chunk })

/** A chunk's bytes go to the worker without a copy, and come back with the result. */
export interface Returned {
  result: Processed<unknown> | Thrown
  bytes: Uint8Array
}

export type Reply = Returned | { ready: number }

export class Thread {
  private readonly worker: Worker
  private readonly jobs = new Map<Order, { id: number; ready: boolean }>()
  private readonly waiting: ((returned: Returned) => void)[] = []

  constructor(modules: readonly ModuleExport[], onFailure: (error: unknown) => void) {
    this.worker = new Worker(new URL('./worker.js', import.meta.url), {
      workerData: modules,
      // The parent's flags, such as --input-type or a loader, can only break or slow a worker.
      execArgv: [],
      // Rows never become objects here, so a small nursery is enough, and it keeps memory low.
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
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

  process(order: Order, chunk: Chunk): Promise<Returned> {
    const job = this.jobs.get(order)?.id as number
    this.worker.postMessage({ job, chunk } satisfies Request, [chunk.bytes.buffer as ArrayBuffer])
    return new Promise((resolve) => this.waiting.push(resolve))
  }

  async close(): Promise<void> {
    await this.worker.terminate()
  }
}

export interface PoolOptions {
  /** Besides the main thread. */
  workers: number
  /** Less input than this is done before a worker could start. */
  worthBytes: number
  /** What workers will need. */
  modules: readonly ModuleExport[]
  onFailure(error: unknown): void
}

/** The worker threads of one run. They start once enough input is in sight. */
export class WorkerPool {
  threads: readonly Thread[] = []
  private closed = false

  constructor(private readonly options: PoolOptions) {}

  expect(bytes: number): void {
    const { workers, worthBytes, modules, onFailure } = this.options
    if (bytes < worthBytes || this.threads.length === workers || this.closed) return
    this.threads = Array.from({ length: workers }, () => new Thread(modules, onFailure))
  }

  async close(): Promise<void> {
    this.closed = true
    await Promise.all(this.threads.map((thread) => thread.close()))
  }
}
