import { setImmediate as nextTurn } from 'node:timers/promises'
import { Bell } from '../component/waiting.js'
import { type Job, type Processed, processChunk, type Thrown } from './job.js'
import type { SourcePiece } from './open-source.js'
import { CHUNKS_PER_WORKER, type WorkerPool } from './worker-pool.js'

/** A piece on its way through. */
export interface Slot<Value> {
  piece: SourcePiece
  taken: boolean
  result?: Processed<Value> | Thrown
}

/**
 * Reads a few pieces ahead, spreads them over the threads, and gives them back in order. Workers come first; the main
 * thread takes a piece only when it has nothing to give back, so writing never waits for it.
 */
export class Scheduler<Value> {
  private readonly slots: Slot<Value>[] = []
  private readonly changed = new Bell()
  private readonly freed = new Bell()
  private chunkBytes = 0
  private reading = true
  private stopped = false
  private failure?: { error: unknown }

  constructor(
    private readonly job: Job<Value>,
    private readonly pool: WorkerPool,
  ) {}

  /** `signal` ends the reading; what was read by then is still given. */
  async *run(pieces: AsyncIterable<SourcePiece>, signal: AbortSignal): AsyncGenerator<Required<Slot<Value>>> {
    const stop = () => {
      this.stopped = true
      this.reading = false
      this.changed.ring()
      this.freed.ring()
    }
    signal.addEventListener('abort', stop)
    if (signal.aborted) stop()
    else void this.read(pieces)
    try {
      while (this.reading || this.slots.length > 0) {
        if (this.slots[0]?.result) {
          this.freed.ring()
          yield this.slots.shift() as Required<Slot<Value>>
        } else if (this.slots.every((slot) => slot.taken)) await this.changed.rung()
        else {
          // Messages, writes, timers and scrapes get their turn between any two pieces.
          await nextTurn()
          this.processOne()
        }
      }
      if (this.failure) throw this.failure.error
    } finally {
      signal.removeEventListener('abort', stop)
      stop()
    }
  }

  private async read(pieces: AsyncIterable<SourcePiece>): Promise<void> {
    try {
      for await (const piece of pieces) {
        if (this.stopped) break
        this.slots.push({ piece, taken: false })
        if ('chunk' in piece && this.job.order) {
          this.chunkBytes += piece.chunk.bytes.length
          this.pool.expect(this.chunkBytes)
          this.feedWorkers()
        }
        this.changed.ring()
        while (this.slots.length >= this.window && !this.stopped) await this.freed.rung()
        if (this.stopped) break
      }
    } catch (error) {
      if (!this.stopped) this.failure = { error }
    }
    this.reading = false
    this.changed.ring()
  }

  /** The most pieces in memory. A piece is bounded in bytes, so this is too. */
  private get window(): number {
    const workers = this.job.order ? this.pool.threads.length : 0
    return workers === 0 ? 2 : (workers + 2) * CHUNKS_PER_WORKER
  }

  private feedWorkers(): void {
    const { order } = this.job
    for (const slot of this.slots) {
      if (slot.taken || !order || !('chunk' in slot.piece)) continue
      const thread = this.pool.threads.find((each) => each.hasRoomFor(order))
      if (!thread) return
      slot.taken = true
      void thread.process(order, slot.piece.chunk).then((result) => {
        slot.result = result as Processed<Value> | Thrown
        this.feedWorkers()
        this.changed.ring()
      })
    }
  }

  private processOne(): void {
    const slot = this.slots.find(({ taken }) => !taken)
    if (!slot || this.slots[0].result) return
    const { piece } = slot
    slot.taken = true
    slot.result =
      'chunk' in piece
        ? processChunk(this.job, piece.chunk)
        : { value: this.job.process(piece), consumed: 0, lines: 0, decodingMilliseconds: 0 }
  }
}
