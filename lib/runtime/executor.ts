import { statSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { resolve } from 'node:path'
import type { Described } from '../plan/spec.js'
import { ChunkBuffers } from './chunks.js'
import { WorkerPool } from './worker-pool.js'

/** Past this many, the one thread that reads and writes sets the pace, and more only cost memory. */
const MOST_DEFAULT_THREADS = 4
export const MOST_THREADS = 256
/** An input of fewer chunks is done before a worker could start. */
const CHUNKS_WORTH_A_WORKER = 16

/** What one run shares among its sources. */
export interface Executor {
  pool: WorkerPool
  buffers: ChunkBuffers
}

export function makeExecutor(settings: { threads?: number; chunkBytes?: number }): Executor {
  const { threads = Math.min(availableParallelism(), MOST_DEFAULT_THREADS), chunkBytes = 1 << 20 } = settings
  const pool = new WorkerPool(threads <= MOST_THREADS ? threads - 1 : 0, CHUNKS_WORTH_A_WORKER * chunkBytes)
  return { pool, buffers: new ChunkBuffers(chunkBytes) }
}

/** Starts the workers ahead of all else if a source looks like a large file, so that they boot while it is bound. */
export function anticipate({ spec, file }: Described, { pool }: Executor): void {
  try {
    for (const { from } of spec.flow) {
      if (typeof from !== 'string') continue
      pool.expect(statSync(resolve(file?.directory ?? '', from), { throwIfNoEntry: false })?.size ?? 0)
    }
  } catch {
    // What is wrong with the flow or the path is for binding to say.
  }
}
