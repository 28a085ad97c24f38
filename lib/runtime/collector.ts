import { Fault } from '../component/errors.js'
import { lineOf, withRows } from '../data/batch.js'
import { quoted } from '../data/problem.js'
import type { Counters } from './counters.js'
import { batchOfFailures } from './error-rows.js'
import type { Delivery, Failure, Outcome } from './outcome.js'
import { type Nodes, Segment } from './segment.js'

/** A stage on the main thread. It gets one delivery at a time, and makes its sender wait while it has no room. */
export interface Receiver {
  receive(delivery: Delivery): Promise<void>
  flush(why: 'checkpoint' | 'end'): Promise<void>
}

export interface ErrorLimit {
  stage: string
  max: number
}

function faultOf({ stage, source, position, message, record }: Failure, hint: string): Fault {
  return new Fault(`${source}:${position}: ${message}\n    in the record ${quoted(record)}`, { stage, hint })
}

/** Gives outcomes their effects, in order: it counts, hands rows to the main thread's stages, and makes error rows. */
export class Collector {
  readonly receivers = new Map<string, Receiver>()
  private errorRows = 0

  constructor(
    private readonly nodes: Nodes,
    private readonly counters: Counters,
    private readonly limit: ErrorLimit | undefined,
    private readonly signal: AbortSignal,
  ) {}

  async collect({ deliveries, failures, counts }: Outcome): Promise<void> {
    this.counters.add(counts)
    failures.sort((a, b) => a.position - b.position)
    const fatal = failures.find((failure) => this.errorConsumers(failure).length === 0)
    if (fatal) {
      // As if rows ran one at a time: those ahead of it still go on, and one of them may fail first.
      await this.deliver(deliveries.flatMap((delivery) => aheadOf(fatal, delivery)))
      throw faultOf(fatal, 'Fix the row, or give the flow an errors location (--errors) to set such rows aside.')
    }
    await this.deliver(deliveries)
    await this.report(failures)
  }

  private async deliver(deliveries: Delivery[]): Promise<void> {
    for (const delivery of deliveries) {
      this.signal.throwIfAborted()
      await this.receivers.get(delivery.stage)?.receive(delivery)
    }
  }

  private errorConsumers({ stage }: Failure): readonly string[] {
    return this.nodes.get(stage)?.consumers.get('error') ?? []
  }

  private async report(failures: Failure[]): Promise<void> {
    const byConsumer = new Map<string, Failure[]>()
    for (const failure of failures) {
      for (const consumer of this.errorConsumers(failure)) {
        if (consumer === this.limit?.stage && ++this.errorRows > this.limit.max) {
          throw faultOf(failure, `That makes more than the ${this.limit.max} error rows that errors.max allows.`)
        }
        if (!byConsumer.get(consumer)?.push(failure)) byConsumer.set(consumer, [failure])
      }
    }
    for (const [consumer, its] of byConsumer) {
      await this.collect(new Segment(this.nodes).send([consumer], batchOfFailures(its)))
    }
  }
}

function aheadOf({ position }: Failure, delivery: Delivery): Delivery[] {
  if (!('batch' in delivery)) return []
  const { stage, batch } = delivery
  const rows = batch.rows.filter((row) => lineOf(batch, row) < position)
  return rows.length > 0 ? [{ stage, batch: withRows(batch, rows) }] : []
}
