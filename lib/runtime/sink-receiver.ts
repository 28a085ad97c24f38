import { failureIn } from '../component/errors.js'
import type { Checkpoint, Writer } from '../component/sink.js'
import type { Batch } from '../data/batch.js'
import type { Node } from '../plan/node.js'
import type { Receiver } from './collector.js'
import { addTo, type Delivery } from './outcome.js'
import type { Running } from './running.js'
import { WriteQueue } from './write-queue.js'

/** Queues what a sink is to write, and takes its writer through checkpoints. */
export abstract class SinkReceiver<Data, Item> implements Receiver {
  private readonly queue: WriteQueue<{ item: Item; rows: number }>

  constructor(
    protected readonly node: Node,
    protected readonly writer: Writer<Data>,
    protected readonly running: Running,
  ) {
    const totals = running.counters.of(node.id)
    this.queue = new WriteQueue(async (entries) => {
      await this.timed(() => this.write(entries.map(({ item }) => item)))
      for (const { rows } of entries) addTo(totals.rowsOut, 'out', rows)
    }, running.fail)
  }

  abstract receive(delivery: Delivery): Promise<void>
  protected abstract write(items: Item[]): Promise<void>

  async flush(_why: 'checkpoint' | 'end'): Promise<void> {}

  /** Called about once a second, between deliveries. */
  async tick(): Promise<void> {}

  /** Resolves once what the sink has got so far is written, and never if that fails. */
  get written(): Promise<void> {
    return this.queue.lastWritten
  }

  drained(): Promise<void> {
    return this.queue.drained()
  }

  async prepare(at: Checkpoint): Promise<void> {
    await this.drained()
    await this.timed(() => this.writer.prepare?.(at))
  }

  commit(at: Checkpoint): Promise<void> {
    return this.timed(() => this.writer.commit?.(at))
  }

  async abort(reason: unknown): Promise<void> {
    this.queue.close()
    await this.writer.abort?.(reason)
  }

  protected enqueue(item: Item, rows: number, bytes?: number): Promise<void> {
    return this.queue.push({ item, rows }, bytes)
  }

  private async timed(work: () => unknown): Promise<void> {
    const started = performance.now()
    try {
      await work()
    } catch (thrown) {
      throw failureIn(this.node.id, thrown)
    } finally {
      this.running.counters.of(this.node.id).busyMilliseconds += performance.now() - started
    }
  }
}

export class RowSinkReceiver extends SinkReceiver<Batch, Batch> {
  receive(delivery: Delivery): Promise<void> {
    const { batch } = delivery as { batch: Batch }
    this.running.counters.of(this.node.id).rowsIn += batch.rows.length
    return this.enqueue(batch, batch.rows.length)
  }

  protected async write(batches: Batch[]): Promise<void> {
    for (const batch of batches) {
      this.running.host.signal.throwIfAborted()
      await this.writer.write(batch)
    }
  }
}
