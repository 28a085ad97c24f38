import { Fault, failureIn } from '../component/errors.js'
import type { Host } from '../component/host.js'
import { whenAborted } from '../component/waiting.js'
import type { Node } from '../plan/node.js'
import { isErrorsSink } from '../plan/outline.js'
import type { Plan } from '../plan/plan.js'
import { countsAsSink } from '../plan/stage.js'
import type { Bound } from './binding.js'
import { Checkpoints } from './checkpoints.js'
import { Collector } from './collector.js'
import type { Counters } from './counters.js'
import { Databases } from './databases.js'
import { type Done, execute } from './execute.js'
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
  private readonly checkpoints: Checkpoints
  /** The run commits many times, so its sinks add to what is there. */
  private readonly appends: boolean
  /** A stage that emits nothing until the end, or cannot commit sooner, and so rules out any checkpoint before it. */
  private readonly holder: string | undefined
  private lastTurn: Promise<unknown> = Promise.resolve()
  private ticker?: NodeJS.Timeout
  private committed = false

  constructor(private readonly parts: CircuitParts) {
    const { plan, bound, counters, host, fail, sources } = parts
    const errors = plan.stages.find(isErrorsSink)
    const limit = errors && { stage: errors.id, max: (errors.options.max as number) ?? Number.POSITIVE_INFINITY }
    const collector = new Collector(bound.nodes, counters, limit, host.signal)
    this.running = { ...bound, counters, collector, host, fail }
    this.checkpoints = new Checkpoints(this.sinks, this.running)
    const isEndless = plan.stages.some((stage) => countsAsSink(stage) && bound.nodes.get(stage.id)?.endless)
    this.appends = isEndless || sources.some(({ feed }) => feed.resumes)
    this.holder =
      [...bound.nodes.values()].find(({ step }) => step?.holdsRows)?.id ??
      sources.find(({ feed }) => feed.commitsOnce)?.stage.id
  }

  /** Opens the sinks, and then starts the sources. */
  async open(): Promise<void> {
    const { running } = this
    await Databases.of(running.host).start()
    for (const stage of this.parts.plan.stages) {
      const node = running.nodes.get(stage.id)
      if (stage.kind === 'operator' && node && (!node.inSegment || node.step?.absorb)) {
        const operator = new OperatorReceiver(node, running)
        this.operators.push(operator)
        running.collector.receivers.set(stage.id, operator)
      }
      if (stage.kind !== 'sink') continue
      const sink = await openSink(stage, this.appends, running).catch((thrown) => {
        throw Fault.of(thrown, stage.id)
      })
      if (!sink) continue
      this.sinks.push(sink)
      running.collector.receivers.set(stage.id, sink)
      // The run may have been torn down while this one was opening.
      if (running.host.signal.aborted) await sink.abort(running.host.signal.reason)
      running.host.signal.throwIfAborted()
    }
    // A table that a sink has made must outlast a transaction that is given up, and a wait for the first row.
    if (this.appends && !this.holder) await Databases.of(running.host).commit()
    for (const { feed, stage, stopped } of this.parts.sources) {
      await feed.start?.([...running.setting.inquiry.fieldsNamed], stopped).catch((thrown) => {
        throw Fault.of(thrown, stage.id)
      })
      const { failed } = feed
      whenAborted(failed, () => running.fail(Fault.of(failed?.reason, stage.id)))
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
      await this.checkpoints.flush('end')
      if (!this.appends) checkPresumptions(bound.presumptions, counters)
      await this.checkpoints.prepare(true)
    })
  }

  /** Publishes what `flow` has prepared. */
  async finish(): Promise<void> {
    const { plan, sources } = this.parts
    const { positions } = this.checkpoints
    // Rows that stages emitted at their end move no position, but only the source can commit their transaction.
    if (plan.delivery === 'exactly-once') for (const { feed } of sources) positions.set(feed, positions.get(feed))
    await this.checkpoints.commit(true)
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
    const { executor, counters } = this.parts
    const { id } = source.stage
    const totals = counters.of(id)
    try {
      for await (const done of execute(source.read(), this.jobOf(source), executor, source.stopped)) {
        placeAt(done.value, done.firstLine)
        totals.busyMilliseconds += done.decodingMilliseconds
        counters.addBytes(id, 'in', done.bytesRead)
        const started = performance.now()
        await this.inTurn(() => this.collect(source, done))
        done.inUse = Promise.all(this.sinks.map((sink) => sink.written))
        totals.backpressureMilliseconds += performance.now() - started
      }
    } catch (thrown) {
      // A pipe or a loop still gets the rows that came before the fault.
      await Promise.allSettled(this.sinks.map((sink) => sink.drained()))
      throw failureIn(id, thrown)
    }
  }

  private async collect(source: OpenSource, { value, marks, firstLine }: Done<Outcome>): Promise<void> {
    const { collector } = this.running
    const lastNeededLine = ({ stage }: OpenSource) => collector.demand.lastNeededLine(stage.id)
    const { feed } = source
    const started = performance.now()
    const isStale = marks.position !== undefined && feed.holds?.(marks.position) === false
    if (lastNeededLine(source) === undefined && !isStale) {
      await collector.collect(value)
      // A commit covers only the rows that went all the way.
      const line = lastNeededLine(source)
      const position = line === undefined ? marks.position : marks.positionAfter?.(line - firstLine)
      if (position !== undefined) this.checkpoints.positions.set(feed, position)
      for (const each of this.parts.sources) if (lastNeededLine(each) !== undefined) each.stop()
    }
    const milliseconds = performance.now() - started
    if (marks.checkpoint === 'urgent' && this.holder) {
      const hint = `Stage "${this.holder}" holds rows until the end, so run one copy of this flow, and run it again.`
      throw new Fault('the partitions were taken away before their rows could be committed', { hint })
    }
    if (marks.checkpoint && this.appends && !this.holder) await this.checkpoints.take()
    marks.onDone?.(milliseconds)
  }

  private jobOf({ stage }: OpenSource): Job<Outcome> {
    const { nodes, setting } = this.running
    const entry = nodes.get(stage.id) as Node
    const job = segmentJob(entry, nodes, stage.format?.definition)
    const { members } = segmentFrom(entry, nodes)
    // Decoding alone is less work than handing the whole batch back from a worker.
    if (!stage.format?.module || (job.keepsBatch && members.length === 1)) return job
    const wirings = members.map(({ step: _step, encoder: _encoder, ...wiring }) => wiring)
    const { params, knowledge, startedAt } = setting
    const facts = { params, knowledge, startedAt }
    return { ...job, order: { kind: 'segment', format: stage.format.module, wirings, facts } }
  }

  private tickLater(): void {
    const tick = async () => {
      // The last checkpoint has had its turn.
      if (!this.ticker) return
      if (this.appends && !this.holder) await this.checkpoints.take()
      else for (const sink of this.sinks) await sink.tick()
      if (!this.running.host.signal.aborted) this.tickLater()
    }
    this.ticker = setTimeout(() => this.inTurn(tick).catch(this.parts.fail), TICK_MILLISECONDS)
  }
}
