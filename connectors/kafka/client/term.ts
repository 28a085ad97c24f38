import type { Cluster } from './cluster.js'
import { type Cursor, Fetcher, type FetcherOptions } from './fetcher.js'
import type { Seat } from './group.js'
import { askOffsets } from './log-offsets.js'
import { keyOf } from './partitions.js'
import { Scope } from './scope.js'
import type { Fetched, Lag, Offset, Position, TopicPartition } from './types.js'

/** How old a last stable offset may get before we ask for it. Fetches bring it for free, but stop in a stall. */
const STALE_AFTER = 1000

/** One unbroken reading of our partitions, from their committed offsets on. */
export class Term {
  readonly scope: Scope
  readonly fetcher: Fetcher
  /** Its starting offsets are known and committed. */
  isReady = false
  hasHandedOut = false
  private readonly held = new Map<string, { cursor: Cursor; committed: number }>()

  constructor(
    private readonly cluster: Cluster,
    readonly seat: Seat,
    signal: AbortSignal,
    private readonly options: FetcherOptions,
  ) {
    this.scope = new Scope(signal)
    this.fetcher = new Fetcher(cluster, this.scope.signal, options)
    const freshening = cluster.poll(() => this.freshenLag(), this.scope.signal, STALE_AFTER)
    this.scope.spawn(freshening, options.onFailure)
  }

  add(cursors: Cursor[]): void {
    for (const cursor of cursors) this.held.set(keyOf(cursor), { cursor, committed: cursor.next })
    this.fetcher.add(cursors)
    this.isReady = true
  }

  /** Forgets the partitions of topics that were deleted. */
  keepOnly(partitions: TopicPartition[]): void {
    const kept = new Set(partitions.map(keyOf))
    for (const [key, { cursor }] of this.held) {
      if (kept.has(key)) continue
      this.held.delete(key)
      this.fetcher.remove(cursor)
    }
  }

  take(): Fetched | undefined {
    const chunk = this.fetcher.take()
    if (chunk) this.hasHandedOut = true
    return chunk
  }

  has(partition: TopicPartition): boolean {
    return this.held.has(keyOf(partition))
  }

  holds(position: Position): boolean {
    const isAlone = this.seat.member === ''
    return !this.scope.isOver && position.term === this.options.term && (isAlone || this.has(position))
  }

  noteCommitted(offsets: readonly Offset[]): void {
    for (const offset of offsets) {
      const held = this.held.get(keyOf(offset))
      if (held) held.committed = offset.next
    }
  }

  /** A partition whose end is not known yet is left out, as a zero would say that it has caught up. */
  lag(): Lag[] {
    return [...(this.scope.isOver ? [] : this.held.values())].flatMap(
      ({ cursor: { topic, partition, stable }, committed }) =>
        stable === undefined ? [] : { topic, partition, lag: Math.max(stable - committed, 0) },
    )
  }

  private async freshenLag(): Promise<void> {
    const cursors = Array.from(this.held.values(), ({ cursor }) => cursor)
    const stale = cursors.filter(({ heardAt = -Infinity }) => performance.now() - heardAt > STALE_AFTER)
    // Leader by leader, so that one that is down leaves the others' figures fresh.
    const asked = Array.from(this.cluster.byLeader(stale, 'ask').values(), async (led) => {
      for (const end of await askOffsets(this.cluster, led, 'latest')) {
        const held = this.held.get(keyOf(end))
        if (held) held.cursor.stable = end.next
      }
    })
    await Promise.all(asked)
  }
}
