import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startPeer } from './kafka-peer.js'
import { eventually, freePort, kafkaJars, QUICK_JVM, run, startJava } from './kafka-programs.js'
import { secureListener } from './kafka-security.js'
import { java, maven } from './maven.js'
import { needs } from './needs.js'

export { uniqueName } from './kafka-peer.js'
export { eventually, freePort, kafkaJars } from './kafka-programs.js'
export { startRegistry } from './kafka-registry.js'

const CLUSTER_ID = 'bWlsbHJhY2UtdGVzdGluZw'
const loopback = (port) => `127.0.0.1:${port}`

/** Kafka's defaults, but quick to notice things, and small. */
const settingsFor = (count) => ({
  'process.roles': 'broker,controller',
  'controller.listener.names': 'CONTROLLER',
  'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL',
  'default.replication.factor': count,
  'min.insync.replicas': Math.min(count, 2),
  'offsets.topic.replication.factor': count,
  'offsets.topic.num.partitions': count,
  'transaction.state.log.replication.factor': count,
  'transaction.state.log.min.isr': Math.min(count, 2),
  'transaction.state.log.num.partitions': count,
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': 250,
  'group.initial.rebalance.delay.ms': 0,
  'group.min.session.timeout.ms': 1000,
  'broker.heartbeat.interval.ms': 300,
  'broker.session.timeout.ms': count > 1 ? 3000 : 9000,
  'replica.fetch.backoff.ms': 100,
  'log.cleaner.backoff.ms': 200,
  'log.cleaner.dedupe.buffer.size': 4 << 20,
  'log.retention.ms': -1,
})

function brokerIn(folder, id, jvm) {
  const log = join(folder, 'log')
  let child
  return {
    id,
    log,
    get pid() {
      return child.pid
    },
    /** Starts it, or starts it again with its data. */
    async start() {
      const output = openSync(log, 'w')
      child = startJava([...jvm, 'kafka.Kafka', join(folder, 'server.properties')], {
        stdio: ['ignore', output, output],
      })
      closeSync(output)
      await eventually(() => {
        const text = readFileSync(log, 'utf8')
        if (child.exitCode !== null) throw new Error(`broker ${id} did not start:\n${text.slice(-3000)}`)
        return text.includes('Kafka Server started')
      }, `broker ${id}`)
    },
    /** In order: it hands its partitions over first. */
    stop: () => child.end('SIGTERM'),
    kill: () => child?.end('SIGKILL'),
  }
}

/** Writes each broker's settings and formats its storage. */
async function layOut(folder, classPath, { count, secure, settings, fullSpeed }) {
  const security = secure ? await secureListener(folder) : undefined
  const ports = []
  for (let id = 1; id <= count; id++) {
    ports.push({ id, plain: await freePort(), controller: await freePort(), secure: await freePort() })
  }
  const voters = ports.map(({ id, controller }) => `${id}@${loopback(controller)}`).join()
  const nodes = ports.map(async ({ id, ...port }) => {
    const home = join(folder, `broker-${id}`)
    const listeners = [`PLAINTEXT://${loopback(port.plain)}`, `CONTROLLER://${loopback(port.controller)}`]
    if (secure) listeners.push(`SASL_SSL://${loopback(port.secure)}`)
    const own = { 'node.id': id, 'controller.quorum.voters': voters, listeners, 'log.dirs': join(home, 'data') }
    const lines = Object.entries({ ...settingsFor(count), ...own, ...security?.settings, ...settings })
    const file = join(home, 'server.properties')
    mkdirSync(home)
    writeFileSync(file, lines.map((line) => line.join('=')).join('\n'))
    const format = ['kafka.tools.StorageTool', 'format', '-t', CLUSTER_ID, '-c', file, ...(security?.formatArgs ?? [])]
    await run('java', [...QUICK_JVM, '-cp', classPath, ...format])
    return brokerIn(home, id, [...(fullSpeed ? ['-Xmx1g'] : [...QUICK_JVM, '-Xmx400m']), '-cp', classPath])
  })
  return {
    nodes: await Promise.all(nodes),
    brokers: ports.map(({ plain }) => loopback(plain)),
    secure: security && { ...security.client, brokers: ports.map((port) => loopback(port.secure)) },
  }
}

/**
 * Starts real brokers on loopback, which go when the test `t` ends; with no `t`, call `end`. If Java or Maven is
 * missing it records a skip and gives nothing. MILLRACE_TEST_KAFKA (`host:port,…`) stands in when no option is given.
 *
 * Options: `count` (1 or 3), `secure` (adds a SASL_SSL listener), `settings` (the brokers' own), `fullSpeed` (for
 * benchmarks), `own` (never the existing cluster, for a test that stops its broker).
 *
 * It gives `brokers` (addresses), `address` (the first), `nodes` (`id`, `stop`, `kill`, `start`), `secure` (`brokers`,
 * `ca`, `caFile`, `user`, `guest`, `token`), `peer` (see kafka-peer.js), `tool` and `classPath`.
 */
export async function startKafka(t, options = {}) {
  if (t && !needs(t, java, maven)) return undefined
  // The first run also fetches the jars.
  t?.setTimeout(600_000)
  const classPath = await kafkaJars()
  const existing = Object.keys(options).length === 0 && process.env.MILLRACE_TEST_KAFKA
  const folder = mkdtempSync(join(tmpdir(), 'millrace-kafka-'))
  const kafka = { classPath, nodes: [], tool, end }
  t?.teardown(end)

  async function end() {
    await Promise.all([kafka.peer?.end(), ...kafka.nodes.map((node) => node.kill())])
    rmSync(folder, { recursive: true, force: true })
  }

  /** Runs a class of `org.apache.kafka.tools`, such as `consumer.group.ConsumerGroupCommand`, and gives its output. */
  async function tool(name, ...args) {
    const command = [`org.apache.kafka.tools.${name}`, '--bootstrap-server', kafka.brokers.join(), ...args]
    return (await run('java', [...QUICK_JVM, '-cp', classPath, ...command])).stdout
  }

  try {
    if (existing) kafka.brokers = existing.split(',')
    else Object.assign(kafka, await layOut(folder, classPath, { count: 1, ...options }))
    await Promise.all(kafka.nodes.map((node) => node.start()))
    kafka.peer = await startPeer(classPath, kafka.brokers, kafka.nodes.length || -1)
    return Object.assign(kafka, { address: kafka.brokers[0] })
  } catch (error) {
    await end()
    throw error
  }
}
