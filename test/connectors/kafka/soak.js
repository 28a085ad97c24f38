// Both deliveries on three brokers, through one random mishap after another.
// node test/connectors/kafka/soak.js [minutes] [seed]

import { randomInt } from 'node:crypto'
import t from 'tap'
import { startKafka } from '../../support/kafka.js'
import { clusterMishaps, memberMishaps, prepareAmbush, seeded, shared } from '../../support/kafka-mishaps.js'
import { DELIVERIES, startTrial } from '../../support/kafka-trial.js'

const [minutes = 30, seed = randomInt(2 ** 31)] = process.argv.slice(2).map(Number)
if (!(minutes > 0 && seed >= 0)) throw new Error('Usage: node test/connectors/kafka/soak.js [minutes] [seed]')
/** Each round has new topics and is counted at its end, so that a run of any length fits in memory. */
const ROUND_MINUTES = 5

const kafka = await startKafka(t, { count: 3 })
const random = seeded(seed)
t.setTimeout(0)
t.comment(`${minutes} minutes with seed ${seed}`)

/** Deals from a shuffled pack, so that even a short run meets most kinds. */
function* mishaps() {
  for (;;) {
    const pack = [...Object.keys(memberMishaps), ...Object.keys(memberMishaps), ...Object.keys(clusterMishaps)]
    while (pack.length > 0) yield pack.splice(random(pack.length), 1)[0]
  }
}
const dealt = mishaps()

async function round(t, milliseconds) {
  const groups = []
  for (const delivery of DELIVERIES) {
    const patient = { retryFor: '5m' }
    const trial = await startTrial(t, kafka, delivery, { source: patient, sink: patient, padding: 200 })
    prepareAmbush(trial)
    groups.push({ trial, members: [trial.start(), trial.start()], random: seeded(random(2 ** 31)) })
  }
  const trials = groups.map(({ trial }) => trial)
  for (const { trial, members } of groups) await shared(trial, members)
  for (const trial of trials) trial.keepFeeding(250, 500)

  for (const end = Date.now() + milliseconds; Date.now() < end; ) {
    const name = dealt.next().value
    if (name in clusterMishaps) await clusterMishaps[name](kafka, trials, random)
    else await Promise.all(groups.map(({ trial, members, random }) => memberMishaps[name](trial, members, random)))
    t.pass(name)
  }
  const [repeats] = await Promise.all(trials.map((trial) => trial.verify()))
  t.comment(`at-least-once wrote ${repeats} rows again`)
}

for (let left = kafka ? minutes : 0; left > 0 && t.passing(); left -= ROUND_MINUTES) {
  await t.test(`${left} minutes to go`, { timeout: 0 }, (t) => round(t, Math.min(left, ROUND_MINUTES) * 60_000))
}
