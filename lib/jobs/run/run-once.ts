import { randomUUID } from 'node:crypto'
import { RunError } from '../../api/run-flow.js'
import { Fault, messageOf } from '../../component/errors.js'
import type { JobReport } from '../../metrics/job-report.js'
import { checkJob } from '../check-job.js'
import { jobAborted, refusal } from '../faults.js'
import { isConsumer } from '../flows/consumers.js'
import type { JobPlan } from '../job-plan.js'
import { valuesIn } from '../outputs.js'
import { stateLocation } from '../state/location.js'
import { type Lock, lockAtOnce, lockInTurn } from '../state/lock.js'
import type { Turn } from '../state/records.js'
import { State } from '../state/state.js'
import type { Queued } from '../step-kind.js'
import { JobRun } from './job-run.js'
import type { Observers } from './observers.js'
import { stepsToKeep } from './resume.js'

export interface Outcome {
  /** A queued job has none if it did not have to run. */
  report?: JobReport
  queued: Queued[]
}

/** Runs the jobs that one has queued, and adds their reports to a list. */
export type Follow = (queued: Queued[], series: string, reports: JobReport[]) => Promise<void>

/** Checks a job, takes its lock, runs it and records it. */
class Occasion {
  private state?: State
  private lock?: Lock

  constructor(
    private readonly job: JobPlan,
    private readonly observers: Observers,
    /** Given for a job that another has queued. */
    private readonly turn: Turn | undefined,
  ) {}

  /** Gives the run to make, or the outcome where there is none to make. */
  async prepare(): Promise<JobRun | Outcome> {
    const { job, observers, turn } = this
    // What an earlier run has done is known only under the lock. Any other run is checked before it makes its state.
    const mayResume = observers.options.resume || turn !== undefined
    if (!mayResume) await this.check([])
    if (!(await this.claim())) return { queued: [] }

    const last = mayResume ? await this.state?.lastRun(turn) : undefined
    const records = (last && (await this.state?.steps(last.id))) ?? []
    if (turn && last?.status === 'done') {
      const queued = job.steps.flatMap((step) => records.find(({ id }) => id === step.id)?.queued ?? [])
      return { queued: job.secrets.unseal(queued) }
    }
    const unfinished = last && !['done', 'consuming'].includes(last.status) ? last : undefined
    const kept = unfinished ? stepsToKeep(job, unfinished, records) : []
    if (unfinished) observers.log(job, { level: 'info', message: `resuming run ${unfinished.id}` })
    if (mayResume) await this.check(kept)
    const own = turn ?? { series: unfinished?.series ?? randomUUID(), turn: 0 }
    return new JobRun(job, this.state, observers, own, kept, this.lock !== undefined)
  }

  async execute(run: JobRun, follow: Follow | undefined): Promise<Outcome> {
    const { signal } = this.observers
    try {
      const status = await run.execute()
      const queued = status === 'done' ? run.queued : []
      const reports = follow && queued.length > 0 ? await this.followUp(run, follow) : undefined
      await run.end(status)
      return { report: { ...run.report(status), ...(reports && { queued: reports }) }, queued }
    } catch (thrown) {
      await Promise.allSettled([run.end(signal.aborted ? 'aborted' : 'failed', messageOf(thrown))])
      throw thrown
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.state?.close()])
    await Promise.allSettled([this.lock?.release()])
  }

  /** The run stays open until its queue is empty, so that resuming it goes on with the queue. */
  private async followUp(run: JobRun, follow: Follow): Promise<JobReport[]> {
    const reports: JobReport[] = []
    await run.end('queuing')
    await this.lock?.release()
    this.lock = undefined
    await follow(run.queued, run.turn.series, reports).catch((thrown) => {
      if (this.observers.signal.aborted) throw jobAborted(this.observers.signal)
      throw new RunError(Fault.of(thrown), { ...run.report('failed'), queued: reports })
    })
    return reports
  }

  private check(done: readonly { id: string }[]): Promise<unknown> {
    const { job, observers } = this
    return checkJob(job, { ...observers.checkSettings(job), runs: true, done: new Set(done.map(({ id }) => id)) })
  }

  /** Opens the state and takes the lock. Gives false for a queued job that is waiting elsewhere already. */
  private async claim(): Promise<boolean> {
    const { job, observers, turn } = this
    // A test that swaps the ends of a flow must move no real mark.
    const address = observers.options.replace ? undefined : await stateLocation(job)
    if (!address) return true
    const name = job.name as string
    const place = { address, directory: job.directory, signal: observers.signal }
    this.state = await State.open(name, place)
    if (await isConsumer(job)) return true
    this.lock = await (turn ? lockInTurn(name, valuesIn(job.params), place) : lockAtOnce(name, place))
    if (this.lock) return true
    observers.log(job, { level: 'info', message: `${name} is waiting already, and is not queued again` })
    return false
  }
}

export async function runOnce(
  job: JobPlan,
  observers: Observers,
  how: { turn: Turn } | { follow: Follow },
): Promise<Outcome> {
  const { signal, series } = observers
  const occasion = new Occasion(job, observers, 'turn' in how ? how.turn : undefined)
  const ended = series?.started(job.name)
  try {
    const run = await occasion.prepare().catch((thrown) => {
      throw signal.aborted ? jobAborted(signal) : refusal(job, thrown)
    })
    const outcome = run instanceof JobRun ? await occasion.execute(run, 'follow' in how ? how.follow : undefined) : run
    ended?.(outcome.report?.status)
    return outcome
  } catch (thrown) {
    ended?.('failed')
    throw thrown
  } finally {
    await occasion.close()
  }
}
