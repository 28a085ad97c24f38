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

  private get hasRoom(): boolean {
    return !this.ended && this.weight < this.gathering.capacity
  }

  private add(item: T): void {
    const { weigh, keep } = this.gathering
    this.weight += weigh(item)
    if (this.group.push(keep ? keep(item) : item) === 1) this.bell.ring()
  }

  /** What a stream has ready needs none of the promises that its iterator makes for each item. */
  private addReady(stream: Readable): void {
    while (this.hasRoom && !stream.destroyed) {
      const item = stream.read()
      if (item === null) return
      this.add(item)
    }
  }

  private async pull(): Promise<void> {
    if (this.pulling) return
    this.pulling = true
    try {
      while (this.hasRoom) {
        const { done, value } = await this.iterator.next()
        if (done) this.ended = true
        else if (!this.ended) this.add(value)
        if (this.source instanceof Readable) this.addReady(this.source)
      }
    } catch (error) {
      this.failure = this.ended ? undefined : { error }
      this.ended = true
    }
    this.pulling = false
    this.bell.ring()
  }
}
