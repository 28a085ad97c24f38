import { Readable } from 'node:stream'
import { Bell, settlesWithin } from './waiting.js'

/** How long items wait for company before they go on as a group. */
const LINGER_MILLISECONDS = 4
/** How long a generator that is in the middle of an `await` gets to run its `finally`. */
const CLOSING_MILLISECONDS = 500

/** Where items wait to go on as a group. */
export interface Pile<Item, Group> {
  readonly size: number
  readonly isFull: boolean
  /** Keeps what the item holds now, which its producer may change afterwards. */
  add(item: Item): void
  /** Empties it. */
  take(): Group
}

export interface Producer {
  /** Called whenever there is room for more. */
  resume(): void
  /** Called if no more is wanted, before the producer has ended. */
  stop(): void | Promise<void>
}

/** Takes items that arrive one by one, and gives them in groups. It is at most one group ahead. */
export class Gatherer<Item, Group> {
  private ended = false
  private closed = false
  private failure?: { error: unknown }
  private readonly bell = new Bell()

  constructor(
    private readonly pile: Pile<Item, Group>,
    private readonly producer: Producer,
  ) {}

  get hasRoom(): boolean {
    return !this.ended && !this.pile.isFull
  }

  /** Gives false if the producer is to wait for `resume`. After the end, items are ignored and nobody waits. */
  add(item: Item): boolean {
    if (this.ended) return true
    const { pile } = this
    pile.add(item)
    const { isFull } = pile
    if (isFull || pile.size === 1) this.bell.ring()
    return !isFull
  }

  /** A failure is thrown once the items before it have been given. */
  end(failure?: { error: unknown }): void {
    if (!this.ended) this.failure = failure
    this.ended = true
    this.bell.ring()
  }

  /** Waits for at least one item, and gives nothing at the end. */
  async next(): Promise<Group | undefined> {
    if (this.hasRoom) this.producer.resume()
    while (this.pile.size === 0 && !this.ended) await this.bell.rung()
    if (this.hasRoom) await settlesWithin(this.bell.rung(), LINGER_MILLISECONDS)
    if (this.pile.size === 0 && this.failure) throw this.failure.error
    if (this.pile.size === 0 || this.closed) return undefined
    const group = this.pile.take()
    this.producer.resume()
    return group
  }

  async close(): Promise<void> {
    const open = !this.ended
    this.closed = true
    this.end()
    if (open) await this.producer.stop()
    else this.producer.resume()
  }
}

/** Gathers from a stream, a generator or the like. */
export function gather<Item, Group>(source: AsyncIterable<Item>, pile: Pile<Item, Group>): Gatherer<Item, Group> {
  const iterator = source[Symbol.asyncIterator]()
  // Until it is first read, a stream has no listener, and an error would bring down the process.
  const stream = source instanceof Readable ? source.on('error', () => {}) : undefined
  let pulling = false

  /** What a stream has ready needs none of the promises that its iterator makes for each item. */
  function addReady(ready: Readable): void {
    while (gatherer.hasRoom && !ready.destroyed) {
      const item = ready.read()
      if (item === null) return
      gatherer.add(item)
    }
  }

  async function pull(): Promise<void> {
    pulling = true
    try {
      while (gatherer.hasRoom) {
        const { done, value } = await iterator.next()
        if (done) gatherer.end()
        else gatherer.add(value)
        if (stream) addReady(stream)
      }
    } catch (error) {
      gatherer.end({ error })
    }
    pulling = false
  }

  const gatherer = new Gatherer(pile, {
    resume: () => void (pulling || pull()),
    async stop() {
      stream?.destroy()
      await settlesWithin(Promise.resolve(iterator.return?.()), CLOSING_MILLISECONDS)
    },
  })
  return gatherer
}
