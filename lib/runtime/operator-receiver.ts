import { failureIn } from '../component/errors.js'
import type { Output, Step } from '../component/operator.js'
import type { Batch } from '../data/batch.js'
import type { Node } from '../plan/node.js'
import type { Receiver } from './collector.js'
import { Emissions } from './emissions.js'
import type { Delivery } from './outcome.js'
import type { Running } from './running.js'
import { Segment } from './segment.js'

/** Unwinds a step that is in the middle of a batch when nothing below it needs more rows. */
const noLongerNeeded = new Error('no stage needs more rows')

/** Runs a step that is asynchronous, keeps state or calls user code, or the half of a parallel step that has state. */
export class OperatorReceiver implements Receiver {
  /** When the step last got control, if it has it now. */
  busySince?: number
  private readonly step: Step

  constructor(
    private readonly node: Node,
    private readonly running: Running,
  ) {
    this.step = node.step as Step
  }

  async receive(delivery: Delivery): Promise<void> {
    const { step } = this
    if ('digest' in delivery)
      await this.call(undefined, (out) => step.absorb?.(delivery.digest, out, delivery.firstLine))
    if (!('batch' in delivery)) return
    this.running.counters.of(this.node.id).rowsIn += delivery.batch.rows.length
    await this.call(delivery.batch, (out) => step.push(delivery.batch, out))
  }

  async flush(why: 'checkpoint' | 'end'): Promise<void> {
    await this.call(undefined, (out) => this.step.flush?.(why, out))
    if (why === 'end') this.running.counters.of(this.node.id).figures = this.step.report?.()
  }

  async close(): Promise<void> {
    await this.step.close?.()
  }

  private async call(batch: Batch | undefined, work: (out: Output) => void | Promise<void>): Promise<void> {
    const { nodes, counters, collector, host } = this.running
    const { id } = this.node
    const totals = counters.of(id)
    const handOn = async () => {
      const paused = performance.now()
      totals.busyMilliseconds += paused - (this.busySince ?? paused)
      this.busySince = undefined
      if (out.lastNeededLine !== undefined) collector.demand.satisfy(id, out.lastNeededLine)
      await collector.collect(new Segment(nodes).forward(this.node, out))
      host.signal.throwIfAborted()
      this.busySince = performance.now()
      totals.backpressureMilliseconds += this.busySince - paused
    }
    const out = new Emissions(id, batch, host.signal, async () => {
      await handOn()
      if (collector.demand.lastNeededLine(id) !== undefined) throw noLongerNeeded
    })
    try {
      this.busySince = performance.now()
      await work(out)
      await handOn()
    } catch (thrown) {
      if (thrown !== noLongerNeeded) throw failureIn(id, thrown)
    } finally {
      this.busySince = undefined
    }
  }
}
