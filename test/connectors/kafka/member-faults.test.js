import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { startKafka } from '../../support/kafka.js'
import { startMember } from '../../support/kafka-members.js'
import { memberMishaps, seeded, shared } from '../../support/kafka-mishaps.js'
import { DELIVERIES, startTrial } from '../../support/kafka-trial.js'

const kafka = await startKafka(t)
const test = (name, body) => kafka && t.test(name, { timeout: 400_000 }, body)
// They spend most of their time waiting for time-outs.
t.jobs = 4

/** A function that stalls at a row until there is a file `go`. With `bulky`, a transaction has begun by then. */
const stallingAt = (id, { bulky = false } = {}) => `async (row) => {
  if (row.n === ${id}) for (writeFileSync('stalled', ''); !existsSync('go'); ) await sleep(20)
  return ${bulky} && row.n < ${id} ? { ...row, text: 'x'.repeat(700_000) } : row
}`

async function stalledMember(trial) {
  const member = trial.start('mapped.yaml')
  await member.until(() => existsSync(trial.files.path('stalled')))
  return member
}

const hasOpenTransaction = async ({ topics }) => !(await kafka.peer.isSettled(topics.passed))

for (const delivery of DELIVERIES) {
  test(`${delivery}: members join, leave, freeze and are killed under load`, async (t) => {
    const random = seeded(`${process.env.FUZZ_SEED ?? 1} ${delivery}`)
    const trial = await startTrial(t, kafka, delivery)
    trial.keepFeeding()
    const members = [trial.start(), trial.start()]
    await shared(trial, members)
    for (const [name, mishap] of Object.entries(memberMishaps)) {
      await mishap(trial, members, random)
      t.pass(name)
    }
    await trial.verify()
  })
}

for (const delivery of DELIVERIES) {
  test(`${delivery}: a function that stalls past the session causes no rebalance and no commit`, async (t) => {
    const options = { partitions: 1, source: { sessionTimeout: '5s' }, map: stallingAt(5) }
    const trial = await startTrial(t, kafka, delivery, options)
    await trial.feed(100)
    const member = await stalledMember(trial)
    await trial.feed(50)
    await sleep(6000)
    await member.until(async () => (await member.metric('millrace_kafka_lag')) === 150)
    t.same([await trial.committed(), (await member.get('/readyz')).status], [0, 200])
    trial.files.write('go', '')
    await trial.verify({ mayRepeat: false })
    t.equal(member.logged(/reading partitions/).length, 1)
  })
}

test('a sink that stalls past the session causes no rebalance and no commit', async (t) => {
  const trial = await startTrial(t, kafka, 'at-least-once', {
    partitions: 1,
    padding: 100_000,
    source: { sessionTimeout: '5s' },
  })
  const { job, files } = trial
  files.write('job.yaml', JSON.stringify({ ...job, flow: [...job.flow, { input: 'sieve', to: '-', format: 'jsonl' }] }))
  await trial.feed(12)
  const member = trial.start()
  await member.ready()
  await sleep(6000)
  t.ok((await trial.committed()) < 12)
  t.same([(await member.get('/healthz')).status, (await member.get('/readyz')).status], [200, 200])
  member.child.stdout.resume()
  await trial.verify({ mayRepeat: false })
  t.equal(member.logged(/reading partitions/).length, 1)
})

test('exactly-once: rows that are slower than transactionTimeout still get through', async (t) => {
  const map = `async (row) => {
    if (row.n === 310) await sleep(2500)
    return row.n >= 300 && row.n < 310 ? { ...row, text: 'x'.repeat(700_000) } : row
  }`
  const trial = await startTrial(t, kafka, 'exactly-once', { partitions: 1, sink: { transactionTimeout: '2s' }, map })
  await trial.feed(3000)
  trial.start('mapped.yaml')
  await trial.verify()
})

for (const fate of ['kill', 'freeze']) {
  test(`exactly-once: a ${fate} in an open transaction shows none of its rows`, async (t) => {
    const trial = await startTrial(t, kafka, 'exactly-once', { partitions: 1, map: stallingAt(12, { bulky: true }) })
    await trial.feed(100)
    const member = await stalledMember(trial)
    await member.until(() => hasOpenTransaction(trial))
    await member[fate]()
    trial.start()
    await trial.caughtUp()
    trial.files.write('go', '')
    if (fate === 'freeze') {
      member.thaw()
      await member.until(() => member.logged(/commit was refused/).length > 0)
    }
    await trial.feed(50)
    await trial.verify()
  })
}

test('stop: end reads again what was handed out when its partitions were lost', async (t) => {
  // The function's own thread is blocked, so its heartbeats stop too.
  const map = `(row) => {
    if (row.n === 0 && !existsSync('stalled')) {
      writeFileSync('stalled', '')
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3500)
    }
    return row
  }`
  const trial = await startTrial(t, kafka, 'exactly-once', {
    partitions: 1,
    source: { stop: 'end', sessionTimeout: '2s' },
    map,
  })
  await trial.feed(30)
  t.equal(await trial.start('mapped.yaml').ended(), 0)
  t.equal(await trial.committed(), 30)
  await trial.verify()
})

test('SIGTERM during the first join ends the run at once, and well', async (t) => {
  const trial = await startTrial(t, kafka, 'exactly-once', { source: { sessionTimeout: '30s' }, map: stallingAt(0) })
  await trial.feed(100)
  // A join waits for the rows of the members that are there.
  const holder = await stalledMember(trial)
  const joiner = trial.start()
  await joiner.until(async () => (await kafka.peer.members(trial.group)) === 2)
  t.equal((await joiner.get('/readyz')).status, 503)
  t.same([await joiner.stop(), joiner.partitions()], [0, []])
  trial.files.write('go', '')
  await trial.verify()
  t.same(holder.logged(/lost|refused/), [])
})

for (const delivery of DELIVERIES) {
  test(`${delivery}: partitions that are added to the input and the outputs are used`, async (t) => {
    const trial = await startTrial(t, kafka, delivery, { partitions: 2 })
    const { input, passed } = trial.topics
    const member = trial.start()
    await trial.feed(100)
    await trial.caughtUp()
    await kafka.peer.addPartitions(input, 4)
    await kafka.peer.addPartitions(passed, 4)
    await trial.feed(100)
    await trial.caughtUp()
    t.equal(member.partitions().length, 4)
    await trial.until(async () => {
      await trial.feed(50)
      await trial.caughtUp()
      return new Set((await kafka.peer.read(passed)).map(({ partition }) => partition)).size === 4
    }, 'records on the new partitions')
    await trial.verify()
  })
}

test('a consumer that dies behind a stalled sink takes its process with it', async (t) => {
  const { topics, files, feed } = await startTrial(t, kafka, 'at-least-once', { partitions: 1, padding: 100_000 })
  const from = `kafka://${kafka.address}/${topics.input}`
  const flow = [
    { from, format: 'text', retryFor: '3s' },
    { to: '-', format: 'jsonl' },
  ]
  files.write('job.yaml', JSON.stringify({ flow }))
  await feed(12)
  const member = startMember(t, files, 'job.yaml')
  await member.ready()
  await kafka.peer.deleteTopic(topics.input)
  t.equal(await member.ended(), 1)
  t.match(member.stderr, /gave up on Kafka after 3 s/)
})
