import { Readable } from 'node:stream'
import { Bell, settlesWithin } from './waiting.js'

/** How long items wait for company before they go on as a group. */
const LINGER_MILLISECONDS = 4
/** How long a generator that is in the middle of an `await` gets to run its `finally`. */
const CLOSING_MILLISECONDS = 500

export interface Gathering<T> {
  /** A group is full at this weight. */
  capacity: number
  weigh(item: T): number
  /** Applied to each item as it arrives, before its producer can change it. */
  keep?(item: T): T
}

/** Takes items that arrive one by one, and gives them in groups. It reads at most one group ahead. */
export class Gatherer<T> {
  private readonly iterator: AsyncIterator<T>
  private group: T[] = []
  private weight = 0
  private pulling = false
  private ended = false
  private failure?: { error: unknown }
  private readonly bell = new Bell()

  constructor(
    private readonly source: AsyncIterable<T>,
    private readonly gathering: Gathering<T>,
  ) {
    this.iterator = source[Symbol.asyncIterator]()
    // Until it is first read, a stream has no listener, and an error would bring down the process.
    if (source instanceof Readable) source.on('error', () => {})
  }

  /** Waits for at least one item. An empty group is the end. */
  async next(): Promise<T[]> {
    void this.pull()
    while (this.group.length === 0 && !this.ended) await this.bell.rung()
    if (this.pulling && !this.ended) await settlesWithin(this.bell.rung(), LINGER_MILLISECONDS)
    const { group } = this
    if (group.length === 0 && this.failure) throw this.failure.error
    this.group = []
    this.weight = 0
    void this.pull()
    return group
  }

  async close(): Promise<void> {
    const open = !this.ended
    this.ended = true
    this.group = []
    this.bell.ring()
    if (!open) return
    if (this.source instanceof Readable) this.source.destroy()
    await settlesWithin(Promise.resolve(this.iterator.return?.()), CLOSING_MILLISECONDS)
  }

  private async pull(): Promise<void> {
    if (this.pulling) return
    this.pulling = true
    const { capacity, weigh, keep } = this.gathering
    try {
      while (!this.ended && this.weight < capacity) {
        const { done, value } = await this.iterator.next()
        if (done) this.ended = true
        else if (!this.ended) {
          this.weight += weigh(value)
          if (this.group.push(keep ? keep(value) : value) === 1) this.bell.ring()
        }
      }
    } catch (error) {
      this.failure = this.ended ? undefined : { error }
      this.ended = true
    }
    this.pulling = false
    this.bell.ring()
  }
}
