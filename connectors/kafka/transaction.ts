import { randomUUID } from 'node:crypto'
import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { type GroupCommit, type Producer, type ProducerOptions, TransactionLost } from './client/types.js'
import type { BuiltBatch } from './codec/types.js'

/** A transaction times out from its first write on, so it is not begun for less than this until it is to commit. */
const MOST_WITHHELD_BYTES = 4 << 20
/** For the objects around a batch. */
const BATCH_WEIGHT = 512

type Settings = Pick<ProducerOptions, 'transactionalId' | 'transactionTimeout'>

/** What the source and the sinks of an exactly-once flow have in common: one cluster, and one producer on it. */
export class SharedTransaction {
  /** That of the source. */
  clusterId: string | undefined
  producer: Producer | undefined
  private settings: Settings | undefined
  private withheld: [topic: string, batches: readonly BuiltBatch[]][] = []
  private weight = 0

  /** Gives nothing unless the flow asks for exactly-once delivery. */
  static of(host: Host): SharedTransaction | undefined {
    return host.flow.delivery === 'exactly-once'
      ? host.share('kafka transaction', () => new SharedTransaction())
      : undefined
  }

  /** Zombies are fenced by their group, so an id has only to be unique. */
  static idFor(prefix: string): string {
    return `${prefix}-${randomUUID()}`
  }

  /** Gives the producer that a sink is to use, which is `own` only for the first. */
  async join(own: Producer, settings: Settings): Promise<Producer> {
    this.producer ??= own
    this.settings ??= settings
    if (own !== this.producer) await own.close()
    for (const name of ['transactionalId', 'transactionTimeout'] as const) {
      if (settings[name] === undefined || settings[name] === this.settings[name]) continue
      throw new Fault(`all sinks share the transaction of the first, which has another ${name}`, {
        hint: 'Set it there.',
        path: [name],
      })
    }
    if (own.clusterId === this.clusterId) return this.producer
    throw new Fault("exactly-once delivery needs every sink on the source's cluster", { hint: 'Use at-least-once.' })
  }

  async send(topic: string, batches: readonly BuiltBatch[]): Promise<void> {
    this.withheld.push([topic, batches])
    for (const { bytes } of batches) this.weight += bytes.length + BATCH_WEIGHT
    if (this.weight > MOST_WITHHELD_BYTES) await this.release().catch(ignoreLoss)
  }

  async commit(offsets?: GroupCommit): Promise<void> {
    await this.release()
    this.weight = 0
    await this.producer?.commit(offsets)
  }

  async abort(): Promise<void> {
    this.withheld = []
    this.weight = 0
    await this.producer?.abort()
  }

  private async release(): Promise<void> {
    await Promise.all(this.withheld.splice(0).map(([topic, batches]) => this.producer?.send(topic, batches)))
  }

  async close(): Promise<void> {
    await this.producer?.close()
  }
}

/** A lost transaction shows again at the next commit, where the source drops its rows and reads them anew. */
export function ignoreLoss(thrown: unknown): void {
  if (!(thrown instanceof TransactionLost)) throw thrown
}
