import { Writable } from 'node:stream'
import { Bell } from '../component/waiting.js'

const BUFFERED_BYTES = 4 << 20
/** Even a few bytes hold on to the buffer of the chunk that they came from. */
const LEAST_WEIGHT = 1 << 19

interface Entry<Item> {
  item: Item
  weight: number
}

/** Lets a sink write while the flow works on the next rows. It holds a few megabytes, then makes the flow wait. */
export class WriteQueue<Item> {
  /** Resolves once the last item that was pushed is written. */
  lastWritten = Promise.resolve()
  private readonly stream: Writable
  private readonly written = new Bell()
  private weight = 0
  private failure?: { error: unknown }

  /** `write` gets all that has queued up since its last call. */
  constructor(write: (items: Item[]) => Promise<void>, onFailure: (error: unknown) => void) {
    this.stream = new Writable({
      objectMode: true,
      writev: (chunks, done) => {
        const entries = chunks.map(({ chunk }) => chunk as Entry<Item>)
        write(entries.map(({ item }) => item)).then(() => {
          for (const { weight } of entries) this.weight -= weight
          done()
          this.written.ring()
        }, done)
      },
    })
    this.stream.on('error', (error) => {
      this.failure = { error }
      onFailure(error)
      this.written.ring()
    })
  }

  /** With no `bytes`, an item counts as half of the room. */
  push(item: Item, bytes = BUFFERED_BYTES / 2): Promise<void> {
    const weight = Math.max(bytes, LEAST_WEIGHT)
    this.weight += weight
    this.lastWritten = new Promise((resolve) => {
      this.stream.write({ item, weight } satisfies Entry<Item>, (error) => error || resolve())
    })
    return this.until(BUFFERED_BYTES)
  }

  drained(): Promise<void> {
    return this.until(0)
  }

  /** Drops what is waiting. */
  close(): void {
    this.stream.destroy()
  }

  private async until(weight: number): Promise<void> {
    while (this.weight > weight && !this.failure) await this.written.rung()
    if (this.failure) throw this.failure.error
  }
}
