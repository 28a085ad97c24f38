import { Fault } from '../component/errors.js'
import { turnOf, withRows } from '../data/batch.js'
import { quoted } from '../data/problem.js'
import type { Counters } from './counters.js'
import { Demand } from './demand.js'
import { batchOfFailures } from './error-rows.js'
import { addTo, type Delivery, type Failure, type Outcome, placeOf } from './outcome.js'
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

const turnOfFailure = ({ turn, position }: Failure) => turn ?? position

function faultOf(failure: Failure, hint: string): Fault {
  const { stage, source, message, record } = failure
  return new Fault(`${source}:${placeOf(failure)}: ${message}\n    in the record ${quoted(record)}`, { stage, hint })
}

/** Gives outcomes their effects, in order: it counts, hands rows to the main thread's stages, and makes error rows. */
export class Collector {
  readonly receivers = new Map<string, Receiver>()
  readonly demand: Demand
  private errorRows = 0

  constructor(
    private readonly nodes: Nodes,
    private readonly counters: Counters,
    private readonly limit: ErrorLimit | undefined,
    private readonly signal: AbortSignal,
  ) {
    this.demand = new Demand(nodes)
  }

  async collect({ deliveries, failures, counts }: Outcome): Promise<void> {
    this.counters.add(counts)
    const isUnneeded = (stage: string) => this.demand.lastNeededLine(stage) !== undefined
    const needed = this.needed(failures, ({ stage }) => !isUnneeded(stage))
    needed.sort((a, b) => turnOfFailure(a) - turnOfFailure(b))
    let undelivered = deliveries
    for (const fatal of needed.filter((failure) => this.errorConsumers(failure).length === 0)) {
      // As if rows ran one at a time: those ahead of it still go on, and may fail first or be all that is needed.
      const isAhead = (turn: number) => turn < turnOfFailure(fatal)
      await this.deliver(undelivered.flatMap((delivery) => rowsOf(delivery, isAhead) ?? []))
      if (!isUnneeded(fatal.stage)) {
        this.counters.countFailure(fatal)
        throw faultOf(fatal, 'Fix the row, or give the flow an errors location (--errors) to set such rows aside.')
      }
      undelivered = undelivered.map((delivery) => rowsOf(delivery, (turn) => !isAhead(turn)) ?? delivery)
    }
    await this.deliver(undelivered)
    const isInTime = (failure: Failure) =>
      turnOfFailure(failure) <= (this.demand.lastNeededLine(failure.stage) ?? Infinity)
    await this.report(this.needed(needed, isInTime))
  }

  /** A row that fails after the last one that anything needs counts as dropped, and not as an error. */
  private needed(failures: Failure[], isNeeded: (failure: Failure) => boolean): Failure[] {
    for (const { stage } of failures.filter((failure) => !isNeeded(failure))) {
      addTo(this.counters.of(stage).dropped, 'unneeded', 1)
    }
    return failures.filter(isNeeded)
  }

  private async deliver(deliveries: Delivery[]): Promise<void> {
    for (const delivery of deliveries) {
      this.signal.throwIfAborted()
      if ('batch' in delivery && delivery.batch.rows.length === 0) continue
      const node = this.nodes.get(delivery.stage)
      if ('batch' in delivery && delivery.batch.tombstones && node && node.dropsTombstones !== false) {
        if (node.step && !node.step.holdsRows) await this.receivers.get(node.id)?.flush('checkpoint')
        await this.collect(new Segment(this.nodes).passBy(node, delivery.batch))
      } else await this.receivers.get(delivery.stage)?.receive(delivery)
    }
  }

  private errorConsumers({ stage }: Failure): readonly string[] {
    return this.nodes.get(stage)?.consumers.get('error') ?? []
  }

  private async report(failures: Failure[]): Promise<void> {
    const byConsumer = new Map<string, Failure[]>()
    for (const failure of failures) {
      this.counters.countFailure(failure)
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

/** A delivery of rows, cut down to those of some turns. Gives nothing for any other delivery. */
function rowsOf(delivery: Delivery, isWanted: (turn: number) => boolean): Delivery | undefined {
  if (!('batch' in delivery)) return undefined
  const { stage, batch } = delivery
  const rows = batch.rows.filter((row) => isWanted(turnOf(batch, row)))
  return { stage, batch: withRows(batch, rows) }
}
