import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import t from 'tap'
import { startKafka, uniqueName } from '../../../support/kafka.js'
import { consumerFor, producerFor, readAll } from '../../../support/kafka-clients.js'
import { numbered, valuesOf } from '../../../support/kafka-records.js'

const settings = { 'producer.id.expiration.ms': 500, 'producer.id.expiration.check.interval.ms': 100 }
const kafka = await startKafka(t, { secure: true, settings })
const { peer, secure } = kafka ?? {}
const test = (name, body) => kafka && t.test(name, body)
const ssl = { ca: secure?.ca }

for (const mechanism of ['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer']) {
  test(`${mechanism} over TLS writes and reads, and wrong credentials fail at once and unseen`, async (t) => {
    const topic = await peer.createTopic('safe')
    const sasl = { mechanism, ...secure.user, token: async () => secure.token() }
    const producer = await producerFor(t, secure, [topic], { ssl, sasl })
    const records = [...numbered(3), { partition: 0, value: 'spans many TLS records'.repeat(20_000) }]
    await producer.write(topic, records)
    await producer.flush()
    const read = await readAll(t, secure, { topics: [topic], group: uniqueName('g'), ssl, sasl })
    t.ok(valuesOf(read).join() === valuesOf(records).join())

    const wrong = { ...sasl, password: 'not-the-password', token: secure.token(-3600) }
    const error = await consumerFor(t, secure, { topics: [topic], ssl, sasl: wrong }).catch((thrown) => thrown)
    t.match(error, { name: 'Fault', message: /^127.0.0.1:\d+ refused the login: / })
    t.notOk([wrong.password, wrong.token].some((secret) => inspect(error, { depth: 9 }).includes(secret)))
  })
}

test('a producer outlives its token and its id, and a token that cannot be had is an outage', async (t) => {
  const topic = await peer.createTopic('safe')
  let calls = 0
  function token() {
    if (++calls === 2) throw new Error('the issuer is down')
    return secure.token(12)
  }
  const producer = await producerFor(t, secure, [topic], { ssl, sasl: { mechanism: 'oauthbearer', token } })
  await producer.write(topic, numbered(1))
  await producer.flush()
  const before = calls
  await sleep(2100)
  await producer.write(topic, numbered(1, { from: 1 }))
  await producer.flush()
  t.same([calls > before, valuesOf(await peer.read(topic))], [true, ['0', '1']])
})

test('a missing right and an unknown authority fail at once', async (t) => {
  const topic = await peer.createTopic('safe')
  const sasl = { mechanism: 'plain', ...secure.guest }
  const denied = (subject) => ({ name: 'Fault', message: `${subject}: Kafka denies this user access` })
  await t.rejects(consumerFor(t, secure, { topics: [topic], ssl, sasl }), denied(`topic ${topic}`))
  await t.rejects(producerFor(t, secure, [], { ssl, sasl, transactionalId: 'x' }), denied('transactional id x'))
  await t.rejects(producerFor(t, secure, [], { ssl: true, sasl }), { message: /^no TLS connection .*self.signed/ })

  const rights = ['--operation', 'Read', '--operation', 'Write']
  await kafka.tool('AclCommand', '--add', '--allow-principal', 'User:guest', '--topic', topic, ...rights)
  const consumer = await consumerFor(t, secure, { topics: [topic], group: 'closed', ssl, sasl })
  await t.rejects(consumer.start(), denied('group closed'))
  const producer = await producerFor(t, secure, [topic], { ssl, sasl })
  await producer.write(topic, numbered(1))
  await producer.flush()
  t.equal((await peer.read(topic)).length, 1, 'the right to write is enough to write')
})

test('the wrong kind of listener ends in advice', async (t) => {
  const advice = { name: 'Fault', details: { hint: /whether it needs ssl or sasl/ } }
  await t.rejects(producerFor(t, secure, [], { retryFor: 200 }), advice)
  await t.rejects(producerFor(t, secure, [], { retryFor: 200, ssl }), advice)
  await t.rejects(producerFor(t, kafka, [], { retryFor: 200, ssl }), advice)
  const sasl = { mechanism: 'plain', ...secure.user }
  await t.rejects(producerFor(t, kafka, [], { sasl }), { message: /refused the login/ })
})
