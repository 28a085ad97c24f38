import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { eventually, startKafka, uniqueName } from '../../../support/kafka.js'
import { consumerFor, follow, producerFor, readAll } from '../../../support/kafka-clients.js'
import { numbered, valuesOf } from '../../../support/kafka-records.js'

const kafka = await startKafka(t, { count: 3 })
const peer = kafka?.peer
const test = (name, body) => kafka && t.test(name, { timeout: 120_000 }, body)
const partitions = 6

const healed = (topic) => eventually(async () => (await peer.partitions(topic)).every(({ inSync }) => inSync === 3))

/** Repeats `step` with the next numbered records, until the function that it gives is called. That gives them all. */
function keepWriting(step) {
  let [written, isWriting] = [0, true]
  const writing = (async () => {
    for (; isWriting; written += 12, await sleep(10)) await step(numbered(12, { from: written, partitions }))
  })()
  return async () => {
    isWriting = false
    await writing
    return valuesOf(numbered(written, { partitions })).join()
  }
}

test('nothing is lost, doubled or reordered by a leader move, a stop, a kill, or the whole cluster down', async (t) => {
  const [plain, atomic] = [await peer.createTopic('a', { partitions }), await peer.createTopic('b', { partitions })]
  const [group, transactionalId] = [uniqueName('g'), uniqueName('tx')]
  const outages = []
  const producer = await producerFor(t, kafka, [plain], { onOutage: (reason) => outages.push(reason) })
  const transactional = await producerFor(t, kafka, [atomic], { transactionalId, transactionTimeout: 90_000 })
  const reader = await follow(t, kafka, { topics: [plain], group, sessionTimeout: 60_000 })
  let commits = 0
  const endPlain = keepWriting((records) => producer.write(plain, records))
  const endAtomic = keepWriting(async (records) => {
    await transactional.write(atomic, records)
    await transactional.commit()
    commits++
  })
  async function progress() {
    const [before, read] = [commits, reader.records.length]
    await producer.flush()
    await eventually(() => commits > before + 2 && reader.records.length > read)
    t.equal(await reader.commit(), true)
  }

  await progress()
  await Promise.all([peer.moveLeader(plain, 0), peer.moveLeader(atomic, 1)])
  await progress()

  await kafka.nodes[0].stop()
  await progress()
  await kafka.nodes[0].start()
  await Promise.all([healed(plain), healed(atomic), healed('__transaction_state'), healed('__consumer_offsets')])

  const coordinator = await peer.transactionCoordinator(transactionalId)
  await kafka.nodes[coordinator - 1].kill()
  await progress()

  await Promise.all(kafka.nodes.map((node) => node.kill()))
  const early = readAll(t, kafka, { topics: [plain], group: uniqueName('g'), retryFor: 90_000 })
  await Promise.all(kafka.nodes.map((node) => node.start()))
  await progress()
  t.ok((await early).length > 0, 'a consumer may start before its brokers')

  const [sent, committed] = await Promise.all([endPlain(), endAtomic()])
  await producer.flush()
  await eventually(() => valuesOf(reader.records).join().length >= sent.length)
  t.ok(valuesOf(await peer.read(plain)).join() === sent, 'Java reads what was sent')
  t.ok(valuesOf(reader.records).join() === sent, 'and so do we')
  t.ok(valuesOf(await peer.read(atomic)).join() === committed, 'and each transaction is there once')
  t.ok(outages.length > 0, 'the outage was reported')
})

test('an outage that outlasts retryFor fails both clients', async (t) => {
  const topic = await peer.createTopic('a')
  const producer = await producerFor(t, kafka, [topic], { retryFor: 1000 })
  const consumer = await consumerFor(t, kafka, { topics: [topic], retryFor: 1000 })
  await consumer.start()
  await Promise.all(kafka.nodes.map((node) => node.kill()))
  await producer.write(topic, numbered(1))
  const failure = { name: 'Fault', message: /^gave up on Kafka after 1 s: /, details: { hint: /raise retryFor/ } }
  await Promise.all([t.rejects(producer.flush(), failure), t.rejects(consumer[Symbol.asyncIterator]().next(), failure)])
})
