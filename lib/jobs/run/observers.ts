import type { Registry } from 'prom-client'
import type { Options } from '../../api/run-flow.js'
import { Fault } from '../../component/errors.js'
import { suggestName } from '../../data/names.js'
import type { JobSeries } from '../../metrics/job-series.js'
import type { LogEntry, Run } from '../../runtime/run.js'
import type { CheckSettings } from '../check-job.js'
import { isLone } from '../faults.js'
import type { Step } from '../graph.js'
import type { JobPlan } from '../job-plan.js'
import type { JobOptions } from '../run-options.js'

/** The `replace` of one step's flow. In a job of several steps, its keys are `<step>.<stage>`. */
function replaceIn(job: JobPlan, step: Step, replace: JobOptions['replace']): JobOptions['replace'] {
  if (!replace || isLone(step)) return replace
  const entries = Object.entries(replace).map(([key, end]) => [key.split('.'), end] as const)
  const ids = job.steps.map(({ id }) => id)
  const [[stray] = []] = entries.find(([[id, stage]]) => !stage || !ids.includes(id)) ?? []
  if (stray) {
    const hint = `Write <step>.<stage>. ${suggestName(stray, ids, 'steps')}`
    throw new Fault(`replace: "${stray}" is no stage of a step`, { hint })
  }
  const own = entries.filter(([[id]]) => id === step.id).map(([[, stage], end]) => [stage, end])
  return own.length > 0 ? Object.fromEntries(own) : undefined
}

/** Whoever looks on while jobs run: the caller's functions, and the metrics, which may outlast many runs. */
export class Observers {
  readonly signal: AbortSignal
  series?: JobSeries
  metricsUrl?: string
  private registry?: Registry
  private closeServer?: () => void
  private readonly flows = new Set<Run>()

  constructor(readonly options: JobOptions) {
    this.signal = options.signal ?? new AbortController().signal
  }

  get phase(): string {
    return this.signal.aborted ? 'draining' : (this.live().find(({ isReady }) => !isReady)?.phase ?? 'running')
  }

  get isReady(): boolean {
    return !this.signal.aborted && this.live().every(({ isReady }) => isReady)
  }

  get isStuck(): boolean {
    return this.live().some(({ isStuck }) => isStuck)
  }

  async startMetrics(): Promise<void> {
    const { metrics, onProgress } = this.options
    if (metrics === undefined) return
    this.registry = typeof metrics === 'object' ? metrics : (await import('../../metrics/prometheus.js')).ownRegistry()
    this.series = (await import('../../metrics/job-series.js')).JobSeries.of(this.registry)
    if (typeof metrics === 'object') return
    const { url, close } = await (await import('../../metrics/server.js')).serveMetrics(metrics, this.registry, this)
    this.metricsUrl = url
    this.closeServer = close
    onProgress?.({ seconds: 0, stages: [], bytesRead: 0, metricsUrl: url })
  }

  log(job: JobPlan, entry: LogEntry): void {
    this.options.onLog?.(job.secrets.hide(entry))
  }

  checkSettings(job: JobPlan): CheckSettings {
    const { threads, chunkBytes, drainTimeout, replace } = this.options
    return {
      signal: this.signal,
      flowOptions: (step) => ({ threads, chunkBytes, drainTimeout, replace: replaceIn(job, step, replace) }),
    }
  }

  flowOptions(job: JobPlan, step: Step): Options {
    const { onProgress, flowOptions } = this.options
    const more = flowOptions?.(step.id)
    const ofStep = isLone(step) ? {} : { step: step.id }
    return {
      ...this.checkSettings(job).flowOptions(step),
      metrics: this.registry,
      onLog: (entry) => this.log(job, { ...ofStep, ...entry }),
      onProgress: onProgress && ((progress) => onProgress({ ...progress, ...ofStep, metricsUrl: this.metricsUrl })),
      ...more,
      watch: (run) => {
        this.live()
        this.flows.add(run)
        more?.watch?.(run)
      },
    }
  }

  close(): void {
    this.closeServer?.()
  }

  private live(): Run[] {
    for (const run of this.flows) if (run.phase === 'ended') this.flows.delete(run)
    return [...this.flows]
  }
}
