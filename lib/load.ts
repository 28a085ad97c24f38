import { checkFlow, runFlow } from './api/run-flow.js'
import type { HistoryOptions, PastRun } from './jobs/history.js'
import type { JobRunOptions, ScheduleOptions } from './jobs/run-options.js'
import { type DescribedJob, fileFormOf, type JobSpec, plainFlowOf, type StepSpec } from './jobs/spec.js'
import type { JobReport } from './metrics/job-report.js'

export interface Job {
  /** Rejects with a `FlowError` if the job is refused before any work, and with a `RunError` after that. */
  run(options?: JobRunOptions): Promise<JobReport>
  /** Runs it whenever its `schedule` is due, until `signal` is aborted. */
  runScheduled(options?: ScheduleOptions): Promise<void>
  /** Finds every fault that needs no rows, and writes nothing. */
  check(options?: JobRunOptions): Promise<void>
  /** Its runs, the newest first. */
  history(options?: HistoryOptions): Promise<PastRun[]>
  /** The job as its file has it, with no `${…}` filled in. */
  toJSON(): JobSpec
}

const steps = () => import('./jobs/run/run-job.js')

function jobOf(described: DescribedJob): Job {
  const flow = plainFlowOf(described)
  const ofFlow = ({ resume: _, onStep: __, ...options }: JobRunOptions = {}) => options
  return {
    run: async (options) => (flow ? runFlow(flow, ofFlow(options)) : (await steps()).runSteps(described, options)),
    runScheduled: async (options) => (await steps()).runScheduled(described, options),
    async check(options) {
      await (flow ? checkFlow(flow, ofFlow(options)) : (await steps()).checkSteps(described, options))
    },
    history: async (options) => (await import('./jobs/history.js')).historyOf(described, options),
    toJSON: () => fileFormOf(described.spec) as JobSpec,
  }
}

/** Reads a YAML or JSON job file. `use` brings your own parts and tasks, which the file can then name. */
export async function load(path: string, { use }: Pick<DescribedJob, 'use'> = {}): Promise<Job> {
  const { readJobFile } = await import('./jobs/job-file.js')
  const read = await readJobFile(path)
  return jobOf({ ...read, use: [...(use ?? []), ...(read.use ?? [])] })
}

export interface JobDefinition extends Omit<JobSpec, 'flow' | 'use'>, Pick<DescribedJob, 'use'> {
  steps: readonly StepSpec[]
}

/** Builds a job of several steps, with the words of a job file. Only one with a `name` keeps state. */
export const job = ({ use, ...spec }: JobDefinition): Job => jobOf({ spec, use })
