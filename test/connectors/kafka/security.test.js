import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { eventually, freePort, startKafka, uniqueName } from '../../support/kafka.js'
import { consumerFor, producerFor } from '../../support/kafka-clients.js'
import { numbered, valuesOf } from '../../support/kafka-records.js'
import { DELIVERIES, startTrial } from '../../support/kafka-trial.js'
import { workspace } from '../../support/workspace.js'

const settings = { 'producer.id.expiration.ms': 500, 'producer.id.expiration.check.interval.ms': 100 }
const kafka = await startKafka(t, { secure: true, settings })
const { peer, secure } = kafka ?? {}
const test = (name, body) => kafka && t.test(name, body)
const ssl = { ca: secure?.ca }

const SECRETS = /not-the-password|writer-password|eyJ/

/** Runs a job that copies one topic to another through the secure listener, with its secret in the environment. */
function copy(t, { from, to, mechanism = 'plain', secret = secure.user.password, address = secure.brokers[0], more }) {
  const credentials = mechanism === 'oauthbearer' ? 'token' : `username: ${secure.user.username}, password`
  const access = `ssl: { ca: ca.pem }, sasl: { mechanism: ${mechanism}, ${credentials}: "\${env.SECRET}" }, ${more ?? ''}`
  const job = `
    name: ${uniqueName('g')}
    delivery: exactly-once
    flow:
      - { from: "kafka://${address}/${from}", format: text, stop: end, ${access} }
      - { to: "kafka://${address}/${to}", format: text, ${access} }`
  const files = workspace(t, { 'jobs/job.yaml': job, 'jobs/ca.pem': secure.ca })
  return files.millrace(['run', 'jobs/job.yaml'], { env: { SECRET: secret } })
}

function refuses(t, { status, stderr }, message) {
  const lines = stderr.split('\n').filter((line) => /^[^{\s]/.test(line))
  t.same([status, lines.length], [2, 1], 'one message', { stderr })
  t.match(stderr, message)
  t.notMatch(stderr, SECRETS)
}

for (const mechanism of ['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer']) {
  test(`a job reads and writes with ${mechanism} over TLS, and wrong credentials fail at once and unseen`, async (t) => {
    const [from, to] = [await peer.createTopic('in'), await peer.createTopic('out')]
    const records = [...numbered(3), { partition: 0, value: 'spans many TLS records'.repeat(20_000) }]
    await peer.write(from, records)
    const [right, wrong] =
      mechanism === 'oauthbearer' ? [secure.token(), secure.token(-3600)] : [secure.user.password, 'not-the-password']
    const [done, refused] = await Promise.all([right, wrong].map((secret) => copy(t, { from, to, mechanism, secret })))
    t.equal(done.status, 0, 'the run ends well', { stderr: done.stderr })
    t.notMatch(done.stderr, SECRETS)
    await eventually(() => peer.isSettled(to))
    t.ok(valuesOf(await peer.read(to)).join() === valuesOf(records).join())
    refuses(t, refused, /job\.yaml:5.*127.0.0.1:\d+ refused the login: /)
  })
}

test('a wrong address or topic gives one message', async (t) => {
  const topic = await peer.createTopic('orders')
  const [typo, address] = [topic.replace('orders', 'ordres'), `127.0.0.1:${await freePort()}`]
  const ends = { from: topic, to: await peer.createTopic('out') }
  const nearest = `topic ${typo} does not exist[\\s\\S]*Did you mean ${topic}`
  refuses(t, await copy(t, { ...ends, from: typo }), new RegExp(`job\\.yaml:5.*${nearest}`))
  refuses(t, await copy(t, { ...ends, to: typo }), new RegExp(`job\\.yaml:6.*${nearest}`))
  refuses(t, await copy(t, { ...ends, address, more: 'retryFor: 300' }), /cannot reach 127[\s\S]*Check the address/)
  refuses(t, await copy(t, { ...ends, address: `me:not-the-password@${address}` }), /password go under sasl/)
})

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

test('an outage that outlasts retryFor ends an idle process', async (t) => {
  const trials = []
  for (const delivery of DELIVERIES) trials.push(await startTrial(t, kafka, delivery, { source: { retryFor: '5s' } }))
  const members = trials.map((trial) => trial.start())
  for (const member of members) await member.ready()
  await kafka.nodes[0].kill()
  for (const member of members) {
    t.equal(await member.ended(), 1)
    t.match(member.stderr, /gave up on Kafka after 5 s: .*\n.*raise retryFor/)
  }
})
