import { Fault, messageOf } from '../../component/errors.js'
import type { JobReport } from '../../metrics/job-report.js'
import { validate } from '../../plan/validate.js'
import { checkJob } from '../check-job.js'
import { refusal } from '../faults.js'
import { type JobPlan, planJob } from '../job-plan.js'
import { type JobOptions, jobRunOptionsSchema } from '../run-options.js'
import { scheduleOf, sleepUntil } from '../schedule.js'
import type { DescribedJob } from '../spec.js'
import { Observers } from './observers.js'
import { runQueue } from './queue.js'
import { type Follow, runOnce } from './run-once.js'
import { watched } from './watched.js'

async function observed<T>(
  described: DescribedJob,
  options: JobOptions,
  work: (job: JobPlan, observers: Observers) => Promise<T>,
): Promise<T> {
  const job = await planJob(described, options.params)
  return watched(described, options, async (withConsole) => {
    const observers = new Observers(withConsole)
    try {
      validate(jobRunOptionsSchema(job.z), options)
      await observers.startMetrics()
    } catch (thrown) {
      throw refusal({ spec: job.spec }, thrown)
    }
    return work(job, observers).finally(() => observers.close())
  })
}

async function runSeries(job: JobPlan, observers: Observers): Promise<JobReport> {
  const follow: Follow = (...queue) => runQueue(...queue, observers)
  return (await runOnce(job, observers, { follow })).report as JobReport
}

/** Gives the notes that a run would start with, or throws a `FlowError`. */
export const checkSteps = (described: DescribedJob, options: JobOptions = {}): Promise<string[]> =>
  observed(described, { ...options, metrics: undefined, console: undefined }, (job, observers) =>
    checkJob(job, observers.checkSettings(job)),
  )

/** Runs a job that has steps or state, and then the jobs that it has queued. */
export const runSteps = (described: DescribedJob, options: JobOptions = {}): Promise<JobReport> =>
  observed(described, options, runSeries)

/** Runs a job whenever it is due, until the signal. A failed run is told of, and does not end the schedule. */
export const runScheduled = (described: DescribedJob, options: JobOptions = {}): Promise<void> =>
  observed(described, options, async (job, observers) => {
    const { signal, series } = observers
    await checkJob(job, observers.checkSettings(job))
    const schedule = await scheduleOf(job)
    if (!schedule) {
      throw refusal(job, new Fault('the job has no schedule', { hint: 'Add one, such as "schedule: 15m".' }))
    }
    for (let due = schedule(new Date(), undefined); ; due = schedule(new Date(), due)) {
      series?.due(job.name, due)
      observers.log(job, { level: 'info', message: `the next run is at ${due.toISOString()}` })
      if (!(await sleepUntil(due, signal))) return
      try {
        const report = await runSeries(job, observers)
        observers.log(job, { level: 'info', message: 'the run succeeded', run: report.run, seconds: report.seconds })
        await options.onRun?.(report)
      } catch (thrown) {
        if (signal.aborted) throw thrown
        observers.log(job, { level: 'warn', message: 'the run failed', reason: messageOf(thrown) })
        await options.onRun?.(thrown as Error)
      }
      if (signal.aborted) return
    }
  })
