import { Fault, ReaderGone } from '../component/errors.js'
import type { Output, Step } from '../component/operator.js'
import type { Batch } from '../data/batch.js'
import type { Node } from '../plan/node.js'
import type { Receiver } from './collector.js'
import { Emissions } from './emissions.js'
import type { Delivery } from './outcome.js'
import type { Running } from './running.js'
import { Segment } from './segment.js'

/** Runs a step that is asynchronous, keeps state or calls user code. */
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

  receive(delivery: Delivery): Promise<void> {
    const { batch } = delivery as { batch: Batch }
    this.running.counters.of(this.node.id).rowsIn += batch.rows.length
    return this.call(batch, (out) => this.step.push(batch, out))
  }

  flush(why: 'checkpoint' | 'end'): Promise<void> {
    return this.call(undefined, (out) => this.step.flush?.(why, out))
  }

  async close(): Promise<void> {
    await this.step.close?.()
  }

  private async call(batch: Batch | undefined, work: (out: Output) => void | Promise<void>): Promise<void> {
    const { nodes, counters, collector, host } = this.running
    const totals = counters.of(this.node.id)
    const emissions = new Emissions(this.node.id, batch)
    const ready = async () => {
      const paused = performance.now()
      totals.busyMilliseconds += paused - (this.busySince ?? paused)
      this.busySince = undefined
      await collector.collect(new Segment(nodes).forward(this.node, emissions))
      host.signal.throwIfAborted()
      this.busySince = performance.now()
      totals.backpressureMilliseconds += this.busySince - paused
    }
    try {
      this.busySince = performance.now()
      await work({ emit: emissions.emit, fail: emissions.fail, ready, signal: host.signal })
      await ready()
    } catch (thrown) {
      throw thrown instanceof ReaderGone ? thrown : Fault.of(thrown, this.node.id)
    } finally {
      this.busySince = undefined
    }
  }
}
