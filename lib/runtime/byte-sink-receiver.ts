import { Fault } from '../component/errors.js'
import type { Encoder } from '../component/format.js'
import type { Schema } from '../component/schema.js'
import type { Writer } from '../component/sink.js'
import type { Batch } from '../data/batch.js'
import { makeInput } from '../plan/input.js'
import { encoderOf, type Node } from '../plan/node.js'
import type { SinkStage } from '../plan/stage.js'
import { withStoredTypes } from '../plan/stored-types.js'
import { Emissions } from './emissions.js'
import { HeldRows, withoutStrayFields } from './held-rows.js'
import type { Delivery } from './outcome.js'
import type { Running } from './running.js'
import { Segment } from './segment.js'
import { SinkReceiver } from './sink-receiver.js'

type SinkFormat = NonNullable<SinkStage['format']>

/** Writes a format's head, rows and tail. Segments have mostly encoded the rows already; it encodes the others itself. */
export class ByteSinkReceiver<Data = Uint8Array[]> extends SinkReceiver<Data, Uint8Array> {
  protected encoder: Encoder | undefined
  /** Until the format can be bound. */
  private readonly held = new HeldRows()
  /** The columns that the held rows settled on. */
  private settled?: Schema
  private started = false
  private hasRows = false

  constructor(
    node: Node,
    private readonly format: SinkFormat,
    writer: Writer<Data>,
    running: Running,
  ) {
    super(node, writer, running)
    this.encoder = node.encoder
  }

  async receive(delivery: Delivery): Promise<void> {
    if ('bytes' in delivery) return this.append(delivery.bytes, delivery.rows)
    if (!('batch' in delivery)) return
    this.running.counters.of(this.node.id).rowsIn += delivery.batch.rows.length
    if (this.encoder) return this.encode(delivery.batch)
    // Deletions have no columns, and so nothing to say about those of the rows to come.
    if (delivery.batch.tombstones && this.held.batches.length === 0) {
      return this.encode(delivery.batch, this.bind(this.node.input))
    }
    const rest = this.held.hold(delivery.batch)
    await (this.held.isFull ? this.settle() : this.tick())
    if (rest.rows.length > 0) await this.encode(rest)
  }

  override async tick(): Promise<void> {
    if (!this.encoder && this.writer.live && this.held.hasWaited) await this.settle()
  }

  override async flush(why: 'checkpoint' | 'end'): Promise<void> {
    if (!this.encoder && (why === 'end' || this.held.batches.length > 0)) await this.settle(why === 'end')
    if (this.encoder) await this.start()
    const tail = why === 'end' && (await this.own(() => this.encoder?.tail?.()))
    if (tail) await this.enqueue(tail, 0, tail.length)
  }

  protected async write(pieces: Uint8Array[]): Promise<void> {
    const bytes = pieces.reduce((sum, piece) => sum + piece.length, 0)
    if (bytes > 0) await this.writer.write(pieces as Data)
    this.running.counters.addBytes(this.node.id, 'out', bytes)
  }

  /** `complete` says that no rows follow the held ones. */
  private async settle(complete = false): Promise<void> {
    const { definition, options } = this.format
    const which = definition.writing.storedTypes?.(options, this.node.shared)
    const sample = (name: string) => ({ judgement: this.held.judge(name), complete })
    this.settled = withStoredTypes(this.held.schema(this.node.input), which, this.running.setting, sample)
    this.encoder = this.bind(this.settled)
    for (const batch of this.held.batches.splice(0)) await this.encode(batch)
  }

  private bind(schema: Schema): Encoder {
    const { node, format, running } = this
    try {
      const input = makeInput(node, schema, running.setting)
      return encoderOf(node, running.setting, () => format.definition.writing.bind(format.options, input, node.shared))
    } catch (thrown) {
      throw Fault.of(thrown, node.id)
    }
  }

  /** What the format throws is this stage's fault, and not that of the source whose rows are passing. */
  private async own<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work()
    } catch (thrown) {
      throw Fault.of(thrown, this.node.id)
    }
  }

  private async encode(batch: Batch, encoder = this.encoder as Encoder): Promise<void> {
    const { nodes, counters, collector } = this.running
    const emissions = new Emissions(this.node.id, batch)
    const started = performance.now()
    const fitting = this.settled ? withoutStrayFields(batch, this.settled, emissions.fail) : batch
    const bytes = await this.own(() => encoder.encode(fitting, emissions.fail))
    counters.of(this.node.id).busyMilliseconds += performance.now() - started
    await collector.collect(new Segment(nodes).forward(this.node, emissions))
    await this.append(bytes, batch.rows.length - emissions.failedCount)
  }

  private async append(encoded: Uint8Array, rows: number): Promise<void> {
    await this.start()
    const started = performance.now()
    const bytes = (await this.own(() => this.encoder?.assemble?.(encoded))) ?? encoded
    this.running.counters.of(this.node.id).busyMilliseconds += performance.now() - started
    const separator = this.hasRows && bytes.length > 0 && this.encoder?.separator
    this.hasRows ||= bytes.length > 0
    if (separator) await this.enqueue(separator, 0, separator.length)
    await this.enqueue(bytes, rows, bytes.length)
  }

  /** The head waits for the first rows, so that a run which fails at once prints nothing. */
  private async start(): Promise<void> {
    if (this.started) return
    this.started = true
    const head = await this.encoder?.head?.()
    if (this.writer.takeHead) this.writer.takeHead(head ?? new Uint8Array(0))
    else if (head) await this.enqueue(head, 0, head.length)
  }
}
