import type { Report, StageReport } from './report.js'

export interface StepReport {
  id: string
  kind: string
  /** A step is left `waiting` if the job ends before its turn, and is `stopped` if it ends well but early. */
  status: 'waiting' | 'running' | 'done' | 'skipped' | 'stopped' | 'failed'
  attempts: number
  startedAt?: string
  seconds: number
  /** It was done by the run that this one resumes. */
  resumed?: boolean
  outputs: Record<string, unknown>
  error?: string
}

/** A job that is one flow and keeps no state gives the report of that flow, which has none of these fields. */
export interface JobReport extends Report {
  /** Those of all its flows, each with its `step`. */
  stages: (StageReport & { step?: string })[]
  /** Its number in the history. */
  run?: number
  steps?: StepReport[]
  /** The runs of the jobs that it has queued, and of those that they have. */
  queued?: JobReport[]
}
