import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { Fault, messageOf } from '../component/errors.js'
import type { LogLevel } from '../component/host.js'
import type { Mark } from '../component/job-link.js'
import type { Database } from '../component/table.js'
import { whenAborted } from '../component/waiting.js'
import type { Params } from '../plan/params.js'
import { isLone } from './faults.js'
import type { Step } from './graph.js'
import type { JobRun } from './job-run.js'
import type { AttemptOptions } from './options.js'
import type { Outputs } from './outputs.js'
import { findReceipt, leaveReceipt, type ReceiptKey } from './state/receipts.js'
import { digestOf, type StepRecord, type StepResult } from './state/records.js'
import type { Attempt, Queued, StepContext, StepKind } from './step-kind.js'
import { stepKinds } from './step-kinds.js'
import { conditionOf, optionsOf } from './step-setup.js'

/** The mark that says an attempt may have committed. It holds `<series>/<turn>/<random>`. */
export const UNSETTLED = 'unsettled'

const FIRST_DELAY = 1000
const LONGEST_DELAY = 300_000

type Options = AttemptOptions & Record<string, unknown>

/** One step of one run: its attempts, and what the state is told of them. */
export class StepRun {
  private readonly kind: StepKind
  private readonly token: string
  private readonly started = performance.now()
  /** How far the attempt has come with its writes. */
  private writes: 'none' | 'receipted' | 'unknown' = 'none'

  constructor(
    private readonly run: JobRun,
    private readonly step: Step,
    private readonly params: Params,
    /** It is kept up to date. */
    private readonly record: StepRecord,
  ) {
    this.kind = stepKinds[step.kind]
    this.token = `${run.turnName}/${randomUUID()}`
  }

  async execute(): Promise<void> {
    const { run, step, params, record } = this
    record.startedAt = new Date().toISOString()
    if (!conditionOf(run.job, step, params)())
      return this.finish({ record: { ...record, status: 'skipped' }, marks: {} })
    const options = optionsOf(run.job, step, params)
    if (await this.takeOver(options)) return
    await run.confirm()
    record.status = 'running'
    await run.save(record, this.kind.databases ? { [UNSETTLED]: this.token } : {})
    run.announce(record)
    await this.finish(await this.attempts(options))
  }

  /** Records a failure. The question whether it committed stays open only if it may have. */
  async fail(error: string): Promise<void> {
    const isSettled = this.record.status === 'running' && this.writes !== 'receipted'
    Object.assign(this.record, { status: 'failed', error, seconds: this.seconds })
    await this.run.save(this.record, isSettled ? { [UNSETTLED]: null } : {})
  }

  private get seconds(): number {
    return Math.round(performance.now() - this.started) / 1000
  }

  private get key(): ReceiptKey {
    return { job: this.run.job.name as string, step: this.step.id }
  }

  private async finish({ record, marks }: StepResult): Promise<void> {
    const ended = { ...record, seconds: record.resumed ? record.seconds : this.seconds }
    const isSettled = record.status !== 'skipped' && this.kind.databases
    await this.run.save(ended, { ...marks, ...(isSettled && { [UNSETTLED]: null }) })
    Object.assign(this.record, ended)
  }

  /** Takes in what a run that died had committed. Gives true if that was this run's own work, so the step is done. */
  private async takeOver(options: Options): Promise<boolean> {
    const { run, record } = this
    const token = run.unsettled.get(record.id)
    const result = token === undefined ? undefined : await this.receiptOf(token, options)
    if (!result) return false
    this.log('info', 'an earlier run had committed this step before it ended')
    const isOurs = token?.startsWith(`${run.turnName}/`) ?? false
    if (isOurs) await this.finish({ ...result, record: { ...result.record, resumed: true } })
    else await run.save(record, { ...result.marks, [UNSETTLED]: null })
    return isOurs
  }

  private async receiptOf(token: string, options: Options): Promise<StepResult | undefined> {
    const databases = (await this.kind.databases?.(options, this.context(this.run.signal))) ?? []
    try {
      const receipt = databases.length > 0 ? await findReceipt(databases[0], this.key, token) : undefined
      return receipt && this.run.job.secrets.unseal(receipt)
    } finally {
      await Promise.allSettled(databases.map((database) => database.close()))
    }
  }

  private async attempts(options: Options): Promise<StepResult> {
    const { signal, failed } = this.run
    const policy = typeof options.retry === 'number' ? { times: options.retry } : options.retry
    const { times, delay = FIRST_DELAY, maxDelay = Math.max(delay, LONGEST_DELAY) } = policy
    for (;;) {
      try {
        return await this.attempt(options)
      } catch (thrown) {
        if (this.writes === 'receipted' && !signal.aborted) {
          const result = await this.receiptOf(this.token, options).catch(() => Promise.reject(thrown))
          if (result) return result
          this.writes = 'none'
        }
        if (this.record.attempts > times || signal.aborted || failed.aborted) throw thrown
        if (this.writes !== 'none') {
          this.log('warn', 'it is not tried again, since some of its work may have taken effect')
          throw thrown
        }
        const wait = Math.min(delay * 2 ** (this.record.attempts - 1), maxDelay)
        this.log('warn', `trying again in ${wait / 1000} s`, { reason: messageOf(thrown) })
        await sleep(wait, undefined, { signal: AbortSignal.any([signal, failed]) }).catch(() => Promise.reject(thrown))
      }
    }
  }

  private async attempt(options: Options): Promise<StepResult> {
    const { run, step, record } = this
    const marks: Record<string, string> = {}
    const queued: Queued[] = []
    let status: StepRecord['status'] = 'done'
    const resultWith = (outputs: Outputs): StepResult => ({
      record: { ...record, status, seconds: this.seconds, outputs, ...(queued.length > 0 && { queued }) },
      // The sinks of a flow that was stopped have not committed.
      marks: status === 'done' ? marks : {},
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
      mark: (about) => this.mark(digestOf(about), marks),
      queue: (job) => void queued.push(job),
      writing: () => {
        this.writes = 'unknown'
      },
      committing: (database, outputs) => this.committing(database, resultWith(outputs)),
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

  private async mark(name: string, marks: Record<string, string>): Promise<Mark> {
    const { job, state } = this.run
    if (job.name === undefined) throw new Fault('a job with no name keeps no marks', { hint: 'Give the job a name.' })
    const kept = await state?.mark(this.step.id, name)
    return {
      kept,
      advance(to) {
        if (to !== kept) marks[name] = to
      },
    }
  }

  private async committing(database: Database, result: StepResult): Promise<void> {
    const { run, key, token } = this
    await run.confirm()
    const receipt = { ...result, record: run.sealed(result.record), token }
    const isLeft = run.state && (await leaveReceipt(database, key, receipt).then(() => true, this.doWithoutReceipt))
    if (this.writes === 'none') this.writes = isLeft ? 'receipted' : 'unknown'
  }

  private readonly doWithoutReceipt = (thrown: unknown) =>
    this.log('warn', 'it can leave no receipt, so a crash as it commits could repeat it', { reason: messageOf(thrown) })

  private context(signal: AbortSignal): StepContext {
    const { run, step, params } = this
    return { job: run.job, step, params, signal, flowOptions: run.observers.flowOptions(run.job, step) }
  }

  private log(level: LogLevel, message: string, fields?: Record<string, unknown>): void {
    const { run, step } = this
    run.observers.log(run.job, { level, message, ...(!isLone(step) && { step: step.id }), ...fields })
  }
}
