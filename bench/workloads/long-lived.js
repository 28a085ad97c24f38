// What matters in a Kafka consumer besides throughput. These are no races, so they report for themselves. Linux only.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { peakMiB } from '../../test/support/peak.js'
import { millrace, script } from '../harness/contenders.js'
import { startRig } from '../kafka/rig.js'
import { ordersJsonl } from '../peers/json-orders.js'

const TICKS_A_SECOND = 100
const IDLE_SECONDS = 10

const processorSeconds = (pid) => {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11)
  return (Number(user) + Number(system)) / TICKS_A_SECOND
}

async function whileRunning({ node }, watch) {
  const child = spawn(process.execPath, node, { stdio: 'ignore' })
  try {
    return await watch(child.pid)
  } finally {
    child.kill('SIGKILL')
    await once(child, 'exit')
  }
}

export default async function ({ rows, report }) {
  const rig = await startRig()
  const contenders = {
    Millrace: (input, output) =>
      millrace('filter', 'total >= 250', `${rig.at(input)}?group=${output}`, '-o', rig.at(output)),
    'kafkajs loop': (input, output) => rig.kafkajs(input, output, Number.POSITIVE_INFINITY, 'large'),
  }
  const [delays, idling] = [[], []]
  try {
    for (const [name, contender] of Object.entries(contenders)) {
      const [input, output] = await Promise.all(
        ['in', 'out'].map((stem) => rig.peer.createTopic(stem, { partitions: 6 })),
      )
      await whileRunning(contender(input, output), async (pid) => {
        const delay = await rig.topics('delay', input, output, 12_000)
        delays.push({ contender: name, seconds: Number(delay) })
        await sleep(2000)
        const before = processorSeconds(pid)
        await sleep(1000 * IDLE_SECONDS)
        idling.push({ contender: name, seconds: processorSeconds(pid) - before })
      })
    }
    report('Kafka, 99th percentile of the delay at 1,000 records a second', delays)
    report(`Kafka, processor time in ${IDLE_SECONDS} idle seconds`, idling)
    const backlog = await rig.topicOf(await ordersJsonl(rows))
    await whileRunning(script('flows/kafka-stalled.js', rig.at(backlog)), async (pid) => {
      await sleep(10_000)
      report('Kafka, a deep backlog and a sink that stalls', [{ contender: 'Millrace', peakMiB: peakMiB(pid) }])
    })
  } finally {
    await rig.end()
  }
  return []
}
