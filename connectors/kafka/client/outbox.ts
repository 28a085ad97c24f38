import { recordCountOf, stamp } from '../codec/layout.js'
import { mergeBatches } from '../codec/merge-batches.js'
import type { BuiltBatch } from '../codec/types.js'
import type { Identity } from './transaction.js'
import type { TopicFacts, TopicPartition } from './types.js'

/** Batches up to this size are merged. Larger ones gain too little to pay for being rebuilt. */
const SMALL_BATCH = 64 << 10
const LARGEST_MERGE = 512 << 10
/** For the objects around a queued batch. */
const BATCH_WEIGHT = 512
const SEQUENCES = 2 ** 31

interface Queued {
  batch: BuiltBatch
  /** The number of the `send` that brought its first record. */
  ticket: number
  weight: number
}

/** What waits to be written to one partition. The front batch stays, byte for byte, until it is acknowledged. */
export class Outbox implements TopicPartition {
  private readonly queue: Queued[] = []
  private sequence = 0
  private extraEpochs = 0
  private isStamped = false

  constructor(
    readonly topic: string,
    readonly partition: number,
    private readonly facts: TopicFacts,
  ) {}

  get oldestTicket(): number {
    return this.queue[0]?.ticket ?? Infinity
  }

  /** Gives the weight that it adds. */
  push(batch: BuiltBatch, ticket: number): number {
    const weight = batch.bytes.length + BATCH_WEIGHT
    this.queue.push({ batch, ticket, weight })
    return weight
  }

  /** The batch to send, which holds nothing from after `lastTicket`. */
  front({ producerId, epoch }: Identity, transactional: boolean, lastTicket: number): Uint8Array {
    if (!this.isStamped) {
      this.mergeFront(lastTicket)
      const { sequence, extraEpochs } = this
      stamp(this.queue[0].batch.bytes, { producerId, epoch: epoch + extraEpochs, sequence, transactional })
      this.isStamped = true
    }
    return this.queue[0].batch.bytes
  }

  /** A request takes one batch for each partition, so small ones would each cost a round trip. */
  private mergeFront(lastTicket: number): void {
    const { queue, facts } = this
    let count = 0
    for (let room = Math.min(facts.maxBatchBytes, LARGEST_MERGE); count < queue.length; count++) {
      const { batch, ticket } = queue[count]
      room -= batch.plainSize
      if (room < 0 || batch.plainSize > SMALL_BATCH || ticket > lastTicket) break
    }
    if (count < 2) return
    const taken = queue.splice(0, count)
    const weight = taken.reduce((sum, each) => sum + each.weight, 0)
    const batches = taken.map(({ batch }) => batch)
    const merged = mergeBatches(batches, facts.maxBatchBytes)
    queue.unshift(...merged.map((batch, i) => ({ batch, ticket: taken[0].ticket, weight: i === 0 ? weight : 0 })))
  }

  /** Gives the weight that it frees. */
  acknowledge(): number {
    const [{ batch, weight }] = this.queue.splice(0, 1)
    this.sequence = (this.sequence + recordCountOf(batch.bytes)) % SEQUENCES
    this.isStamped = false
    return weight
  }

  /** For a broker that has forgotten us. A new epoch is how a producer says that it counts from zero again. */
  startOver(): void {
    this.extraEpochs++
    this.sequence = 0
    this.isStamped = false
  }
}
