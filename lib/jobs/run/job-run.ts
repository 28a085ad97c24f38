import { setMaxListeners } from 'node:events'
import { RunError } from '../../api/run-flow.js'
import { Fault } from '../../component/errors.js'
import type { JobReport, StepReport } from '../../metrics/job-report.js'
import type { Report } from '../../metrics/report.js'
import { explain, FlowError, faultsIn } from '../../plan/flow-error.js'
import { Children } from '../children/children.js'
import { isLone, jobAborted, placed } from '../faults.js'
import type { Step } from '../graph.js'
import type { JobPlan } from '../job-plan.js'
import { valuesIn } from '../outputs.js'
import { hasEnded, type RunStatus, type StepRecord, stepReportOf, type Turn } from '../state/records.js'
import type { State } from '../state/state.js'
import type { Queued } from '../step-kind.js'
import { paramsOf } from '../step-setup.js'
import type { Observers } from './observers.js'
import { digestOfStep, shownParams } from './resume.js'
import { StepRun } from './step-run.js'
import { UNSETTLED } from './step-writes.js'

/** One run of a job's steps. After a failure no step starts, and those under way go on to their end. */
export class JobRun {
  readonly signal: AbortSignal
  readonly children: Children
  readonly reports = new Map<Step, Report>()
  /** By step, the attempts of earlier runs of which it is not known whether they committed. */
  unsettled: ReadonlyMap<string, string> = new Map()
  private readonly records: Map<Step, StepRecord>
  private readonly failing = new AbortController()
  private readonly failures: { faults: readonly Fault[]; isRefusal: boolean }[] = []
  private readonly startedAt = new Date()
  private id?: number

  constructor(
    readonly job: JobPlan,
    readonly state: State | undefined,
    readonly observers: Observers,
    readonly turn: Turn,
    private readonly resumed: readonly StepRecord[],
    readonly isLocked: boolean,
  ) {
    this.signal = AbortSignal.any([observers.signal])
    setMaxListeners(0, this.signal, this.failed)
    this.children = new Children(observers.options.passesOutput ?? false)
    const recordOf = (step: Step): StepRecord =>
      resumed.find(({ id }) => id === step.id) ?? {
        id: step.id,
        kind: step.kind,
        status: 'waiting',
        attempts: 0,
        seconds: 0,
        digest: digestOfStep(step),
      }
    this.records = new Map(job.steps.map((step) => [step, recordOf(step)]))
  }

  get failed(): AbortSignal {
    return this.failing.signal
  }

  get turnName(): string {
    return `${this.turn.series}/${this.turn.turn}`
  }

  get queued(): Queued[] {
    return [...this.records.values()].flatMap(({ queued = [] }) => queued)
  }

  /** Gives `stopped` if a reader left before the end. The caller records how the run ended. */
  async execute(): Promise<'done' | 'stopped'> {
    const { job, state, signal } = this
    const status: RunStatus = this.isLocked ? 'running' : 'consuming'
    const run = { ...this.turn, status, startedAt: this.startedAt.toISOString(), params: shownParams(job) }
    const resumed = this.resumed.map((record) => this.sealed(record))
    this.id = await state?.begin(run, resumed)
    this.unsettled = (await state?.marksNamed(UNSETTLED)) ?? this.unsettled

    const endings = new Map<string, Promise<boolean>>()
    const ending = (id: string): Promise<boolean> => {
      const step = job.steps.find((each) => each.id === id) as Step
      const ended = endings.get(id) ?? Promise.all(step.needs.map(ending)).then((ends) => this.take(step, ends))
      endings.set(id, ended)
      return ended
    }
    await Promise.all(job.steps.map(({ id }) => ending(id))).finally(() => this.children.close())

    const records = [...this.records.values()]
    if (records.every(hasEnded)) return 'done'
    const isDrained = records.every((record) => hasEnded(record) || record.status === 'stopped')
    if (this.failures.length > 0) throw this.error()
    if (signal.aborted && !isDrained) throw jobAborted(signal)
    return signal.aborted ? 'done' : 'stopped'
  }

  async end(status: RunStatus, error: string | null = null): Promise<void> {
    if (this.id !== undefined) await this.state?.end(this.id, status, this.seconds, this.job.secrets.hide(error))
  }

  async confirm(): Promise<void> {
    await this.state?.confirm(this.id as number)
  }

  async save(record: StepRecord, marks: Record<string, string | null>): Promise<void> {
    const sealed = this.sealed(record)
    await this.state?.save(this.id as number, sealed, marks)
  }

  /** An output with the name of a secret is one from then on. */
  sealed(record: StepRecord): StepRecord {
    const { secrets } = this.job
    const { outputs, queued } = record
    secrets.learn({ outputs: { [record.id]: { values: valuesIn(outputs ?? {}) } } })
    return { ...record, ...secrets.seal({ outputs, queued }) }
  }

  announce(record: StepRecord): void {
    this.observers.options.onStep?.(this.stepReport(record), this.job.name)
  }

  report(status: JobReport['status']): JobReport {
    const { job } = this
    const flows = job.steps.flatMap((step) =>
      this.reports.has(step) ? [{ step, ...(this.reports.get(step) as Report) }] : [],
    )
    return {
      version: 1,
      name: job.spec.steps ? job.name : job.spec.name,
      run: this.id,
      status,
      startedAt: this.startedAt.toISOString(),
      seconds: this.seconds,
      steps: Array.from(this.records.values(), (record) => this.stepReport(record)),
      stages: flows.flatMap(({ step, stages }) =>
        isLone(step) ? stages : stages.map((each) => ({ step: step.id, ...each })),
      ),
      notes: job.secrets.hide(
        flows.flatMap(({ step, notes }) => notes.map((note) => (isLone(step) ? note : `step "${step.id}": ${note}`))),
      ),
    }
  }

  private get seconds(): number {
    return (Date.now() - this.startedAt.getTime()) / 1000
  }

  private stepReport(record: StepRecord): StepReport {
    const report = stepReportOf(record)
    return { ...report, outputs: this.job.secrets.hide(report.outputs) }
  }

  /** Runs a step if it may start, and tells whether those that need it may. */
  private async take(step: Step, needsEnded: boolean[]): Promise<boolean> {
    const { job, signal } = this
    const record = this.records.get(step) as StepRecord
    if (hasEnded(record)) return true
    if (needsEnded.includes(false) || this.failed.aborted || signal.aborted) return false
    const params = paramsOf(job, step, (each) => this.records.get(each)?.outputs)
    const run = new StepRun(this, step, params, record)
    await run.execute().catch(async (thrown) => {
      const found = thrown instanceof RunError ? [thrown.fault] : faultsIn(thrown)
      const faults = found.map((fault) => job.secrets.hideIn(this.inStep(fault, step)))
      if (!signal.aborted || thrown instanceof RunError) {
        this.failures.push({ faults, isRefusal: thrown instanceof FlowError })
      }
      this.failing.abort()
      const error = signal.aborted ? 'aborted' : faults.map((fault) => explain(fault)).join('\n')
      // The step's own fault says more than that of a state which has gone too.
      await Promise.allSettled([run.fail(error)])
    })
    this.observers.series?.stepEnded(job.name, stepReportOf(record))
    this.announce(record)
    return hasEnded(record)
  }

  /** A fault in the course of a step needs no excerpt, unless it has one already. */
  private inStep(fault: Fault, step: Step): Fault {
    const located = fault.details.expression ? placed(this.job, fault, step) : fault
    return isLone(step) ? located : new Fault(located.message, { ...located.details, step: step.id })
  }

  private error(): Error {
    const faults = this.failures.flatMap((failure) => failure.faults)
    const started = [...this.records.values()].filter(({ attempts, resumed }) => attempts > 0 && !resumed)
    if (this.failures[0].isRefusal && started.length === 1) return new FlowError(faults)
    const error = new RunError(faults[0], this.report('failed'))
    return Object.assign(error, { message: faults.map((fault) => explain(fault)).join('\n\n') })
  }
}
