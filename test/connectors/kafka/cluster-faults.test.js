import t from 'tap'
import { startKafka } from '../../support/kafka.js'
import { clusterMishaps, prepareAmbush, seeded, shared } from '../../support/kafka-mishaps.js'
import { DELIVERIES, startTrial } from '../../support/kafka-trial.js'

const kafka = await startKafka(t, { count: 3 })
const random = seeded(process.env.FUZZ_SEED ?? 1)
const patient = { retryFor: '5m' }

if (kafka) {
  await t.test('both deliveries keep their promises while brokers come and go', { timeout: 500_000 }, async (t) => {
    const trials = []
    for (const delivery of DELIVERIES) {
      trials.push(await startTrial(t, kafka, delivery, { partitions: 2, source: patient, sink: patient }))
    }
    prepareAmbush(trials.at(-1))
    // No coordinator exists before the first group and the first transaction ask for one.
    const members = trials.map((trial) => trial.start())
    for (const member of members) await member.ready()
    for (const trial of trials) trial.keepFeeding(100, 500)
    for (const trial of trials) await trial.caughtUp()

    for (const name of ['leader move', 'orderly stop', 'coordinator lost in mid-commit']) {
      await clusterMishaps[name](kafka, trials, random)
      t.pass(name)
    }

    let early
    await clusterMishaps['cluster down'](kafka, trials, random, async () => {
      early = trials.map((trial) => trial.start())
      for (const member of [...members, ...early]) {
        await member.until(() => member.logged(/out of reach/).length > 0)
        await member.until(async () => (await member.get('/readyz')).status === 503)
        t.equal((await member.get('/healthz')).status, 200, 'an outage is no reason for a restart')
      }
    })
    for (const [i, trial] of trials.entries()) await shared(trial, [members[i], early[i]], 2)
    await Promise.all(trials.map((trial) => trial.verify()))
  })
}
