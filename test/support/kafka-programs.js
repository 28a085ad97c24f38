import { execFile, spawn } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { jars } from './maven.js'

export const run = promisify(execFile)

export const kafkaJars = () =>
  jars('kafka', [
    'org.apache.kafka:kafka_2.13:4.4.0',
    'org.apache.kafka:kafka-tools:4.4.0',
    'org.apache.kafka:kafka-streams:4.4.0',
    'org.slf4j:slf4j-simple:1.7.36',
  ])

/** Flags for a JVM that starts quickly and is never asked for its top speed. */
export const QUICK_JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData']

/** Starts a JVM that Ctrl-C does not reach, and that will not outlive this process. `end(signal)` resolves once it has gone. */
export function startJava(args, options) {
  const child = spawn('java', args, { ...options, detached: true })
  // Its input closes however this process ends, even by a signal that runs no handler.
  const watchdog = spawn('sh', ['-c', `read _; kill -9 ${child.pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  })
  const gone = once(child, 'exit').finally(() => watchdog.kill('SIGKILL'))
  const end = async (signal = 'SIGKILL') => {
    child.kill(signal)
    await gone
  }
  return Object.assign(child, { end })
}

const taken = new Set()

/** Below the range that outgoing connections use, so that it is still free when a broker restarts. */
export async function freePort() {
  const port = randomInt(15_000, 32_000)
  if (taken.has(port)) return freePort()
  taken.add(port)
  const server = createServer().listen(port, '127.0.0.1')
  try {
    await once(server, 'listening')
  } catch {
    return freePort()
  }
  await once(server.close(), 'close')
  return port
}

/** Polls until `look` gives something truthy, and gives that. */
export async function eventually(look, what = String(look), timeout = 60_000) {
  for (const deadline = Date.now() + timeout; Date.now() < deadline; await sleep(25)) {
    const seen = await look()
    if (seen) return seen
  }
  throw new Error(`gave up waiting for ${what}`)
}
