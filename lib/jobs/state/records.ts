// What is stored of a run. A change to these shapes needs a new STATE_VERSION.

import { createHash } from 'node:crypto'
import { Fault } from '../../component/errors.js'
import { formatJson } from '../../data/json.js'
import type { StepReport } from '../../metrics/job-report.js'
import { type Outputs, valuesIn } from '../outputs.js'
import type { Queued } from '../step-kind.js'

export const STATE_VERSION = 1

export function otherVersion(what: string, version: unknown): Fault {
  const hint = 'Run the job with the release that wrote it.'
  return new Fault(`${what} has version ${version}, and this release reads version ${STATE_VERSION}`, { hint })
}

export interface StepRecord extends Omit<StepReport, 'outputs'> {
  outputs?: Outputs
  queued?: Queued[]
  /** Running it again would repeat a write. */
  hasWritten?: boolean
  /** Of the step as it was written. */
  digest: string
}

/** What a step leaves when it succeeds. */
export interface StepResult {
  record: StepRecord
  marks: Record<string, string>
}

/**
 * A run is `consuming` where it holds no lock, and `queuing` while the jobs that it has queued run. The next to take the
 * lock marks one that was left `running` as `killed`.
 */
export type RunStatus = 'running' | 'consuming' | 'queuing' | 'done' | 'stopped' | 'failed' | 'aborted' | 'killed'

/** A job that is started by hand, those that it queues and those that resume them make a series. */
export interface Turn {
  series: string
  /** 0 for the first job, then in the order of the queue. */
  turn: number
}

export interface RunRecord extends Turn {
  id: number
  status: RunStatus
  startedAt: string
  seconds: number | null
  /** With their secrets hidden. */
  params: Record<string, unknown>
  error: string | null
}

export const hasEnded = ({ status }: StepRecord): boolean => status === 'done' || status === 'skipped'

export const digestOf = (data: unknown): string =>
  createHash('sha256').update(formatJson(data)).digest('hex').slice(0, 32)

export const stepReportOf = ({
  digest: _,
  queued: __,
  hasWritten: ___,
  outputs = {},
  ...shown
}: StepRecord): StepReport => ({
  ...shown,
  outputs: valuesIn(outputs),
})
