import { Fault } from '../component/errors.js'
import type { Schema } from '../component/schema.js'
import type { Loader, LoadingSink, SinkHost } from '../component/sink.js'
import type { Batch } from '../data/batch.js'
import { makeInput } from '../plan/input.js'
import type { Node } from '../plan/node.js'
import { withStoredTypes } from '../plan/stored-types.js'
import type { Receiver } from './collector.js'
import { Emissions } from './emissions.js'
import { HeldRows } from './held-rows.js'
import { addTo, type Delivery } from './outcome.js'
import type { Running } from './running.js'
import { Segment } from './segment.js'

interface Load {
  rows: number
  emissions: Emissions
  done: Promise<void>
}

/**
 * Hands batches to a loader, one ahead, so that the flow works on the next rows while the database works on these. The
 * rows that it refuses go to the error port when the next batch comes, or the next tick or checkpoint.
 */
export class LoadingReceiver implements Receiver {
  /** Its batches have their own bytes, so no buffer waits for it. */
  readonly written = Promise.resolve()
  private loader: Loader
  /** The rows that a new table's columns are judged on, until it is made. */
  private held?: HeldRows
  private latest?: Load

  constructor(
    private readonly node: Node,
    private readonly sink: LoadingSink,
    private readonly options: Record<string, unknown>,
    private readonly host: SinkHost,
    private readonly running: Running,
  ) {
    this.loader = this.bind(node.input)
  }

  async open(): Promise<this> {
    const { input, shared } = this.node
    const isUnsettled = input.openAt || input.columns.some(({ stored }) => !stored)
    if (isUnsettled && this.sink.loading.storedTypes?.(this.options, shared)) this.held = new HeldRows()
    else await this.loader.start(this.host)
    return this
  }

  async receive(delivery: Delivery): Promise<void> {
    const { batch } = delivery as { batch: Batch }
    this.totals.rowsIn += batch.rows.length
    if (!this.held) return this.load(batch)
    const rest = batch.tombstones ? batch : this.held.hold(batch)
    if (rest.rows.length === 0 && !this.held.isFull) return
    if (this.held.batches.length > 0) await this.settle(this.held, false)
    if (rest.rows.length > 0) await this.load(rest)
  }

  async flush(why: 'checkpoint' | 'end'): Promise<void> {
    const { held } = this
    // A source that resumes has more rows in its next run.
    const isComplete = why === 'end' && !this.host.endless
    if (held && (isComplete || held.batches.length > 0)) await this.settle(held, isComplete)
    await this.tick()
  }

  async tick(): Promise<void> {
    const { latest } = this
    this.latest = undefined
    await this.finish(latest)
  }

  /** The run's databases commit and roll back for it, and `flush` has waited for its rows. */
  async prepare(): Promise<void> {}
  async commit(): Promise<void> {}
  async abort(): Promise<void> {}
  async drained(): Promise<void> {}

  private get totals() {
    return this.running.counters.of(this.node.id)
  }

  private bind(schema: Schema): Loader {
    return this.sink.loading.bind(this.options, makeInput(this.node, schema, this.running.setting), this.node.shared)
  }

  private async settle(held: HeldRows, complete: boolean): Promise<void> {
    await this.tick()
    const sample = (name: string) => ({ judgement: held.judge(name), complete })
    await this.timed(() => {
      this.loader = this.bind(withStoredTypes(held.schema(this.node.input), 'all', this.running.setting, sample))
      return this.loader.start(this.host)
    })
    this.held = undefined
    for (const batch of held.batches) await this.load(batch)
  }

  private async load(batch: Batch): Promise<void> {
    const before = this.latest
    const emissions = new Emissions(this.node.id, batch)
    const started = performance.now()
    const done = this.loader.load(batch, emissions.fail)
    this.totals.busyMilliseconds += performance.now() - started
    done.catch((thrown) => this.running.fail(Fault.of(thrown, this.node.id)))
    this.latest = { rows: batch.rows.length, emissions, done }
    await this.finish(before)
  }

  private async finish(load: Load | undefined): Promise<void> {
    if (!load) return
    const { collector, nodes } = this.running
    await this.timed(() => load.done)
    addTo(this.totals.rowsOut, 'out', load.rows - load.emissions.failedCount)
    await collector.collect(new Segment(nodes).forward(this.node, load.emissions))
  }

  private async timed(work: () => Promise<void>): Promise<void> {
    const started = performance.now()
    try {
      await work()
    } catch (thrown) {
      throw Fault.of(thrown, this.node.id)
    } finally {
      this.totals.busyMilliseconds += performance.now() - started
    }
  }
}
