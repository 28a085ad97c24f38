import { deserialize, serialize } from 'node:v8'
import { Worker } from 'node:worker_threads'
import type { CallPolicy } from '../../lib/component/attempts.js'
import { Fault, messageOf } from '../../lib/component/errors.js'
import { repeat } from '../../lib/component/returned-rows.js'
import { Problem } from '../../lib/data/problem.js'
import type { Reply, Request, Setup } from './messages.js'
import type { Runner, Task } from './runner.js'

/** The worker threads that run one stage's module. A lane stays on one of them. */
export class Threads implements Runner {
  width = 0
  /** Resolves once every thread has loaded the module. */
  readonly ready: Promise<unknown>
  private readonly workers: Worker[]
  /** The calls that each thread has not yet answered. */
  private readonly loads: number[]
  private readonly calls = new Map<number, { task: Task; place: number }>()
  private nextCall = 0
  private failure?: Fault

  constructor(setup: Setup, count: number) {
    // A module may need the parent's loaders, but with this flag Node starts no file at all.
    const execArgv = process.execArgv.some((flag) => flag.startsWith('--input-type')) ? [] : undefined
    const entry = new URL('./function-worker.js', import.meta.url)
    this.workers = Array.from({ length: count }, () => new Worker(entry, { workerData: setup, execArgv }))
    this.loads = this.workers.map(() => 0)
    this.ready = Promise.all(this.workers.map((_, thread) => this.listenTo(thread)))
  }

  /** `width` is for each thread. */
  start(policy: CallPolicy, width: number): this {
    this.width = width * this.workers.length
    this.tellAll({ policy, width })
    return this
  }

  run(task: Task): void {
    if (this.failure) throw this.failure
    const shares = this.workers.map((): number[] => [])
    for (let place = 0; place < task.rows.length; place++) {
      const thread = task.lanes ? task.lanes[place] % shares.length : this.loads.indexOf(Math.min(...this.loads))
      shares[thread].push(place)
      this.loads[thread]++
    }
    for (const [thread, places] of shares.entries()) if (places.length > 0) this.send(thread, task, places)
  }

  cancel(): void {
    if (this.calls.size === 0) return
    this.calls.clear()
    this.loads.fill(0)
    this.tellAll({ cancel: true })
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.terminate()))
  }

  private tellAll(request: Request): void {
    for (const worker of this.workers) worker.postMessage(request)
  }

  private send(thread: number, task: Task, places: number[]): void {
    const { batch, rows, lanes } = task
    const { size, columns } = repeat(
      batch,
      Int32Array.from(places, (place) => rows[place]),
    )
    // Unlike a message, this keeps a Buffer one, and sends no more of it than is in view.
    const request = { firstCall: this.nextCall, size, columns: serialize(columns) }
    for (const place of places) this.calls.set(this.nextCall++, { task, place })
    this.workers[thread].postMessage({
      ...request,
      lanes: lanes && places.map((place) => lanes[place]),
    } satisfies Request)
  }

  private listenTo(thread: number): Promise<void> {
    return new Promise((ready, refuse) => {
      const fail = (fault: Fault) => {
        this.failure ??= fault
        refuse(fault)
        for (const { task } of this.calls.values()) task.fail(fault)
      }
      this.workers[thread]
        .on('error', (cause) => fail(new Fault(`the module’s thread failed: ${messageOf(cause)}`, { cause })))
        .on('exit', (status) => fail(new Fault(`the module ended its thread, with the status ${status}`)))
        .on('message', (reply: Reply) => {
          if ('ready' in reply) ready()
          else if ('fault' in reply) fail(new Fault(reply.fault.message, { hint: reply.fault.hint }))
          else this.receive(thread, reply)
        })
    })
  }

  private receive(thread: number, { calls, results, problems }: Extract<Reply, { calls: unknown }>): void {
    for (const [i, result] of (deserialize(results) as unknown[]).entries()) {
      const call = this.calls.get(calls[i])
      if (!call) continue
      const problem = problems.get(calls[i])
      this.calls.delete(calls[i])
      this.loads[thread]--
      call.task.settle(call.place, problem ? new Problem(...problem) : result)
    }
  }
}
