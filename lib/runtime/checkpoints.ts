import type { Feed } from '../component/source.js'
import { Databases } from './databases.js'
import type { OpenSink } from './open-sink.js'
import type { Running } from './running.js'

/** All sinks prepare. Then the databases commit, then the sinks, and last the sources. No rows move meanwhile. */
export class Checkpoints {
  /** How far each source has come since the last commit. */
  readonly positions = new Map<Feed, unknown>()
  private started = 0

  constructor(
    private readonly sinks: readonly OpenSink[],
    private readonly running: Running,
  ) {}

  async take(): Promise<void> {
    await this.flush('checkpoint')
    await this.prepare(false)
    await this.commit(false)
  }

  /** Receivers are in the plan's order, so each is flushed after all that can send it rows. */
  async flush(why: 'checkpoint' | 'end'): Promise<void> {
    this.started = performance.now()
    for (const receiver of this.running.collector.receivers.values()) await receiver.flush(why)
  }

  async prepare(last: boolean): Promise<void> {
    await Promise.all(this.sinks.map((sink) => sink.prepare({ last })))
    this.running.host.signal.throwIfAborted()
  }

  async commit(last: boolean): Promise<void> {
    const { host } = this.running
    // Under exactly-once, only the source knows whether the rows may be committed.
    if (host.flow.delivery !== 'exactly-once') await Databases.of(host).commit(host.job)
    for (const sink of this.sinks) await sink.commit({ last })
    for (const [feed, position] of this.positions) {
      await feed.commit?.(position)
      if (!last && feed.holds?.(position) === false) this.takeBack()
    }
    this.positions.clear()
    this.running.counters.onCheckpoint?.((performance.now() - this.started) / 1000)
  }

  /** The rows of a lost transaction come again, and a step that remembered them would take them for repeats. */
  private takeBack(): void {
    const { host, nodes } = this.running
    if (host.flow.delivery !== 'exactly-once') return
    for (const { step } of nodes.values()) step?.forget?.()
  }
}
