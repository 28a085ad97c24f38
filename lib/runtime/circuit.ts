import { Fault, ReaderGone } from '../component/errors.js'
import type { Host } from '../component/host.js'
import type { Node } from '../plan/node.js'
import { isErrorsSink } from '../plan/outline.js'
import type { Plan } from '../plan/plan.js'
import type { Bound } from './binding.js'
import { Collector } from './collector.js'
import type { Counters } from './counters.js'
import { execute } from './execute.js'
import type { Executor } from './executor.js'
import type { Job } from './job.js'
import { segmentJob } from './jobs.js'
import { type OpenSink, openSink } from './open-sink.js'
import type { OpenSource } from './open-source.js'
import { OperatorReceiver } from './operator-receiver.js'
import { type Outcome, placeAt } from './outcome.js'
import { checkPresumptions } from './presumptions.js'
import type { Running } from './running.js'
import { segmentFrom } from './segment.js'

const TICK_MILLISECONDS = 1000

export interface CircuitParts {
  plan: Plan
  bound: Bound
  sources: readonly OpenSource[]
  executor: Executor
  counters: Counters
  host: Host
  fail(reason: unknown): void
}

/**
 * Moves a bound flow's rows from its sources to its sinks. Outcomes and checkpoints take turns, so a checkpoint finds
 * every row ahead of it, from every source, already with the sinks or in a step that it will flush.
 */
export class Circuit {
  readonly operators: OperatorReceiver[] = []
  private readonly sinks: OpenSink[] = []
  private readonly running: Running
  private readonly endless: boolean
  /** How far each source has come since the last checkpoint. */
  private readonly positions = new Map<OpenSource, unknown>()
  private lastTurn: Promise<unknown> = Promise.resolve()
  private ticker?: NodeJS.Timeout
  private checkpointStarted = 0
  private committed = false

  constructor(private readonly parts: CircuitParts) {
    const { plan, bound, counters, host, fail } = parts
    const errors = plan.stages.find(isErrorsSink)
    const limit = errors && { stage: errors.id, max: (errors.options.max as number) ?? Number.POSITIVE_INFINITY }
    const collector = new Collector(bound.nodes, counters, limit, host.signal)
    this.running = { ...bound, counters, collector, host, fail }
    this.endless = plan.stages.some(({ kind, id }) => kind === 'sink' && bound.nodes.get(id)?.endless)
  }

  /** Opens the sinks. */
  async open(): Promise<void> {
    const { running } = this
    for (const stage of this.parts.plan.stages) {
      const node = running.nodes.get(stage.id)
      if (stage.kind === 'operator' && node && (!node.inSegment || node.step?.absorb)) {
        const operator = new OperatorReceiver(node, running)
        this.operators.push(operator)
        running.collector.receivers.set(stage.id, operator)
      }
      if (stage.kind !== 'sink') continue
      const sink = await openSink(stage, this.endless, running).catch((thrown) => {
        throw Fault.of(thrown, stage.id)
      })
      if (!sink) continue
      this.sinks.push(sink)
      running.collector.receivers.set(stage.id, sink)
      // The run may have been torn down while this one was opening.
      if (running.host.signal.aborted) await sink.abort(running.host.signal.reason)
      running.host.signal.throwIfAborted()
    }
  }

  /** Reads the sources to their end, and prepares the last checkpoint. Nothing of a finite run is published yet. */
  async flow(): Promise<void> {
    const { sources, counters, bound } = this.parts
    this.tickLater()
    // Files are read one after the other, so that their union has one order. Pipes cannot wait for each other.
    if (sources.every(({ feed }) => feed.rereadable)) for (const source of sources) await this.read(source)
    else await Promise.all(sources.map((source) => this.read(source)))
    await this.inTurn(async () => {
      clearTimeout(this.ticker)
      this.ticker = undefined
      await this.flush('end')
      if (!this.endless) checkPresumptions(bound.setting.inquiry.presumptions, counters)
      await this.prepare(true)
    })
  }

  /** Publishes what `flow` has prepared. */
  async finish(): Promise<void> {
    await this.commit(true)
    this.committed = true
  }

  async close(reason: unknown): Promise<void> {
    clearTimeout(this.ticker)
    const aborts = this.committed ? [] : this.sinks.map((sink) => sink.abort(reason))
    await Promise.allSettled([...aborts, ...this.operators.map((operator) => operator.close())])
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.lastTurn.then(() => {
      this.running.host.signal.throwIfAborted()
      return work()
    })
    this.lastTurn = turn
    return turn
  }

  private async read(source: OpenSource): Promise<void> {
    const { executor, counters, sources } = this.parts
    const { collector } = this.running
    const { id } = source.stage
    const totals = counters.of(id)
    const isNeeded = ({ stage }: OpenSource) => collector.demand.lastNeededLine(stage.id) === undefined
    try {
      for await (const done of execute(source.read(), this.jobOf(source), executor, source.stopped)) {
        placeAt(done.value, done.firstLine)
        totals.busyMilliseconds += done.decodingMilliseconds
        counters.addBytes(id, 'in', done.bytesRead)
        const started = performance.now()
        await this.inTurn(async () => {
          if (!isNeeded(source)) return
          await collector.collect(done.value)
          for (const each of sources) if (!isNeeded(each)) each.stop()
          if (done.position !== undefined) this.positions.set(source, done.position)
        })
        done.inUse = Promise.all(this.sinks.map((sink) => sink.written))
        totals.backpressureMilliseconds += performance.now() - started
      }
    } catch (thrown) {
      // A pipe or a loop still gets the rows that came before the fault.
      await Promise.allSettled(this.sinks.map((sink) => sink.drained()))
      throw thrown instanceof ReaderGone ? thrown : Fault.of(thrown, id)
    }
  }

  private jobOf({ stage }: OpenSource): Job<Outcome> {
    const { nodes, setting } = this.running
    const entry = nodes.get(stage.id) as Node
    const job = segmentJob(entry, nodes, stage.format?.definition)
    if (!stage.format?.module) return job
    const wirings = segmentFrom(entry, nodes).members.map(({ step: _step, encoder: _encoder, ...wiring }) => wiring)
    const { params, knowledge, startedAt } = setting
    const facts = { params, knowledge, startedAt }
    return { ...job, order: { kind: 'segment', format: stage.format.module, wirings, facts } }
  }

  private tickLater(): void {
    const tick = async () => {
      // The last checkpoint has had its turn.
      if (!this.ticker) return
      if (this.endless) {
        await this.flush('checkpoint')
        await this.prepare(false)
        await this.commit(false)
      } else for (const sink of this.sinks) await sink.tick()
      if (!this.running.host.signal.aborted) this.tickLater()
    }
    this.ticker = setTimeout(() => this.inTurn(tick).catch(this.parts.fail), TICK_MILLISECONDS)
  }

  /** Receivers are in the plan's order, so each is flushed after all that can send it rows. */
  private async flush(why: 'checkpoint' | 'end'): Promise<void> {
    this.checkpointStarted = performance.now()
    for (const receiver of this.running.collector.receivers.values()) await receiver.flush(why)
  }

  private async prepare(last: boolean): Promise<void> {
    await Promise.all(this.sinks.map((sink) => sink.prepare({ last })))
    this.running.host.signal.throwIfAborted()
  }

  private async commit(last: boolean): Promise<void> {
    for (const sink of this.sinks) await sink.commit({ last })
    for (const [{ feed }, position] of this.positions) await feed.commit?.(position)
    this.positions.clear()
    this.parts.counters.onCheckpoint?.((performance.now() - this.checkpointStarted) / 1000)
  }
}
