import { Readable } from 'node:stream'
import { Fault } from '../errors.js'
import { Bell } from '../waiting.js'
import { type HighlandStream, highlandLibrary, type Innards } from './library.js'

/** The stream is held up once this many values wait to be taken. */
const MOST_WAITING = 512

type Link = HighlandStream & Innards

/** A stream and those that feed it, as far as Highland keeps track: `merge` and `flatMap` hide theirs. */
const chainOf = (stream: Link | null): Link[] => (stream ? [stream, ...chainOf(stream.source)] : [])

/**
 * Reads a Highland stream, which has backpressure but no notion of failure. Its first error is its end, being
 * destroyed is an error, and closing the reader tears down the Node stream that feeds it.
 */
export class HighlandReader<Held = unknown> {
  /** No more values will come. */
  ended = false
  readonly changed = new Bell()
  private waiting: Held[] = []
  private failure?: { error: unknown }
  /** Asks for more, while the stream is held up. */
  private resume?: () => void
  private readonly stream: Link
  private readonly chain: Link[]

  /** `keep` gets each value as it comes, before the stream can change it. */
  constructor(
    stream: HighlandStream,
    private readonly keep: (value: unknown) => Held,
  ) {
    this.stream = stream as Link
    if (this.stream.ended) throw new Fault('this Highland stream has ended', { hint: 'Make a new one for each run.' })
    const feeding = chainOf(this.stream)
    for (const link of feeding) this.watch(link)
    const { nil } = highlandLibrary()
    const end = stream.consume((error, value, _push, next) => {
      if (this.ended) return
      if (error) this.fail(error)
      else if (value === nil) this.end()
      else this.hold(value, next)
    })
    this.chain = [end as Link, ...feeding]
    this.guarded(() => end.resume())
  }

  /** The values that have come. A failure is thrown once those before it have been taken. */
  take(): Held[] {
    const { waiting, resume } = this
    if (waiting.length === 0 && this.failure) throw this.failure.error
    ;[this.waiting, this.resume] = [[], undefined]
    if (resume && !this.ended) this.guarded(resume)
    return waiting
  }

  /** Runs something that sets the stream going. Many of Highland's steps let a throw through to their caller. */
  guarded(work: () => void): void {
    try {
      work()
    } catch (error) {
      this.fail(error)
    }
  }

  close(): void {
    this.end()
    this.waiting = []
    for (const link of this.chain.filter(({ ended }) => !ended)) {
      // A fork that others still read must leave their source alone.
      if (link._consumers.length > 0) return
      // Highland keeps its Node stream to itself, but that names itself as it lets go.
      link.once('unpipe', (source) => source instanceof Readable && source.destroy())
      this.guarded(() => link.destroy())
    }
  }

  private hold(value: unknown, next: () => void): void {
    if (value === undefined) {
      const hint = 'Give a row from every map. Highland cannot read an async iterable: give that to from() itself.'
      this.fail(new Fault('a Highland stream gave undefined', { hint }))
      return
    }
    const count = this.waiting.push(this.keep(value))
    if (count === 1) this.changed.ring()
    if (count < MOST_WAITING) next()
    else this.resume = next
  }

  /** Highland's own `destroy` drops its error and what it holds, and then looks like an end or never ends. */
  private watch(link: Link): void {
    const { destroy } = link
    link.destroy = (error?: unknown) => {
      const feedsThis = chainOf(this.stream).includes(link) && !link.ended
      if (feedsThis) this.fail(error ?? new Fault('a Highland stream was destroyed before its end'))
      destroy.call(link, error)
    }
  }

  private fail(error: unknown): void {
    if (!this.ended) this.failure = { error }
    this.end()
  }

  private end(): void {
    this.ended = true
    this.changed.ring()
  }
}
