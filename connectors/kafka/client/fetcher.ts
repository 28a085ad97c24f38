import { AnswerUses } from './answer-buffers.js'
import type { Cluster } from './cluster.js'
import { Dispatcher } from './dispatcher.js'
import { CODE, check, errorOf, placeOf } from './errors.js'
import type { Link } from './link.js'
import { askOffsets } from './log-offsets.js'
import { byPartition, keyOf } from './partitions.js'
import { Fetch, NONE, READ_COMMITTED } from './requests.js'
import { Scope } from './scope.js'
import { Setback } from './setback.js'
import { emptySlice, packSlices, type Slice, sliceAnswer, takeSlices } from './slices.js'
import type { Fetched, Gap, Offset } from './types.js'

const PREFETCH_BYTES = 8 << 20
const ANSWER_BYTES = 4 << 20
const PARTITION_BYTES = 2 << 20
/** How long a broker holds a fetch while it has nothing. It answers as soon as it has. */
const LONGEST_WAIT = 500

/** Our place in a partition: `next` is what to fetch. */
export interface Cursor extends Offset {
  until: number
  /** The last stable offset, once a broker has told us, and when a fetch last did. */
  stable?: number
  heardAt?: number
}

export const cursorAt = ({ topic, partition, next }: Offset, until: number): Cursor => {
  return { topic, partition, next, until }
}

/** A place beyond the end may be in a log that no longer exists, which only a fetch shows. */
const isFinished = ({ next, until, heardAt }: Cursor) => next === until || (next > until && heardAt !== undefined)

export interface FetcherOptions {
  term: number
  prefetchBytes?: number
  allocate?(size: number): Uint8Array
  onGap?(gap: Gap): void
  /** There may be something to take, or nothing more to wait for. */
  onChange(): void
  onFailure(error: unknown): void
}

/** Reads ahead in some partitions, up to a limit in bytes. */
export class Fetcher {
  /** Those that were served longest ago come first, since a broker fills its answer in the order asked. */
  private readonly cursors = new Set<Cursor>()
  private readonly queue: Slice[] = []
  private readonly answers = new AnswerUses()
  private weight = 0
  private readonly scope: Scope
  private readonly dispatcher: Dispatcher<Cursor>

  constructor(
    private readonly cluster: Cluster,
    signal: AbortSignal,
    private readonly options: FetcherOptions,
  ) {
    const { prefetchBytes = PREFETCH_BYTES } = options
    this.scope = new Scope(signal)
    this.dispatcher = new Dispatcher(cluster, this.scope, {
      purpose: 'fetch',
      waiting: () => (this.weight < prefetchBytes ? [...this.cursors] : []),
      serve: (link, cursors) => this.fetch(link, cursors),
      fail: options.onFailure,
    })
  }

  add(cursors: readonly Cursor[]): void {
    for (const cursor of cursors) if (!isFinished(cursor)) this.cursors.add(cursor)
    this.dispatcher.poke()
  }

  remove(cursor: Cursor): void {
    cursor.until = cursor.next
    this.cursors.delete(cursor)
  }

  /** Whether every partition has been handed out up to its end. */
  get isDone(): boolean {
    return !this.scope.isOver && this.cursors.size === 0 && this.queue.length === 0
  }

  take(): Fetched | undefined {
    if (this.scope.isOver || this.queue.length === 0) return undefined
    const slices = takeSlices(this.queue)
    const fetched = packSlices(slices, this.options.term, this.options.allocate)
    for (const { weight, bytes } of slices) {
      this.weight -= weight
      this.answers.letGo(bytes)
    }
    this.dispatcher.poke()
    return fetched
  }

  /** Drops what has not been taken. */
  stop(): void {
    this.scope.end()
    this.queue.length = 0
  }

  private async fetch(link: Link, cursors: Cursor[]): Promise<Map<Cursor, unknown>> {
    const partitions = cursors.map(({ topic, partition, next }) => {
      return { topic, partition, leaderEpoch: NONE, offset: next, logStart: NONE, maxBytes: PARTITION_BYTES }
    })
    const limits = { maxWait: LONGEST_WAIT, minBytes: 1, maxBytes: ANSWER_BYTES, isolation: READ_COMMITTED }
    const request = { replica: NONE, ...limits, session: 0, sessionEpoch: NONE, partitions, forgotten: [] }
    const response = await link.send(Fetch, request, this.scope)
    check(response.error, 'a fetch')
    const answers = byPartition(response.partitions)
    const errors = new Map<Cursor, unknown>()
    for (const { records } of response.partitions) this.answers.hold(records)
    for (const cursor of cursors) {
      const answer = answers.get(keyOf(cursor))
      // A broker that is throttling us answers for no partition.
      if (!answer) continue
      if (answer.error === CODE.offsetOutOfRange) await this.resume(cursor).catch((error) => errors.set(cursor, error))
      else if (answer.error !== 0) errors.set(cursor, errorOf(answer.error, placeOf(cursor)))
      else {
        cursor.stable = answer.lastStable
        cursor.heardAt = performance.now()
        this.enqueue(cursor, sliceAnswer(answer, cursor, cursor.until))
      }
    }
    for (const { records } of response.partitions) this.answers.letGo(records)
    this.options.onChange()
    return errors
  }

  private enqueue(cursor: Cursor, slices: Slice[]): void {
    for (const slice of slices) {
      this.answers.hold(slice.bytes)
      this.queue.push(slice)
      this.weight += slice.weight
      cursor.next = slice.next
    }
    if (slices.length > 0 || isFinished(cursor)) this.cursors.delete(cursor)
    if (!isFinished(cursor)) this.cursors.add(cursor)
  }

  /** Moves a cursor that is outside the log to the oldest record. */
  private async resume(cursor: Cursor): Promise<void> {
    const { topic, partition, next: wanted } = cursor
    const [oldest] = await askOffsets(this.cluster, [cursor], 'earliest')
    const [end] = await askOffsets(this.cluster, [cursor], 'latest')
    this.scope.signal.throwIfAborted()
    if (oldest.next <= wanted && wanted <= end.next) throw new Setback(`${placeOf(cursor)} lacked offset ${wanted}`)
    this.options.onGap?.({ topic, partition, wanted, resumed: oldest.next })
    cursor.stable = end.next
    cursor.heardAt = performance.now()
    this.enqueue(cursor, [emptySlice(oldest)])
  }
}
