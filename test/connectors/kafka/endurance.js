// One consumer outlives rebalances and restarts of its broker, loses nothing, and ends holding what it held early on.
// node test/connectors/kafka/endurance.js [minutes]

import { renameSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { startKafka } from '../../support/kafka.js'
import { startTrial } from '../../support/kafka-trial.js'
import { root } from '../../support/workspace.js'

const [minutes = 30] = process.argv.slice(2).map(Number)
if (!(minutes > 0)) throw new Error('Usage: node test/connectors/kafka/endurance.js [minutes]')

const ROUNDS_A_RESTART = 8
const REFERENCE_ROWS = 50_000
/** How much more the consumer may hold in the last third of the run than in the first. */
const ALLOWED_GROWTH = { heapMiB: 3, buffersMiB: 8, residentMiB: 30, handles: 2, timers: 3, series: 0 }

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1]

function changeReference({ write, path }, edition) {
  const rows = Array.from({ length: REFERENCE_ROWS }, (_, n) => `${n},edition ${edition}\n`)
  renameSync(write('next.csv', `n,segment\n${rows.join('')}`), path('segments.csv'))
}

async function vitalsOf(member) {
  const before = member.logged(/^vitals$/).length
  member.child.kill('SIGUSR2')
  const { held } = await member.until(() => member.logged(/^vitals$/)[before], 'its vitals')
  const { text } = await member.get('/metrics')
  return { ...held, series: text.match(/^\w/gm).length }
}

/** A second member comes, takes half of the partitions, and goes in order or is killed. */
async function rebalance(trial, consumer, isOrderly) {
  const visitor = trial.start('enriched.yaml')
  await trial.until(() => visitor.partitions().length > 0, 'the visitor to read')
  await sleep(10_000)
  await (isOrderly ? visitor.stop() : visitor.kill())
  await trial.until(() => consumer.partitions().length === 6, 'the partitions to come back')
}

t.setTimeout(0)
t.test(`${minutes} minutes`, async (t) => {
  const kafka = await startKafka(t, { own: true })
  if (!kafka) return
  t.setTimeout(0)
  const trial = await startTrial(t, kafka, 'at-least-once', { source: { sessionTimeout: '10s' } })
  const flow = trial.job.flow.toSpliced(1, 0, { lookup: 'segments.csv', match: 'n', return: ['segment'] })
  trial.files.write('enriched.yaml', JSON.stringify({ ...trial.job, flow }))
  trial.nodeFlags.push('--expose-gc', '--import', `${root}/test/support/vitals.js`)
  changeReference(trial.files, 0)
  const consumer = trial.start('enriched.yaml')
  await consumer.ready()
  trial.keepFeeding(250, 500)

  const readings = []
  for (let round = 1, end = Date.now() + minutes * 60_000; Date.now() < end; round++) {
    changeReference(trial.files, round)
    await rebalance(trial, consumer, round % 2 === 0)
    if (round % ROUNDS_A_RESTART === 2) {
      await kafka.nodes[0].stop()
      await kafka.nodes[0].start()
      t.pass('the broker restarted')
    }
    await sleep(10_000)
    await trial.caughtUp()
    readings.push(await vitalsOf(consumer))
    t.comment(
      `round ${round}: ${JSON.stringify(readings.at(-1), (_, value) => (typeof value === 'number' ? Math.round(value) : value))}`,
    )
  }

  const third = Math.ceil(readings.length / 3)
  for (const [name, allowed] of Object.entries(ALLOWED_GROWTH)) {
    const figures = readings.map((reading) => reading[name])
    const [early, late] = [figures.slice(0, third), figures.slice(-third)].map(median)
    t.ok(late - early <= allowed, `${name} went from ${early.toFixed(0)} to ${late.toFixed(0)}`)
  }
  t.comment(`${await trial.verify()} rows were written again`)
})
