import { Bell } from '../../../lib/component/waiting.js'
import type { BuiltBatch } from '../codec/types.js'
import type { Cluster } from './cluster.js'
import { Dispatcher } from './dispatcher.js'
import { CODE, errorOf, placeOf } from './errors.js'
import { type Link, REQUEST_TIMEOUT } from './link.js'
import { Outbox } from './outbox.js'
import { byPartition, keyOf } from './partitions.js'
import { Produce } from './requests.js'
import { Scope } from './scope.js'
import { Setback } from './setback.js'
import { asLoss, type Identity, newIdentity, type Transactions } from './transaction.js'
import type { GroupCommit, TopicFacts } from './types.js'

const ALL_REPLICAS = -1
/** Well under the 100 MiB that a broker takes by default. */
const LARGEST_REQUEST = 32 << 20
/** Short of our own time-out, so that the broker can say which replicas are late. */
const REPLICATION_TIMEOUT = REQUEST_TIMEOUT - 5000

/** All that is written under one producer id and epoch. Its first failure is its end. */
export class Sender {
  readonly scope: Scope
  readonly identity: Promise<Identity>
  private readonly outboxes = new Map<string, Outbox>()
  private readonly dispatcher: Dispatcher<Outbox>
  private readonly bell = new Bell()
  private weight = 0
  private tickets = 0
  /** The last ticket of each transaction that is waiting to commit. */
  private readonly boundaries: number[] = []
  private commits: Promise<unknown> = Promise.resolve()

  constructor(
    cluster: Cluster,
    private readonly transactions: Transactions | undefined,
  ) {
    this.scope = new Scope(cluster.signal)
    const { signal } = this.scope
    signal.addEventListener('abort', () => this.bell.ring())
    this.identity = transactions?.renew(signal) ?? newIdentity(cluster, signal)
    this.scope.spawn(this.identity, (error) => this.scope.end(error))
    this.dispatcher = new Dispatcher(cluster, this.scope, {
      purpose: 'produce',
      waiting: () => [...this.outboxes.values()].filter(({ oldestTicket }) => oldestTicket <= this.lastTicket),
      serve: (link, outboxes) => this.produce(link, outboxes),
      fail: (error) => this.fail(error),
    })
  }

  private get lastTicket(): number {
    return this.boundaries[0] ?? this.tickets
  }

  enqueue(topic: string, facts: TopicFacts, batches: readonly BuiltBatch[]): void {
    this.scope.signal.throwIfAborted()
    this.tickets++
    for (const batch of batches) {
      const key = keyOf({ topic, partition: batch.partition })
      const outbox = this.outboxes.get(key) ?? new Outbox(topic, batch.partition, facts)
      this.outboxes.set(key, outbox)
      this.weight += outbox.push(batch, this.tickets)
    }
    this.dispatcher.poke()
  }

  room(queueBytes: number): Promise<void> {
    return this.until(() => this.weight <= queueBytes)
  }

  flush(ticket = this.tickets): Promise<void> {
    return this.until(() => [...this.outboxes.values()].every(({ oldestTicket }) => oldestTicket > ticket))
  }

  commit(offsets: GroupCommit | undefined): Promise<void> {
    const { transactions, tickets, scope } = this
    if (!transactions) return this.flush()
    this.boundaries.push(tickets)
    const committing = this.commits.then(async () => {
      await this.flush(tickets)
      await transactions.commit(await this.identity, offsets, scope.signal)
      this.boundaries.shift()
      this.dispatcher.poke()
    })
    this.commits = committing.catch((error) => this.fail(error))
    return committing.catch(() => scope.signal.throwIfAborted())
  }

  private fail(error: unknown): void {
    this.scope.end(this.transactions ? asLoss(error) : error)
  }

  private async until(isMet: () => boolean): Promise<void> {
    while (!this.scope.isOver && !isMet()) await this.bell.rung()
    this.scope.signal.throwIfAborted()
  }

  private async produce(link: Link, outboxes: Outbox[]): Promise<Map<Outbox, unknown>> {
    const { transactions, scope } = this
    const identity = await this.identity
    await transactions?.include(identity, outboxes, scope.signal)
    const partitions = []
    let size = 0
    for (const outbox of outboxes) {
      if (size > LARGEST_REQUEST) break
      const batch = outbox.front(identity, transactions !== undefined, this.lastTicket)
      partitions.push({ topic: outbox.topic, partition: outbox.partition, batch })
      size += batch.length
    }
    const request = { transactionalId: transactions?.id ?? null, acks: ALL_REPLICAS, timeout: REPLICATION_TIMEOUT }
    const answers = byPartition((await link.send(Produce, { ...request, partitions }, scope)).partitions)
    const errors = new Map<Outbox, unknown>()
    for (const outbox of outboxes.slice(0, partitions.length)) {
      const answer = answers.get(keyOf(outbox))
      if (!answer) errors.set(outbox, new Setback(`${placeOf(outbox)}: the broker did not answer for it`))
      else if (answer.error === 0 || answer.error === CODE.duplicateSequence) this.weight -= outbox.acknowledge()
      else if (answer.error === CODE.unknownProducerId && !transactions) {
        outbox.startOver()
        errors.set(outbox, new Setback(`${placeOf(outbox)}: the broker has forgotten this producer`))
      } else errors.set(outbox, errorOf(answer.error, placeOf(outbox), answer.records[0]?.message || answer.message))
    }
    this.bell.ring()
    return errors
  }
}
