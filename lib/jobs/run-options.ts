import { type Options, type RunOptions, runOptionsSchema } from '../api/run-flow.js'
import { userFunction, type Zod } from '../component/options.js'
import type { JobReport, StepReport } from '../metrics/job-report.js'

export interface JobRunOptions extends RunOptions {
  /** Goes on with the last run if it did not succeed, from the steps that it had not done. */
  resume?: boolean
  /** Called as each step starts and ends. */
  onStep?(step: StepReport, job: string | undefined): void
}

export interface ScheduleOptions extends JobRunOptions {
  /** Called after each run, with its report or with what it has thrown. */
  onRun?(outcome: JobReport | Error): unknown
}

/** What the product's own fronts add. */
export interface JobOptions extends ScheduleOptions {
  /** The standard output of programs goes to that of this process, and not to `onLog`. */
  passesOutput?: boolean
  /** More options for the flow of a step. */
  flowOptions?(step: string): Options
}

export const jobRunOptionsSchema = (z: Zod) =>
  runOptionsSchema(z).extend({
    resume: z.boolean().optional(),
    onStep: userFunction(z).optional(),
    onRun: userFunction(z).optional(),
    passesOutput: z.boolean().optional(),
    flowOptions: userFunction(z).optional(),
  })
