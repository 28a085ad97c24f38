import type { Cluster } from './cluster.js'
import { type Cursor, cursorAt } from './fetcher.js'
import type { Group, Seat } from './group.js'
import { offsetsAt } from './log-offsets.js'
import { byPartition, keyOf } from './partitions.js'
import { NONE } from './requests.js'
import type { ConsumerOptions, Offset, OffsetStore, TopicPartition } from './types.js'

/** Knows where reading begins and ends in each partition. */
export class Bookmarks {
  /** For partitions on which the group has no offset. With no group, commits move these. */
  private starts = new Map<string, Offset>()
  private ends: Map<string, Offset> | undefined
  private metadata: string | undefined
  private store: OffsetStore | undefined

  constructor(
    private readonly cluster: Cluster,
    private readonly group: Group | undefined,
    private readonly options: ConsumerOptions,
  ) {}

  /** Settles `start` and `stop`, before the first join. */
  async settle(
    partitions: TopicPartition[],
    metadata: string | undefined,
    store: OffsetStore | undefined,
  ): Promise<void> {
    const { cluster, group, options } = this
    const { signal } = cluster
    const committed = (await group?.committed(partitions, { stable: false, signal })) ?? []
    const known = new Set([...committed, ...((await store?.read(partitions)) ?? [])].map(({ topic }) => topic))
    const fresh = partitions.filter(({ topic }) => !known.has(topic))
    this.metadata = metadata
    this.store = store
    this.starts = await offsetsAt(cluster, fresh, options.start ?? 'earliest')
    if (options.stop === 'end') this.ends = await offsetsAt(cluster, partitions, 'latest')
    // Whole topics at once, or a second member would take its share for added partitions. Kafka accepts this only
    // while the group is empty, so it moves nobody's offsets. Otherwise we commit our own share after joining.
    const offsets = [...this.starts.values()]
    await group?.commit({ group: group.name, generation: NONE, member: '', offsets, metadata }, signal)
  }

  remember(offsets: readonly Offset[]): void {
    for (const offset of offsets) this.starts.set(keyOf(offset), offset)
  }

  /** Forgets deleted topics, so that one made anew under the same name is read from its beginning. */
  keepOnly(partitions: readonly TopicPartition[]): void {
    const kept = byPartition(partitions)
    this.starts = new Map([...this.starts].filter(([key]) => kept.has(key)))
  }

  /** Cursors at the committed offsets, which are committed first where there are none. Nothing if the seat is lost. */
  async open(seat: Seat, partitions: TopicPartition[], signal: AbortSignal): Promise<Cursor[] | undefined> {
    const { cluster, group, ends, metadata, store } = this
    const committed = (await group?.committed(partitions, { stable: true, signal })) ?? []
    const stored = (await store?.takeOver(partitions, seat.generation)) ?? this.options.resumeAt ?? []
    const found = byPartition<Offset>([...committed, ...stored])
    const missing = partitions.filter((partition) => !found.has(keyOf(partition)))
    const added = missing.filter((partition) => !this.starts.has(keyOf(partition)))
    const starts = new Map([...this.starts, ...(await offsetsAt(cluster, added, 'earliest'))])
    const offsets = missing.flatMap((partition) => starts.get(keyOf(partition)) ?? [])
    if (group && !(await group.commit({ ...seat, group: group.name, offsets, metadata }, signal))) return undefined
    const all = [...partitions.flatMap((partition) => found.get(keyOf(partition)) ?? []), ...offsets]
    store?.startAt(all)
    return all.map((offset) => cursorAt(offset, ends ? (ends.get(keyOf(offset))?.next ?? offset.next) : Infinity))
  }
}
