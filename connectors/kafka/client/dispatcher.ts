import { type Cluster, leaderless } from './cluster.js'
import type { Link } from './link.js'
import type { Scope } from './scope.js'
import { Outage } from './setback.js'
import type { TopicPartition } from './types.js'

export interface Work<T> {
  purpose: 'fetch' | 'produce'
  /** The partitions that want a request now, the most deserving first. */
  waiting(): T[]
  /** Makes one request, and gives the errors of single partitions. What it throws counts for them all. */
  serve(link: Link, partitions: T[]): Promise<Map<T, unknown>>
  fail(error: unknown): void
}

/** Keeps at most one request under way per broker and per partition. A partition in trouble holds up no other. */
export class Dispatcher<T extends TopicPartition> {
  private readonly busy = new Set<T | Link>()
  private readonly outages = new Map<T, Outage>()

  constructor(
    private readonly cluster: Cluster,
    private readonly scope: Scope,
    private readonly work: Work<T>,
  ) {}

  /** Starts whatever can start. */
  poke(): void {
    if (this.scope.isOver) return
    const idle = this.work.waiting().filter((partition) => !this.busy.has(partition))
    for (const partition of this.outages.keys()) {
      // Time in which it wants nothing is no part of an outage.
      if (!this.busy.has(partition) && !idle.includes(partition)) this.outages.delete(partition)
    }
    for (const [link, partitions] of this.cluster.byLeader(idle, this.work.purpose)) {
      if (link && this.busy.has(link)) continue
      for (const partition of partitions) this.busy.add(partition)
      if (link) this.spawn(this.serve(link, partitions))
      else this.spawn(this.recover(new Map(partitions.map((partition) => [partition, leaderless(partition)]))))
    }
  }

  private spawn(work: Promise<void>): void {
    this.scope.spawn(work, (error) => this.work.fail(error))
  }

  private async serve(link: Link, partitions: T[]): Promise<void> {
    this.busy.add(link)
    const errors = await this.work
      .serve(link, partitions)
      .catch((error) => new Map(partitions.map((partition) => [partition, error])))
    this.busy.delete(link)
    for (const partition of partitions) {
      if (errors.has(partition)) continue
      this.busy.delete(partition)
      this.outages.delete(partition)
    }
    if (errors.size > 0) this.spawn(this.recover(errors))
    this.poke()
  }

  private async recover(errors: Map<T, unknown>): Promise<void> {
    const waits = Array.from(errors, ([partition, error]) => {
      const outage = this.outages.get(partition) ?? new Outage(this.cluster)
      this.outages.set(partition, outage)
      return outage.endure(error, this.scope.signal)
    })
    await Promise.all(waits)
    await this.cluster.refreshLeaders([...errors.keys()])
    for (const partition of errors.keys()) this.busy.delete(partition)
    this.poke()
  }
}
