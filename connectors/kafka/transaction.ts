import { randomUUID } from 'node:crypto'
import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { type Producer, TransactionLost } from './client/types.js'

/** What the source and the sinks of an exactly-once flow have in common: one cluster, and one producer on it. */
export class SharedTransaction {
  /** That of the source. */
  clusterId: string | undefined
  producer: Producer | undefined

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
  async join(own: Producer): Promise<Producer> {
    this.producer ??= own
    if (own !== this.producer) await own.close()
    if (own.clusterId === this.clusterId) return this.producer
    throw new Fault("exactly-once delivery needs every sink on the source's cluster", { hint: 'Use at-least-once.' })
  }

  async close(): Promise<void> {
    await this.producer?.close()
  }
}

/** A lost transaction shows again at the next commit, where the source drops its rows and reads them anew. */
export function ignoreLoss(thrown: unknown): void {
  if (!(thrown instanceof TransactionLost)) throw thrown
}
