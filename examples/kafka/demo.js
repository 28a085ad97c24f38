// Starts a local broker, feeds it orders, and runs consumer.yaml with live metrics. Ctrl-C drains it and cleans up.
// Usage: node examples/kafka/demo.js [seconds]
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { flow, shutdownSignal } from 'millrace'
import { startKafka } from '../../test/support/kafka.js'
import { java, maven } from '../../test/support/maven.js'
import { installMissing } from '../../test/support/needs.js'
import { cli } from '../../test/support/workspace.js'

const missing = installMissing(java, maven)
if (missing.length > 0) throw new Error(`Kafka needs: apt-get install ${missing.join(' ')}`)

console.error('Starting Apache Kafka. The first run fetches it through Maven.')
const kafka = await startKafka(undefined, { own: true })
try {
  await kafka.peer.createTopic('orders', { partitions: 3, exact: true })
  const [seconds] = process.argv.slice(2)
  const signal = seconds ? AbortSignal.timeout(1000 * seconds) : shutdownSignal()
  const job = fileURLToPath(new URL('consumer.yaml', import.meta.url))
  const args = ['run', job, '-p', `broker=${kafka.address}`, '--metrics', process.env.METRICS_PORT ?? '9464']
  // In a process group of its own, so that Ctrl-C reaches it once, and before the broker has gone.
  const consumer = spawn(process.execPath, [cli, ...args], { stdio: 'inherit', detached: true })
  const exited = once(consumer, 'exit')
  const feeding = flow()
    .from('generate:orders', { rate: 5000 })
    .to(`kafka://${kafka.address}/orders`, { key: 'customer_id' })
  await Promise.race([feeding.run({ signal }), exited]).finally(() => consumer.kill('SIGTERM'))
  ;[process.exitCode] = await exited
} finally {
  await kafka.end()
}
