import { setTimeout as sleep } from 'node:timers/promises'
import { Fault } from '../component/errors.js'
import type { Host } from '../component/host.js'
import { backoff } from '../component/outage.js'
import type { Plan } from '../plan/plan.js'
import type { OpenSource } from './open-source.js'

/** Losses that follow each other this closely are one outage. */
const CALM_MILLISECONDS = 60_000
const MOST_RESTARTS = 10

/**
 * When a database loses a long-lived flow's open transaction, the flow starts again from its last commit, as it would
 * under a supervisor. The wait for the database to come back is that of connecting to it.
 */
export class Restarts {
  private count = 0
  private lastAt = Number.NEGATIVE_INFINITY

  constructor(
    private readonly plan: Plan,
    private readonly stopping: AbortSignal | undefined,
  ) {}

  /** Waits a little if it does. */
  async allow(thrown: unknown, sources: readonly OpenSource[], host: Host): Promise<boolean> {
    const resumes = sources.every(({ feed }) => feed.resumes && !feed.commitsOnce)
    // A stream has been closed for good.
    const reopens = ({ to }: Record<string, unknown>) => to !== '-' && typeof to !== 'object'
    const isLoss = thrown instanceof Fault && thrown.details.lost
    if (!isLoss || !resumes || !this.plan.stages.every(({ kind, options }) => kind !== 'sink' || reopens(options)))
      return false
    if (performance.now() - this.lastAt > CALM_MILLISECONDS) this.count = 0
    if (this.stopping?.aborted || this.count === MOST_RESTARTS) return false
    host.log('warn', 'a transaction was lost; starting again from the last commit', { reason: thrown.message })
    await sleep(backoff(this.count++))
    this.lastAt = performance.now()
    return !this.stopping?.aborted
  }
}
