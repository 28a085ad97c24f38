import { setTimeout as sleep } from 'node:timers/promises'
import { Fault, messageOf } from '../../component/errors.js'
import type { LogLevel } from '../../component/host.js'
import { isOutage } from '../../component/outage.js'
import type { Database } from '../../component/table.js'
import { whenAborted } from '../../component/waiting.js'
import type { Params } from '../../plan/params.js'
import { isLone } from '../faults.js'
import type { Step } from '../graph.js'
import type { AttemptOptions } from '../options.js'
import type { Outputs } from '../outputs.js'
import type { StepRecord, StepResult } from '../state/records.js'
import type { Attempt, Queued, StepContext, StepKind } from '../step-kind.js'
import { stepKinds } from '../step-kinds.js'
import { conditionOf, optionsOf } from '../step-setup.js'
import type { JobRun } from './job-run.js'
import { refuseLostSecrets } from './resume.js'
import { StepMarks } from './step-marks.js'
import { StepWrites, UNSETTLED } from './step-writes.js'

const FIRST_DELAY = 1000
const LONGEST_DELAY = 300_000

type Options = AttemptOptions & Record<string, unknown>

/** One step of one run: its attempts, and what the state is told of them. */
export class StepRun {
  private readonly kind: StepKind
  private readonly writes: StepWrites
  private readonly started = performance.now()

  constructor(
    private readonly run: JobRun,
    private readonly step: Step,
    private readonly params: Params,
    /** It is kept up to date. */
    private readonly record: StepRecord,
  ) {
    this.kind = stepKinds[step.kind]
    this.writes = new StepWrites(run, step.id, () => this.databases())
  }

  async execute(): Promise<void> {
    const { run, step, params, record } = this
    record.startedAt = new Date().toISOString()
    refuseLostSecrets(params)
    const isWanted = conditionOf(run.job, step, params)
    if (!isWanted()) return this.finish({ record: { ...record, status: 'skipped' }, marks: {} })
    const options = optionsOf(run.job, step, params)
    if (await this.takeOver()) return
    await run.confirm()
    record.status = 'running'
    await run.save(record, this.kind.databases ? { [UNSETTLED]: this.writes.token } : {})
    run.announce(record)
    await this.finish(await this.attempts(options))
  }

  /** Records a failure. The question whether it committed stays open only if it may have. */
  async fail(error: string): Promise<void> {
    const isSettled = this.record.status === 'running' && !this.writes.areUnsettled
    Object.assign(this.record, { status: 'failed', error, seconds: this.seconds })
    await this.run.save(this.record, isSettled ? { [UNSETTLED]: null } : {})
  }

  private get seconds(): number {
    return Math.round(performance.now() - this.started) / 1000
  }

  private async finish({ record, marks }: StepResult): Promise<void> {
    const ended = { ...record, seconds: record.resumed ? record.seconds : this.seconds }
    const isSettled = record.status !== 'skipped' && this.kind.databases
    await this.run.save(ended, { ...marks, ...(isSettled && { [UNSETTLED]: null }) })
    Object.assign(this.record, ended)
  }

  /** Takes in what a run that died had committed. Gives true if that was this run's own work, so the step is done. */
  private async takeOver(): Promise<boolean> {
    const earlier = await this.writes.ofEarlierRun()
    if (!earlier) return false
    const { record, marks, isOurs } = earlier
    this.log('info', 'an earlier run had committed this step before it ended')
    if (isOurs) await this.finish({ record: { ...record, resumed: true }, marks })
    else await this.run.save(this.record, { ...marks, [UNSETTLED]: null })
    return isOurs
  }

  private async databases(): Promise<Database[]> {
    const { run, step, params, kind } = this
    return kind.databases?.(optionsOf(run.job, step, params), this.context(run.signal)) ?? []
  }

  private async attempts(options: Options): Promise<StepResult> {
    const { signal, failed } = this.run
    const policy = typeof options.retry === 'number' ? { times: options.retry } : options.retry
    const { times, delay = FIRST_DELAY, maxDelay = Math.max(delay, LONGEST_DELAY) } = policy
    for (;;) {
      try {
        return await this.attempt(options)
      } catch (thrown) {
        const giveUp = () => Promise.reject(thrown)
        if (signal.aborted) throw thrown
        const result = await this.writes.afterFailure().catch(giveUp)
        if (result) return result
        if (this.record.attempts > times || failed.aborted) throw thrown
        if (!this.writes.areRepeatable) {
          this.log('warn', 'it is not tried again, since some of its work may have taken effect')
          throw thrown
        }
        const wait = Math.min(delay * 2 ** (this.record.attempts - 1), maxDelay)
        this.log('warn', `trying again in ${wait / 1000} s`, { reason: messageOf(thrown) })
        await sleep(wait, undefined, { signal: AbortSignal.any([signal, failed]) }).catch(giveUp)
      }
    }
  }

  private async attempt(options: Options): Promise<StepResult> {
    const { run, step, record } = this
    const marks = new StepMarks(run, step.id)
    const queued: Queued[] = []
    let status: StepRecord['status'] = 'done'
    const resultWith = (outputs: Outputs): StepResult => ({
      record: { ...record, status, seconds: this.seconds, outputs, ...(queued.length > 0 && { queued }) },
      // The sinks of a flow that was stopped have not committed.
      marks: status === 'done' ? marks.advanced : {},
    })

    const stop = new AbortController()
    const stopListening = whenAborted(run.signal, () => stop.abort(run.signal.reason))
    const { timeout } = options
    const late = () =>
      new Fault(`it took longer than its timeout of ${Number(timeout) / 1000} s`, { path: ['timeout'] })
    const timer = timeout && setTimeout(() => stop.abort(late()), timeout)
    const hasTimedOut = () => stop.signal.aborted && !run.signal.aborted
    const attempt: Attempt = {
      ...this.context(stop.signal),
      number: ++record.attempts,
      children: run.children,
      jobFailed: run.failed,
      log: (...entry) => this.log(...entry),
      mark: (about) => marks.take(about),
      queue: (job) => void queued.push(job),
      writing: () => {
        record.hasWritten = true
        this.writes.areRepeatable = false
      },
      committed: this.writes.committed,
      committing: (database, outputs, isPartial = false) => {
        record.hasWritten = true
        return this.committing(database, resultWith(outputs), isPartial, stop.signal)
      },
      reported: (report) => run.reports.set(step, report),
      stopped() {
        if (hasTimedOut()) throw stop.signal.reason
        status = 'stopped'
      },
    }
    try {
      return resultWith(await this.kind.run(options, attempt))
    } catch (thrown) {
      throw hasTimedOut() ? stop.signal.reason : thrown
    } finally {
      clearTimeout(timer)
      stopListening()
    }
  }

  private async committing(database: Database, result: StepResult, isPartial: boolean, signal: AbortSignal) {
    const { run, writes } = this
    await run.confirm()
    if (!run.state) {
      writes.areRepeatable = false
      return
    }
    await writes.leaveReceipt(database, result, isPartial).catch((thrown) => {
      if (signal.aborted || isOutage(thrown)) throw thrown
      writes.areRepeatable = false
      this.log('warn', 'it can leave no receipt, so a crash as it commits could repeat it', {
        reason: messageOf(thrown),
      })
    })
  }

  private context(signal: AbortSignal): StepContext {
    const { run, step, params } = this
    return { job: run.job, step, params, signal, flowOptions: run.observers.flowOptions(run.job, step) }
  }

  private log(level: LogLevel, message: string, fields?: Record<string, unknown>): void {
    const { run, step } = this
    run.observers.log(run.job, { level, message, ...(!isLone(step) && { step: step.id }), ...fields })
  }
}
