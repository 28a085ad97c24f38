import { setImmediate as nextTurn } from 'node:timers/promises'
import { Bell, settlesWithin } from '../../../lib/component/waiting.js'
import { Bookmarks } from './bookmarks.js'
import { type Cluster, withCluster } from './cluster.js'
import { DRAIN_TIMEOUT, Group, type Seat } from './group.js'
import { readNewest } from './newest.js'
import { byPartition, keyOf } from './partitions.js'
import { NONE } from './requests.js'
import { Scope } from './scope.js'
import { Term } from './term.js'
import { findPartitions, requireTopics } from './topics.js'
import type {
  Consumer,
  ConsumerEvent,
  ConsumerOptions,
  Fetched,
  GroupCommit,
  OffsetStore,
  Position,
  TopicPartition,
} from './types.js'

/** Reaches the cluster and checks the topics. Nothing is joined or committed before `start`. */
export function openConsumer(options: ConsumerOptions): Promise<Consumer> {
  return withCluster(options, async (cluster) => {
    await requireTopics(cluster, options.topics)
    return new GroupLoop(cluster, options)
  })
}

/** The time between two joins. */
interface Tenure {
  seat: Seat
  scope: Scope
  mustRejoin: boolean
}

const signatureOf = (partitions: TopicPartition[]): string => partitions.map(keyOf).join()

/** Join, read, drain, and join again. With no group there is one seat, which holds every partition for good. */
class GroupLoop implements Consumer {
  private readonly failure = new AbortController()
  readonly failed = this.failure.signal
  private readonly group: Group | undefined
  private readonly bookmarks: Bookmarks
  private readonly bell = new Bell()
  private events: ConsumerEvent[] = []
  private tenure: Tenure | undefined
  private term: Term | undefined
  private terms = 0
  private commits: Promise<unknown> = Promise.resolve()
  private isStarted = false
  private isStopped = false
  private closing: Promise<void> | undefined

  constructor(
    private readonly cluster: Cluster,
    private readonly options: ConsumerOptions,
  ) {
    this.group = options.group === undefined ? undefined : new Group(cluster, options.group, options)
    this.bookmarks = new Bookmarks(cluster, this.group, options)
    cluster.signal.addEventListener('abort', () => this.fail(cluster.signal.reason))
  }

  get clusterId(): string {
    return this.cluster.id
  }

  get isJoined(): boolean {
    return Boolean(this.term?.isReady && this.tenure && !this.tenure.scope.isOver && (this.group?.isInTouch ?? true))
  }

  async newest(count: number): Promise<Fetched[]> {
    return readNewest(this.cluster, await this.partitions(), count)
  }

  async committedMetadata(): Promise<string[]> {
    const offsets = await this.group?.committed(await this.partitions(), { stable: false, signal: this.cluster.signal })
    return [...new Set(offsets?.map(({ metadata }) => metadata))].filter(Boolean)
  }

  async start(metadata?: string, store?: OffsetStore): Promise<void> {
    if (!this.isStarted) this.cluster.scope.spawn(this.run(metadata, store), this.fail)
    this.isStarted = true
    await this.until(() => this.isStopped || this.term?.isReady === true)
    this.failed.throwIfAborted()
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Fetched | ConsumerEvent> {
    if (!this.isStarted) await this.start()
    while (!this.isStopped) {
      const item = this.events.shift() ?? this.term?.take()
      if (item) {
        yield item
        // A caller that never waits would starve the sockets and the heartbeat.
        await nextTurn()
      } else if (this.options.stop === 'end' && this.term?.isReady && this.term.fetcher.isDone) return
      else await this.bell.rung()
    }
    this.failed.throwIfAborted()
  }

  holds(position: Position): boolean {
    return this.term?.holds(position) ?? false
  }

  commit(positions: Position[], metadata?: string, through?: (commit: GroupCommit) => Promise<void>): Promise<boolean> {
    // In turn, so that a retried commit cannot undo a later one.
    const outcome = this.commits.then(() => this.commitNow(positions, metadata, through))
    this.commits = outcome.catch(() => {})
    return outcome
  }

  private async commitNow(positions: Position[], metadata?: string, through?: (commit: GroupCommit) => Promise<void>) {
    const { term, group, tenure } = this
    this.failed.throwIfAborted()
    if (positions.length === 0 && !through) return true
    if (!term || term.scope.isOver || !positions.every((position) => term.holds(position))) return false
    const offsets = Array.from(byPartition(positions).values(), ({ topic, partition, next }) => ({
      topic,
      partition,
      next,
    }))
    const { generation, member } = term.seat
    const commit = { group: group?.name ?? '', generation, member, offsets, metadata }
    if (through) await through(commit)
    else if (group && !(await group.commit(commit, term.scope.signal).catch((error) => this.refused(term, error)))) {
      if (!term.scope.isOver) tenure?.scope.end('the group refused a commit, having gone on without this member')
      return false
    }
    if (!group) this.bookmarks.remember(offsets)
    term.noteCommitted(offsets)
    return true
  }

  /** A commit that the end of its term cut short was only refused. */
  private refused(term: Term, error: unknown): false {
    if (this.failed.aborted || !term.scope.isOver) throw error
    return false
  }

  rewind(): void {
    this.events = this.events.filter(({ kind }) => kind !== 'revoke')
    this.term?.scope.end()
  }

  lag() {
    return this.term?.lag() ?? []
  }

  stopReading(): void {
    this.isStopped = true
    this.term?.fetcher.stop()
    this.bell.ring()
  }

  close(): Promise<void> {
    this.stopReading()
    // Set before the cluster's scope ends, which would otherwise count as a failure.
    this.closing ??= Promise.resolve().then(() => this.cluster.close(async (signal) => this.group?.leave(signal)))
    return this.closing
  }

  private readonly fail = (error: unknown): void => {
    if (this.closing) return
    void this.close()
    this.cluster.scope.end(error)
    this.failure.abort(error)
  }

  private async until(isMet: () => boolean): Promise<void> {
    while (!isMet()) await this.bell.rung()
  }

  private partitions(): Promise<TopicPartition[]> {
    return this.cluster.retry(() => findPartitions(this.cluster, this.options.topics))
  }

  private async run(metadata: string | undefined, store: OffsetStore | undefined): Promise<void> {
    const { cluster, group } = this
    await this.bookmarks.settle(await this.partitions(), metadata, store)
    while (!this.isStopped) {
      const partitions = await this.partitions()
      const topics = [...new Set(partitions.map(({ topic }) => topic))]
      const seat = (await group?.join(topics)) ?? { generation: NONE, member: '', partitions }
      const tenure = { seat, scope: new Scope(cluster.signal), mustRejoin: false }
      this.tenure = tenure
      this.watch(tenure, signatureOf(partitions))
      do await this.serveTerm(tenure)
      while (!tenure.scope.isOver && !tenure.mustRejoin)
      tenure.scope.end()
    }
    // Stopped, we would only keep the others waiting for our next join.
    await group?.leave(cluster.signal).catch(() => {})
  }

  /** Looks out for reasons to join again: a rebalance, the loss of our seat, and topics that change. */
  private watch(tenure: Tenure, signature: string): void {
    const { cluster, group } = this
    const { scope, seat } = tenure
    const rejoin = () => {
      tenure.mustRejoin = true
      this.bell.ring()
    }
    const lookAtTopics = async () => {
      const partitions = await findPartitions(cluster, this.options.topics)
      this.bookmarks.keepOnly(partitions)
      if (!group) await this.takeOn(seat, partitions)
      else if (signatureOf(partitions) !== signature) rejoin()
    }
    if (this.options.stop !== 'end') scope.spawn(cluster.poll(lookAtTopics, scope.signal), this.fail)
    const beating = group?.keepSeat(seat, scope.signal, rejoin).then(({ message }) => scope.end(message))
    if (beating) scope.spawn(beating, this.fail)
  }

  /** With no group, new partitions join the running term, since a caller that never commits could not be rewound. */
  private async takeOn(seat: Seat, partitions: TopicPartition[]): Promise<void> {
    const { term } = this
    if (!term?.isReady) return
    seat.partitions = partitions
    term.keepOnly(partitions)
    const added = partitions.filter((partition) => !term.has(partition))
    if (added.length > 0) term.add((await this.bookmarks.open(seat, added, term.scope.signal)) ?? [])
  }

  private async serveTerm(tenure: Tenure): Promise<void> {
    const { onGap, prefetchBytes, allocate } = this.options
    const onChange = () => this.bell.ring()
    const fetching = { term: ++this.terms, prefetchBytes, allocate, onGap, onChange, onFailure: this.fail }
    const term = new Term(this.cluster, tenure.seat, tenure.scope.signal, fetching)
    const { scope } = term
    this.term = term
    scope.signal.addEventListener('abort', onChange)
    if (this.isStopped) term.fetcher.stop()
    scope.spawn(this.begin(term, tenure), this.fail)

    await this.until(() => scope.isOver || tenure.mustRejoin)
    term.fetcher.stop()
    if (!scope.isOver && term.hasHandedOut) await this.drain(term)
    scope.end()
    // Only a loss ends a term with words for its reason.
    const { reason } = scope.signal
    this.events = this.events.filter(({ kind }) => kind !== 'revoke')
    if (typeof reason === 'string' && term.hasHandedOut) this.events.push({ kind: 'lost', reason })
    this.bell.ring()
  }

  private async begin(term: Term, tenure: Tenure): Promise<void> {
    await this.commits
    const cursors = await this.bookmarks.open(term.seat, term.seat.partitions, term.scope.signal)
    term.scope.signal.throwIfAborted()
    if (!cursors) return tenure.scope.end()
    this.options.onAssigned?.(cursors.map(({ topic, partition, next }) => ({ topic, partition, next })))
    term.add(cursors)
    this.bell.ring()
  }

  private async drain({ scope }: Term): Promise<void> {
    const { drainTimeout = DRAIN_TIMEOUT } = this.options
    this.events.push({ kind: 'revoke', acknowledge: () => scope.end() })
    this.bell.ring()
    const drained = this.until(() => scope.isOver)
    if (await settlesWithin(drained, drainTimeout)) return
    scope.end(`a rebalance waited ${drainTimeout / 1000} s for rows to drain`)
  }
}
