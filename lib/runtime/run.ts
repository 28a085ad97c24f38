import { setMaxListeners } from 'node:events'
import { abortError, Fault, ReaderGone } from '../component/errors.js'
import type { Host, LogLevel } from '../component/host.js'
import { unlessAborted, whenAborted } from '../component/waiting.js'
import { stagesAbove } from '../plan/graph.js'
import type { Plan } from '../plan/plan.js'
import type { Described } from '../plan/spec.js'
import type { Bound } from './binding.js'
import { Circuit } from './circuit.js'
import { Counters } from './counters.js'
import { Databases } from './databases.js'
import type { Executor } from './executor.js'
import type { OpenSource } from './open-source.js'
import { References } from './reference.js'
import { Restarts } from './restarts.js'
import type { Nodes } from './segment.js'

/** A step that has neither returned nor emitted for this long is stuck. */
const STUCK_MILLISECONDS = 300_000

export interface RunSettings {
  signal?: AbortSignal
  /** In milliseconds. */
  drainTimeout?: number
  /** Says that whoever was reading the rows has left. */
  readerGone?: AbortSignal
  onLog?(entry: LogEntry): void
}

export interface LogEntry {
  level: LogLevel
  message: string
  stage?: string
  [field: string]: unknown
}

export type Phase = 'binding' | 'running' | 'draining' | 'ended'

/** One run of a plan, from binding to teardown. However it ends, nothing that it opened stays open. */
export class Run {
  readonly counters: Counters
  readonly notes = new Set<string>()
  readonly startedAt = new Date()
  phase: Phase = 'binding'
  /** Gets the bound stages before any row moves, and may tap their ports. */
  onBound?: (nodes: Nodes) => void
  /** Told how `execute` has ended. */
  onEnd?: (status: 'done' | 'stopped' | 'failed', thrown?: unknown) => void
  /** What its plan was made from, for whoever draws it. */
  described?: Described

  private teardown!: AbortController
  private reading!: AbortController
  private sources!: OpenSource[]
  private host!: Host
  private references!: References
  private readonly shared = new Map<string, { close(): unknown }>()
  private circuit?: Circuit
  private drainTimer?: NodeJS.Timeout

  constructor(
    readonly plan: Plan,
    private readonly executor: Executor,
    private readonly settings: RunSettings,
  ) {
    this.counters = new Counters(plan.stages)
    this.reset()
    whenAborted(settings.readerGone, () => this.fail(new ReaderGone()))
    whenAborted(executor.pool.failed, () => this.fail(executor.pool.failed.reason))
  }

  /** Only the counts outlast a fresh start. */
  private reset(): void {
    this.phase = 'binding'
    this.teardown = new AbortController()
    this.reading = new AbortController()
    setMaxListeners(0, this.teardown.signal, this.reading.signal)
    this.sources = []
    this.circuit = undefined
    this.shared.clear()
    this.host = this.hostFor(undefined)
    this.references = new References(this.plan, this.executor, this.hostFor)
  }

  /** The bytes that the sources hold, if they all know. */
  get totalBytes(): number | undefined {
    const total = this.sources.reduce((sum, { feed }) => sum + (feed.size ?? Number.NaN), 0)
    return total > 0 ? total : undefined
  }

  get isReady(): boolean {
    return this.phase === 'running' && this.sources.every(({ feed }) => feed.isReady ?? true)
  }

  get lag(): { stage: string; topic: string; partition: number; lag: number }[] {
    return this.sources.flatMap(({ stage, feed }) => feed.lag?.().map((each) => ({ stage: stage.id, ...each })) ?? [])
  }

  /** A sink that is down makes a run wait, but not stuck. */
  get isStuck(): boolean {
    const now = performance.now()
    return this.circuit?.operators.some(({ busySince = now }) => now - busySince > STUCK_MILLISECONDS) ?? false
  }

  /** Finds every fault that needs no rows, and touches no output. */
  check(): Promise<void> {
    return this.managed(async () => void (await this.bind()))
  }

  /** Gives `stopped` if a reader went away before the end, in which case no file is published. */
  async execute(): Promise<'done' | 'stopped'> {
    try {
      const status = await this.withRestarts()
      this.onEnd?.(status)
      return status
    } catch (thrown) {
      this.onEnd?.(Object(thrown).name === 'AbortError' ? 'stopped' : 'failed', thrown)
      throw thrown
    }
  }

  private async withRestarts(): Promise<'done' | 'stopped'> {
    const restarts = new Restarts(this.plan, this.settings.signal)
    for (;;) {
      try {
        await this.managed(() => this.moveRows())
        return 'done'
      } catch (thrown) {
        if (thrown instanceof ReaderGone) return 'stopped'
        if (!(await restarts.allow(thrown, this.sources, this.host))) throw thrown
        this.reset()
      }
    }
  }

  private async moveRows(): Promise<void> {
    const { plan, sources, executor, counters, host, fail } = this
    const bound = await this.bind()
    const circuit = new Circuit({ plan, bound, sources, executor, counters, host, fail })
    this.circuit = circuit
    await this.refusing(circuit.open())
    if (this.phase === 'binding') this.phase = 'running'
    await unlessAborted(circuit.flow(), host.signal)
    // From here on an abort is too late: stopping between two renames would publish half of a run.
    await circuit.finish()
  }

  /** Tears the run down. The first reason is the one that it ends with. */
  readonly fail = (reason: unknown): void => {
    this.teardown.abort(reason)
    this.reading.abort(reason)
  }

  private readonly stop = (): void => {
    const { signal } = this.settings
    const { drainTimeout } = this.host.flow
    if (!this.sources.some(({ feed }) => feed.endless)) {
      const kept = this.sources.some(({ feed }) => feed.resumes) ? 'nothing after its last commit' : 'nothing'
      this.fail(abortError(`the run was aborted, and published ${kept}`, signal?.reason))
      return
    }
    this.phase = 'draining'
    this.host.log('info', 'draining')
    this.reading.abort()
    const hint = 'Rows since the last checkpoint are not committed. Raise drainTimeout if the flow is just slow.'
    const late = () => this.fail(new Fault(`the flow did not drain within ${drainTimeout / 1000} s`, { hint }))
    this.drainTimer = setTimeout(late, drainTimeout)
  }

  private readonly hostFor = (stage: string | undefined): Host => {
    const { plan, settings, shared } = this
    return {
      directory: plan.directory,
      stage,
      job: plan.job,
      signal: this.teardown.signal,
      params: plan.params,
      flow: { name: plan.name, delivery: plan.delivery, drainTimeout: settings.drainTimeout ?? 25_000 },
      note: (message) => void this.notes.add(message),
      log: (level, message, fields) => settings.onLog?.({ level, message, ...(stage && { stage }), ...fields }),
      count: (...counted) => stage && this.counters.count(stage, ...counted),
      errorsAbove: () => this.counters.errorsOf(stagesAbove(stage, plan.stages)),
      read: (location, options) => this.references.read(stage, location, options),
      database: (location, options) => Databases.of(this.host).open(location, options),
      writtenDatabases: () => Databases.of(this.host).inUse,
      chunkBuffer: (size) => this.executor.buffers.take(size),
      share<T extends { close(): unknown }>(key: string, make: () => T) {
        if (!shared.has(key)) shared.set(key, make())
        return shared.get(key) as T
      },
    }
  }

  private async bind(): Promise<Bound> {
    const bound = await this.refusing(this.references.bindFlow(this.sources, this.reading.signal))
    this.onBound?.(bound.nodes)
    return bound
  }

  /** What goes wrong before any row has moved is a refusal of the flow. */
  private refusing<T>(work: Promise<T>): Promise<T> {
    const refused = work.catch((thrown) => Promise.reject(this.plan.refuse(thrown)))
    return unlessAborted(refused, this.host.signal)
  }

  private async managed(work: () => Promise<void>): Promise<void> {
    const { signal } = this.settings
    const stopListening = whenAborted(signal, this.stop)
    try {
      this.host.signal.throwIfAborted()
      await work()
    } catch (thrown) {
      this.fail(thrown)
      throw this.host.signal.reason
    } finally {
      stopListening()
      clearTimeout(this.drainTimer)
      this.fail(new Error('the run has ended'))
      const closing = this.sources.map((source) => source.close())
      await Promise.allSettled([...closing, this.references.close(), this.circuit?.close(this.host.signal.reason)])
      // Last opened, first closed.
      for (const each of [...this.shared.values()].reverse()) await Promise.allSettled([each.close()])
      this.phase = 'ended'
    }
  }
}
