import { Fault } from '../../../lib/component/errors.js'
import type { BuiltBatch } from '../codec/types.js'
import { type Cluster, withCluster } from './cluster.js'
import { Sender } from './sender.js'
import { createIfMissing, factsOf, requireTopics } from './topics.js'
import { Transactions } from './transaction.js'
import {
  type GroupCommit,
  type NewTopic,
  type Producer,
  type ProducerOptions,
  type TopicFacts,
  TransactionLost,
} from './types.js'

const QUEUE_BYTES = 16 << 20

/** Reaches the cluster and takes a producer id. With a transactional id, that aborts what its last user left open. */
export function openProducer(options: ProducerOptions): Promise<Producer> {
  return withCluster(options, async (cluster) => {
    await cluster.retry(() => cluster.describe([]))
    return new IdempotentProducer(cluster, options).open()
  })
}

class IdempotentProducer implements Producer {
  private readonly topics = new Map<string, TopicFacts>()
  private readonly transactions: Transactions | undefined
  private sender: Sender
  private closing: Promise<void> | undefined

  constructor(
    private readonly cluster: Cluster,
    private readonly options: ProducerOptions,
  ) {
    const { transactionalId: id, transactionTimeout } = options
    this.transactions = id === undefined ? undefined : new Transactions(cluster, id, transactionTimeout)
    this.sender = new Sender(cluster, this.transactions)
  }

  async open(): Promise<this> {
    const { cluster } = this
    await this.sender.identity
    cluster.signal.addEventListener('abort', () => this.close())
    const refreshing = cluster.poll(() => this.refreshFacts(), cluster.signal)
    cluster.scope.spawn(refreshing, (error) => cluster.scope.end(error))
    return this
  }

  get clusterId(): string {
    return this.cluster.id
  }

  async topic(name: string, create?: NewTopic): Promise<TopicFacts> {
    const { cluster, topics } = this
    if (/[*,]/.test(name)) throw new Fault(`cannot write to ${name}`, { hint: 'Name one topic, in full.' })
    if (create) await createIfMissing(cluster, name, create)
    else await requireTopics(cluster, [name])
    const fresh = await cluster.retry(() => factsOf(cluster, name))
    const facts = Object.assign(topics.get(name) ?? {}, fresh)
    topics.set(name, facts)
    return facts
  }

  private async refreshFacts(): Promise<void> {
    for (const [name, facts] of this.topics) Object.assign(facts, await factsOf(this.cluster, name))
  }

  async send(topic: string, batches: readonly BuiltBatch[]): Promise<void> {
    const facts = this.topics.get(topic)
    if (!facts) throw new Error(`topic ${topic} was not opened`)
    this.sender.enqueue(topic, facts, batches)
    await this.sender.room(this.options.queueBytes ?? QUEUE_BYTES)
  }

  flush(): Promise<void> {
    return this.sender.flush()
  }

  async commit(offsets?: GroupCommit): Promise<void> {
    if (offsets && !this.transactions) throw new Error('offsets can be committed only in a transaction')
    await this.sender.commit(offsets)
  }

  async abort(): Promise<void> {
    const { scope } = this.sender
    scope.end(new TransactionLost('the transaction was aborted'))
    if (!(scope.signal.reason instanceof TransactionLost)) throw scope.signal.reason
    this.sender = new Sender(this.cluster, this.transactions)
    await this.sender.identity
  }

  close(): Promise<void> {
    const { transactions } = this
    const farewell = async (signal: AbortSignal) => transactions?.isOpen && transactions.renew(signal)
    // Set before the cluster's scope ends, which calls this again.
    this.closing ??= Promise.resolve().then(() => this.cluster.close(farewell))
    return this.closing
  }
}
