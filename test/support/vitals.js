// Preloaded into a consumer, with --expose-gc: on SIGUSR2 it logs what it holds. Linux only.
import { createHook } from 'node:async_hooks'
import { readdirSync } from 'node:fs'
import { isMainThread } from 'node:worker_threads'

const MiB = 2 ** 20
/** Node lists only the timers that keep it alive, so all are counted here. */
const timers = new Set()

async function logVitals() {
  globalThis.gc()
  // Hooks hear of what was collected a little later.
  await new Promise(setImmediate)
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage()
  const held = {
    heapMiB: heapUsed / MiB,
    buffersMiB: arrayBuffers / MiB,
    residentMiB: rss / MiB,
    handles: readdirSync('/proc/self/fd').length,
    timers: timers.size,
  }
  console.error(JSON.stringify({ msg: 'vitals', held }))
}

if (isMainThread) {
  createHook({ init: (id, type) => type === 'Timeout' && timers.add(id), destroy: (id) => timers.delete(id) }).enable()
  process.on('SIGUSR2', logVitals)
}
