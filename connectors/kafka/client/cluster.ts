import { Fault } from '../../../lib/component/errors.js'
import { placeOf } from './errors.js'
import type { Address } from './framed-socket.js'
import { Link } from './link.js'
import { type Api, Metadata } from './requests.js'
import { Scope } from './scope.js'
import { ignoreSetback, Outage, type Patience, pause, Setback } from './setback.js'
import type { ClusterOptions, TopicPartition } from './types.js'
import type { ValueOf } from './wire.js'

const DEFAULT_PORT = 9092
const RETRY_BEFORE_CONTACT = 30_000
const RETRY_AFTER_CONTACT = 300_000
const REFRESH_EVERY = 10_000
const FAREWELL_TIMEOUT = 2000
const METADATA_TIMEOUT = 10_000

/** Each has its own connections, so that a request that waits holds up no other kind. */
type Purpose = 'ask' | 'fetch' | 'produce' | 'coordinate'

export type TopicState = ValueOf<typeof Metadata.answer>['topics'][number]

function parseAddress(text: string): Address {
  const [, bracketed, plain, port = DEFAULT_PORT] =
    /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+))?$/i.exec(text.trim()) ?? []
  if ((bracketed || plain) && Number(port) > 0 && Number(port) < 2 ** 16) {
    return { host: bracketed ?? plain, port: Number(port) }
  }
  // What comes before an @ would be a password.
  throw new Fault(`"${text.replace(/^.*@/s, '…@')}" is no broker's address`, { hint: 'Write it as host:port.' })
}

/** What one client knows of the brokers, its lines to them, and its patience with them. */
export class Cluster implements Patience {
  /** Ends when the client is closed or has failed. */
  readonly scope: Scope
  id = ''
  private readonly seeds: Address[]
  private readonly links = new Map<string, Link>()
  private readonly leaders = new Map<string, Map<number, number>>()
  private readonly stale = new Set<string>()
  private nodes = new Map<number, Address>()
  private controller = -1
  private turn = 0
  private isInDoubt = true
  private refreshing: Promise<void> | undefined
  private lastReport = -Infinity

  constructor(readonly options: ClusterOptions) {
    this.seeds = options.brokers.map(parseAddress)
    if (this.seeds.length === 0) throw new Fault('no Kafka broker is named', { hint: 'Give one as host:port.' })
    this.scope = new Scope(options.signal)
  }

  get signal(): AbortSignal {
    return this.scope.signal
  }

  get retryFor(): number {
    return this.options.retryFor ?? (this.nodes.size > 0 ? RETRY_AFTER_CONTACT : RETRY_BEFORE_CONTACT)
  }

  get advice(): string {
    return this.nodes.size > 0
      ? 'Restore the cluster and run again, or raise retryFor.'
      : 'Check the address, that the broker is running, and whether it needs ssl or sasl.'
  }

  /** One outage is felt by every partition and coordinator at about the same time. */
  report(reason: string): void {
    if (performance.now() - this.lastReport < REFRESH_EVERY) return
    this.lastReport = performance.now()
    this.options.onOutage?.(reason)
  }

  async retry<T>(attempt: () => Promise<T>, signal = this.signal): Promise<T> {
    for (let outage: Outage | undefined; ; ) {
      try {
        return await attempt()
      } catch (thrown) {
        outage ??= new Outage(this)
        await outage.endure(thrown, signal)
      }
    }
  }

  /** Repeats a look at the cluster until the signal throws. */
  async poll(look: () => Promise<void>, signal: AbortSignal, every = this.options.refreshEvery ?? REFRESH_EVERY) {
    for (;;) {
      await pause(every, signal)
      await look().catch(ignoreSetback)
    }
  }

  link({ host, port }: Address, purpose: Purpose): Link {
    const key = `${purpose} ${host} ${port}`
    const link = this.links.get(key) ?? new Link({ host, port }, this.options)
    this.links.set(key, link)
    return link
  }

  /** One attempt, at any broker. After a failure the next attempt goes to another. */
  async ask<Request, Answer>(
    api: Api<Request, Answer>,
    request: NoInfer<Request>,
    signal = this.signal,
  ): Promise<Answer> {
    const candidates = [...this.nodes.values(), ...(this.isInDoubt ? this.seeds : [])]
    const { turn } = this
    try {
      const link = this.link(candidates[turn % candidates.length], 'ask')
      return await link.send(api, request, { signal, timeout: METADATA_TIMEOUT })
    } catch (error) {
      this.isInDoubt = true
      this.turn = turn + 1
      throw error
    }
  }

  /** Before KRaft, only one broker could create topics. */
  get controllerLink(): Link {
    return this.link(this.nodes.get(this.controller) ?? this.seeds[0], 'ask')
  }

  /** One attempt to learn of some topics, or with null of all. It never creates one. */
  async describe(topics: string[] | null): Promise<TopicState[]> {
    const answer = await this.ask(Metadata, { topics, mayCreate: 0 })
    if (answer.nodes.length === 0) throw new Setback('the cluster has no broker ready')
    this.nodes = new Map(answer.nodes.sort((a, b) => a.id - b.id).map((node) => [node.id, node]))
    this.id = answer.clusterId
    this.controller = answer.controller
    this.isInDoubt = false
    for (const { name, partitions } of answer.topics) {
      this.leaders.set(name, new Map(partitions.map(({ partition, leader }) => [partition, leader])))
    }
    return answer.topics
  }

  /** After a setback. It asks a different broker each time, since one that is cut off keeps its old view. */
  refreshLeaders(wanted: readonly TopicPartition[]): Promise<void> {
    for (const { topic } of wanted) this.stale.add(topic)
    this.refreshing ??= this.describeStale().finally(() => {
      this.refreshing = undefined
    })
    return this.refreshing
  }

  private async describeStale(): Promise<void> {
    const topics = [...this.stale]
    this.stale.clear()
    if (!this.isInDoubt) this.turn++
    await this.describe(topics).catch(ignoreSetback)
  }

  /** Sorts partitions by the line to their leader. Those without one come under `undefined`. */
  byLeader<T extends TopicPartition>(partitions: Iterable<T>, purpose: Purpose): Map<Link | undefined, T[]> {
    const byNode = new Map<Address | undefined, T[]>()
    for (const each of partitions) {
      const node = this.nodes.get(this.leaders.get(each.topic)?.get(each.partition) ?? -1)
      if (!byNode.get(node)?.push(each)) byNode.set(node, [each])
    }
    return new Map(Array.from(byNode, ([node, led]) => [node && this.link(node, purpose), led]))
  }

  /** Stops all work, gives `farewell` a moment to tell the brokers, and drops the connections. */
  async close(farewell?: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    this.scope.end()
    const moment = new Scope()
    const timer = setTimeout(() => moment.end(), FAREWELL_TIMEOUT)
    // Untold, they find out by a time-out.
    await farewell?.(moment.signal).catch(() => {})
    clearTimeout(timer)
    for (const link of this.links.values()) link.close()
  }
}

export const leaderless = (partition: TopicPartition): Setback => new Setback(`${placeOf(partition)} has no leader`)

/** Makes a client on a new cluster, which is closed again if that fails. */
export async function withCluster<T>(options: ClusterOptions, open: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = new Cluster(options)
  try {
    return await open(cluster)
  } catch (error) {
    await cluster.close()
    throw error
  }
}
