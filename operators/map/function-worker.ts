import { setMaxListeners } from 'node:events'
import { deserialize, serialize } from 'node:v8'
import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { Attempts, type RowFunction } from '../../lib/component/attempts.js'
import { Fault, messageOf } from '../../lib/component/errors.js'
import { snapshotting } from '../../lib/component/snapshot.js'
import { batchOfObjects } from '../../lib/data/objects.js'
import { Problem } from '../../lib/data/problem.js'
import { allRows } from '../../lib/data/rows.js'
import { wholeListing } from '../flat-map/listing.js'
import { Lanes } from './lanes.js'
import { loadFunction } from './load-function.js'
import type { Columns, Reply, Request, Setup } from './messages.js'

const port = parentPort as MessagePort
const reply = (message: Reply) => port.postMessage(message)

const finished = new Map<number, unknown>()

function fail(reason: unknown): void {
  const { message, details } = Fault.of(reason)
  reply({ fault: { message, hint: details.hint } })
}

function sendable(result: unknown): unknown {
  try {
    serialize(result)
    return result
  } catch (thrown) {
    return new Problem('not_a_row', `a result must be plain data to leave its thread: ${messageOf(thrown)}`)
  }
}

function send(calls: number[], results: unknown[]): void {
  const problems = new Map<number, [string, string]>()
  const sound = results.map((result, i) => {
    if (!(result instanceof Problem)) return result
    problems.set(calls[i], [result.code, result.message])
    return undefined
  })
  reply({ calls, results: serialize(sound), problems })
}

function sendFinished(): void {
  const [calls, results] = [[...finished.keys()], [...finished.values()]]
  finished.clear()
  try {
    send(calls, results)
  } catch {
    send(calls, results.map(sendable))
  }
}

function serve(call: RowFunction<unknown>): void {
  // The thread is ended from outside, so this is never aborted.
  const { signal } = new AbortController()
  setMaxListeners(0, signal)
  let runner: Lanes
  port.on('message', (request: Request) => {
    if ('policy' in request) runner = new Lanes(new Attempts(call, request.policy), request.width, { signal })
    else if ('cancel' in request) runner.cancel()
    else {
      const { firstCall, size, lanes } = request
      const rows = allRows(size)
      const batch = { ...batchOfObjects([], ''), size, rows, columns: deserialize(request.columns) as Columns }
      const settle = (place: number, result: unknown) => {
        if (finished.set(firstCall + place, result).size === 1) setImmediate(sendFinished)
      }
      runner.run({ batch, rows, lanes, settle, fail })
    }
  })
  reply({ ready: true })
}

const { location, directory, lists } = workerData as Setup
loadFunction<RowFunction<unknown>>(location, directory).then(
  (call) => serve(lists ? wholeListing(call) : snapshotting(call)),
  fail,
)
