import { type MessagePort, parentPort } from 'node:worker_threads'
import { type Job, processChunk } from './job.js'
import { jobOf } from './jobs.js'
import type { Reply, Request } from './worker-pool.js'

const port = parentPort as MessagePort
const jobs = new Map<number, Job<unknown>>()

const reply = (message: Reply) => port.postMessage(message)

port.on('message', async (request: Request) => {
  if ('chunk' in request) return reply(processChunk(jobs.get(request.job) as Job<unknown>, request.chunk))
  jobs.set(request.job, await jobOf(request.order))
  reply({ ready: request.job })
})
