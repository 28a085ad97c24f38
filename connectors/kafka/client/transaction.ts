import type { Cluster } from './cluster.js'
import { Coordinator } from './coordinator.js'
import { check, codes, DISOWNED, isRefusal } from './errors.js'
import { keyOf } from './partitions.js'
import { AddOffsetsToTxn, AddPartitionsToTxn, EndTxn, InitProducerId, TxnOffsetCommit } from './requests.js'
import { type GroupCommit, type TopicPartition, TransactionLost } from './types.js'

const TRANSACTION_TIMEOUT = 10_000

const FENCED = codes(
  'invalidProducerEpoch',
  'producerFenced',
  'invalidTransactionState',
  'invalidProducerIdMapping',
  'unknownProducerId',
  'outOfOrderSequence',
  'transactionAbortable',
)

export interface Identity {
  producerId: bigint
  epoch: number
}

/** For a producer without transactions, which any broker can name. */
export function newIdentity(cluster: Cluster, signal: AbortSignal): Promise<Identity> {
  return cluster.retry(async () => {
    const answer = await cluster.ask(InitProducerId, { transactionalId: null, timeout: TRANSACTION_TIMEOUT }, signal)
    check(answer.error, 'idempotent writing')
    return answer
  }, signal)
}

/** A refusal that a new transaction would not meet as a `TransactionLost`, and anything else as it is. */
export function asLoss(error: unknown): unknown {
  if (!isRefusal(error, FENCED) && !isRefusal(error, DISOWNED)) return error
  const hint = 'If this keeps happening, raise transactionTimeout or sessionTimeout.'
  return new TransactionLost(`the transaction was fenced or timed out: ${error.message}`, { hint })
}

/** The transactions of one transactional id, one after another. */
export class Transactions {
  private readonly coordinator: Coordinator
  private readonly groups = new Map<string, Coordinator>()
  private readonly included = new Set<string>()
  /** Whether the coordinator may have heard of one that has not ended. */
  isOpen = false

  constructor(
    private readonly cluster: Cluster,
    readonly id: string,
    private readonly timeout = TRANSACTION_TIMEOUT,
  ) {
    this.coordinator = new Coordinator(cluster, 'transactional id', id)
  }

  /** Aborts any open transaction and takes a new epoch, which also shuts out our own requests still on their way. */
  async renew(signal: AbortSignal): Promise<Identity> {
    const request = { transactionalId: this.id, timeout: this.timeout }
    const { producerId, epoch } = await this.coordinator.ask(InitProducerId, request, { signal })
    this.forget()
    return { producerId, epoch }
  }

  /** Must come before anything is written to a partition. The first call begins a transaction. */
  async include(identity: Identity, wanted: readonly TopicPartition[], signal: AbortSignal): Promise<void> {
    const partitions = wanted.filter((partition) => !this.included.has(keyOf(partition)))
    if (partitions.length === 0) return
    this.isOpen = true
    await this.coordinator.ask(AddPartitionsToTxn, { transactionalId: this.id, ...identity, partitions }, { signal })
    for (const partition of partitions) this.included.add(keyOf(partition))
  }

  async commit(identity: Identity, offsets: GroupCommit | undefined, signal: AbortSignal): Promise<void> {
    const ours = { transactionalId: this.id, ...identity }
    if (offsets && offsets.offsets.length > 0) {
      const { group } = offsets
      const coordinator = this.groups.get(group) ?? new Coordinator(this.cluster, 'group', group)
      this.groups.set(group, coordinator)
      this.isOpen = true
      await this.coordinator.ask(AddOffsetsToTxn, { ...ours, group }, { signal })
      // The member and its generation let the group refuse a zombie.
      await coordinator.commit(TxnOffsetCommit, { ...ours, ...offsets, instance: null }, offsets, signal)
    }
    if (this.isOpen) await this.coordinator.ask(EndTxn, { ...ours, commit: 1 }, { signal })
    this.forget()
  }

  private forget(): void {
    this.included.clear()
    this.isOpen = false
  }
}
