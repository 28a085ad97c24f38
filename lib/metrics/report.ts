import type { Profile } from '../data/profile.js'
import type { Run } from '../runtime/run.js'

export interface StageReport {
  id: string
  verb: string
  /** For a source, the records that it read. */
  rowsIn: number
  /** By port. A sink's `out` is the rows that it wrote. */
  rowsOut: Record<string, number>
  /** Rows that left by a port with nothing attached, and under `blank` a source's empty lines. */
  dropped: Record<string, number>
  /** Read or written, for a connector that carries bytes. */
  bytes?: number
  /** Time at work, added up over all threads. */
  seconds: number
  rowsPerSecond: number
  /** What the stage counts itself, by name and then by result. */
  counts?: Record<string, Record<string, number>>
  /** What a `profile` stage has found. */
  profile?: Profile
  /** Some verbs add figures of their own. */
  [figure: string]: unknown
}

/** What a run has done so far. */
export interface Progress {
  seconds: number
  stages: StageReport[]
  bytesRead: number
  /** Known when every source is a file. */
  totalBytes?: number
  metricsUrl?: string
  /** In a job of several steps, the one whose flow this is. */
  step?: string
}

export interface Report {
  /** Of this shape, for those who store reports. */
  version: 1
  name?: string
  /** `stopped` means that a reader left before the end, and no file was published. */
  status: 'done' | 'stopped' | 'failed'
  startedAt: string
  seconds: number
  stages: StageReport[]
  /** Choices that were made on the user's behalf, such as passing over a title. */
  notes: string[]
}

/** In bytes. A larger file is not taken for a report. */
export const LARGEST_REPORT = 16 << 20

/** By all the sources together. */
export const rowsRead = ({ stages }: Pick<Report, 'stages'>): number =>
  stages.reduce((sum, { verb, rowsIn }) => sum + (verb === 'from' ? rowsIn : 0), 0)

const secondsOf = (run: Run) => (Date.now() - run.startedAt.getTime()) / 1000

function stagesOf(run: Run): StageReport[] {
  return Array.from(
    run.counters.stages,
    ([id, { verb, rowsIn, rowsOut, dropped, own, bytes, busyMilliseconds, figures }]) => ({
      id,
      verb,
      rowsIn,
      rowsOut: Object.fromEntries(rowsOut),
      dropped: Object.fromEntries(dropped),
      ...((bytes.in ?? bytes.out) !== undefined && { bytes: bytes.in ?? bytes.out }),
      seconds: Math.round(busyMilliseconds * 1000) / 1e6,
      rowsPerSecond: busyMilliseconds > 0 ? Math.round((1000 * rowsIn) / busyMilliseconds) : 0,
      ...(own.size > 0 && {
        counts: Object.fromEntries(Array.from(own, ([name, by]) => [name, Object.fromEntries(by)])),
      }),
      ...figures,
    }),
  )
}

export function progressOf(run: Run): Progress {
  const bytesRead = [...run.counters.stages.values()].reduce((sum, { bytes }) => sum + (bytes.in ?? 0), 0)
  return { seconds: secondsOf(run), stages: stagesOf(run), bytesRead, totalBytes: run.totalBytes }
}

export function reportOf(run: Run, status: Report['status']): Report {
  const startedAt = run.startedAt.toISOString()
  const { name } = run.plan
  return { version: 1, name, status, startedAt, seconds: secondsOf(run), stages: stagesOf(run), notes: [...run.notes] }
}
