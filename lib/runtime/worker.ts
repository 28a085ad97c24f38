import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { loadBuiltIn, type ModuleExport } from '../catalog.js'
import { type Job, processChunk } from './job.js'
import { jobOf } from './jobs.js'
import type { Outcome } from './outcome.js'
import type { Reply, Request } from './worker-pool.js'

const port = parentPort as MessagePort
const jobs = new Map<number, Job<unknown>>()

// These load while the main thread is still binding.
for (const part of workerData as ModuleExport[]) void loadBuiltIn(part)

const reply = (message: Reply, transfer: ArrayBufferLike[] = []) => port.postMessage(message, transfer as ArrayBuffer[])

port.on('message', async (request: Request) => {
  if ('order' in request) {
    jobs.set(request.job, await jobOf(request.order))
    return reply({ ready: request.job })
  }
  const { bytes } = request.chunk
  const result = processChunk(jobs.get(request.job) as Job<unknown>, request.chunk)
  const { deliveries = [] } = 'value' in result ? (result.value as Partial<Outcome>) : {}
  const encoded = deliveries.flatMap((delivery) => ('bytes' in delivery ? [delivery.bytes.buffer] : []))
  reply({ result, bytes }, [bytes.buffer, ...encoded])
})
