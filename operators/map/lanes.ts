import { type Attempts, type CallContext, isPromise } from '../../lib/component/attempts.js'
import { Pace } from '../../lib/component/pace.js'
import { rowMaker } from '../../lib/component/row-calls.js'
import { objectsOf, type Row } from '../../lib/data/objects.js'
import type { Runner, Task } from './runner.js'

interface Call {
  task: Task
  place: number
  row: Row
}

/** Runs calls on this thread: a limited number at once, and those of one lane one after the other. */
export class Lanes implements Runner {
  private ready: Call[] = []
  /** For each lane that has a call ready or under way, the calls behind that one. */
  private readonly behind = new Map<number | undefined, Call[]>()
  private readonly pace = new Pace()
  private running = 0

  constructor(
    private readonly attempts: Attempts,
    readonly width: number,
    private readonly context: CallContext,
  ) {}

  run(task: Task): void {
    for (const [place, row] of this.attempts.prime(objectsOf(task.batch, task.rows)).entries()) {
      const lane = task.lanes?.[place]
      const behind = this.behind.get(lane)
      ;(behind ?? this.ready).push({ task, place, row })
      if (task.lanes && !behind) this.behind.set(lane, [])
    }
    while (this.running < this.width && this.ready.length > 0 && !this.context.signal.aborted) void this.work()
  }

  cancel(): void {
    for (const { task, place } of this.ready.splice(0)) this.behind.delete(task.lanes?.[place])
    for (const calls of this.behind.values()) calls.length = 0
  }

  private async work(): Promise<void> {
    const { attempts, context } = this
    this.running++
    for (let call = this.ready.shift(); call && !context.signal.aborted; call = this.ready.shift()) {
      const { task, place, row } = call
      try {
        let result: unknown
        try {
          result = (place === 0 && task.first) || attempts.call(row, context)
          if (isPromise(result)) result = await result
        } catch (thrown) {
          result = await attempts.recover(thrown, rowMaker(task.batch, task.rows[place]), context)
        }
        task.settle(place, result)
      } catch (reason) {
        this.cancel()
        task.fail(reason)
      }
      await this.pace.giveWay()
      this.release(task.lanes?.[place])
    }
    this.running--
  }

  private release(lane: number | undefined): void {
    const next = this.behind.get(lane)?.shift()
    if (next) this.ready.push(next)
    else this.behind.delete(lane)
  }
}
