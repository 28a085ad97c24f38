import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { COMPRESSIONS } from '../../../dist/connectors/kafka/codec/types.js'
import { eventually, freePort, startKafka, startRegistry, uniqueName } from '../../support/kafka.js'
import { startMember } from '../../support/kafka-members.js'
import { shared } from '../../support/kafka-mishaps.js'
import { byPartition } from '../../support/kafka-records.js'
import { DELIVERIES, startTrial, sumOf } from '../../support/kafka-trial.js'
import { needs } from '../../support/needs.js'
import { workspace } from '../../support/workspace.js'

const kafka = await startKafka(t)
const peer = kafka?.peer
const test = (name, body) => kafka && t.test(name, { timeout: 400_000 }, body)
t.jobs = 3

const at = (topic) => `kafka://${kafka.address}/${topic}`
const LAG = 'millrace_kafka_lag'
const numbered = (ids, more) => ids.map((n) => ({ key: `k${n % 5}`, value: `{"n":${n}}`, ...more }))
const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i)
const jobIn = (t, job) => workspace(t, { 'job.yaml': JSON.stringify({ name: uniqueName('g'), ...job }) })

async function idsIn(topic) {
  await eventually(() => peer.isSettled(topic))
  return (await peer.read(topic)).map(({ value }) => JSON.parse(value).n)
}

/** Runs a job to its end, and gives its log. */
async function runToEnd(t, files) {
  const { status, stderr } = await files.millrace(['run', 'job.yaml'])
  t.equal(status, 0, 'the run ends well', { stderr })
  return stderr
}

test('Kafka’s own tool and a scrape show members and lag, and a drain is not ready', async (t) => {
  const map = `async (row) => {
    while (existsSync('stall') && !existsSync('go')) await sleep(20)
    return row
  }`
  const trial = await startTrial(t, kafka, 'exactly-once', { source: { sessionTimeout: '30s' }, map })
  const members = [trial.start('mapped.yaml'), trial.start('mapped.yaml')]
  await shared(trial, members)
  const lag = async () => sumOf(await Promise.all(members.map((member) => member.metric(LAG))))
  await trial.feed(100)
  await trial.caughtUp()
  await trial.until(async () => (await lag()) === 0, 'no lag')

  trial.files.write('stall', '')
  await trial.feed(200)
  await trial.until(async () => (await lag()) === 200, 'the lag of a stall')
  const table = await kafka.tool('consumer.group.ConsumerGroupCommand', '--describe', '--group', trial.group)
  const rows = [...table.matchAll(new RegExp(`${trial.topics.input} +\\d +\\d+ +\\d+ +(\\d+) +(millrace-\\S+)`, 'g'))]
  t.same([rows.length, sumOf(rows.map((row) => Number(row[1]))), new Set(rows.map((row) => row[2])).size], [6, 200, 2])

  const [first] = members
  const { text: input } = await first.get('/metrics')
  t.match(input, new RegExp(`^${LAG}{.*topic="${trial.topics.input}",partition="\\d"} \\d+$`, 'm'))
  if (needs(t, { program: 'promtool', debianPackage: 'prometheus' })) {
    const { status, stdout, stderr } = spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })
    t.same([status, stdout + stderr], [0, ''])
  }

  const health = async () => [(await first.get('/healthz')).status, (await first.get('/readyz')).status]
  t.same(await health(), [200, 200])
  const stopping = first.stop()
  await first.until(() => first.logged(/draining/).length > 0)
  t.same(await health(), [200, 503])
  trial.files.write('go', '')
  t.equal(await stopping, 0)
  await trial.verify()
})

/** A service in front of the registry that asks for credentials, and that can go down. */
async function guarded(t, url) {
  const [port, accepted] = [await freePort(), [`Basic ${btoa('me:open-sesame')}`, 'Bearer open-sesame']]
  const server = createServer((incoming, response) => {
    const { method, headers } = incoming
    if (!accepted.includes(headers.authorization)) return response.writeHead(401).end()
    const passOn = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))
    incoming.pipe(request(url + incoming.url, { method, headers }, passOn).on('error', () => response.destroy()))
  })
  const [up, down] = [
    () => once(server.listen(port, '127.0.0.1'), 'listening'),
    () => server.close().closeAllConnections(),
  ]
  t.teardown(down)
  await up()
  return { url: `http://127.0.0.1:${port}`, up, down }
}

test('a registry may ask for credentials, and its outage makes a flow wait and no record bad', async (t) => {
  const { url: direct } = await startRegistry(t)
  const { url, up, down } = await guarded(t, direct)
  const [input, output, dead] = [
    await peer.createTopic('in'),
    await peer.createTopic('out'),
    await peer.createTopic('dead'),
  ]
  // Below 64, a long is one byte: twice its value.
  const framed = (id, n) => ({ value: String.fromCharCode(0, 0, 0, 0, id, 2 * n) })
  async function writeUnder(name, ids) {
    const schema = JSON.stringify({ type: 'record', name, fields: [{ name: 'n', type: 'long' }] })
    const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ schema }) }
    const { id } = await (await fetch(`${direct}/subjects/${name}/versions`, post)).json()
    await peer.write(
      input,
      ids.map((n) => framed(id, n)),
    )
  }
  const jobWith = (password) => {
    const source = { from: at(input), format: 'avro', registry: { url, username: 'me', password }, retryFor: '5m' }
    const sink = { to: at(output), format: 'avro', registry: { url, token: password }, register: true, retryFor: '5m' }
    return jobIn(t, { delivery: 'exactly-once', errors: at(dead), flow: [source, sink] })
  }
  await writeUnder('First', range(0, 20))

  const { status, stderr } = await jobWith('not-the-password').millrace(['run', 'job.yaml'])
  t.same([status, /refused the credentials/.test(stderr), /not-the-password/.test(stderr)], [2, true, false])

  down()
  const member = startMember(t, jobWith('open-sesame'), 'job.yaml')
  const retries = () => member.logged(/retrying/).filter(({ reason }) => /schema registry/.test(reason)).length
  await member.until(() => retries() > 0)
  await up()
  await member.until(async () => (await member.metric(LAG)) === 0)

  down()
  const before = retries()
  await writeUnder('Second', range(20, 40))
  await member.until(async () => retries() > before && (await member.metric(LAG)) === 20)
  await up()
  await member.until(async () => (await member.metric(LAG)) === 0)
  t.equal(await member.stop(), 0)
  await eventually(() => peer.isSettled(output))
  const ids = (await peer.read(output)).map(({ value }) => value.charCodeAt(value.length - 1) / 2)
  t.same([ids, await peer.read(dead)], [range(0, 40), []])
  t.notMatch(member.stderr, /open-sesame/)
})

for (const delivery of DELIVERIES) {
  const copying = (t, input, output, source) =>
    jobIn(t, { delivery, flow: [{ from: at(input), ...source }, { to: at(output) }] })

  test(`${delivery}: an offset lost to retention is logged and counted, and the rest is read`, async (t) => {
    const [input, output] = [await peer.createTopic('in'), await peer.createTopic('out')]
    const group = uniqueName('g')
    await peer.write(input, numbered(range(0, 10)))
    await runToEnd(t, copying(t, input, output, { group, stop: 'end' }))
    await peer.write(input, numbered(range(10, 30)))
    await peer.deleteRecords(input, 0, 15)
    const member = startMember(t, copying(t, input, output, { group }), 'job.yaml')
    await member.until(async () => (await peer.committed(group))[`${input}-0`] === 30)
    t.equal(await member.metric('millrace_kafka_offset_gaps_total'), 1)
    t.match(member.logged(/no longer holds/), [{ level: 'warn', topic: input, wanted: 10, resumed: 15 }])
    t.same([await member.stop(), await idsIn(output)], [0, [...range(0, 10), ...range(15, 30)]])
  })

  test(`${delivery}: aborted transactions are passed over, open ones waited for, and lag reaches zero`, async (t) => {
    const [input, output] = [await peer.createTopic('in'), await peer.createTopic('out')]
    const [group, transaction] = [uniqueName('g'), uniqueName('tx')]
    const member = startMember(t, copying(t, input, output, { group }), 'job.yaml')
    for (const [from, commit] of [
      [0, false],
      [40, true],
      [80, false],
    ]) {
      await peer.write(input, numbered(range(from, from + 40)), { transaction })
      await peer.endTransaction(transaction, { commit })
    }
    await peer.write(input, numbered([120]), { transaction })
    await peer.write(input, numbered([121]))
    const hasCommitted = (offset) => member.until(async () => (await peer.committed(group))[`${input}-0`] === offset)
    await member.ready()
    await hasCommitted(123)
    t.same(await idsIn(output), range(40, 80))
    await peer.endTransaction(transaction, { commit: false })
    await hasCommitted(126)
    await member.until(async () => (await member.metric(LAG)) === 0)
    t.same([await member.stop(), await idsIn(output)], [0, [...range(40, 80), 121]])
  })
}

test('a compacted topic is read across its gaps', async (t) => {
  const settings = { 'cleanup.policy': 'compact', 'segment.ms': 50, 'min.cleanable.dirty.ratio': 0 }
  const [input, output] = [await peer.createTopic('in', { settings }), await peer.createTopic('out')]
  let written = 0
  const left = await eventually(async () => {
    await peer.write(input, [
      ...numbered([written], { key: `only ${written}` }),
      ...numbered(range(written + 1, written + 50)),
    ])
    written += 50
    await sleep(100)
    const ids = await idsIn(input)
    return written >= 200 && ids.length < written - 100 && ids
  })
  const group = uniqueName('g')
  const flow = [{ from: at(input), group, stop: 'end' }, { to: at(output) }]
  await runToEnd(t, jobIn(t, { delivery: 'exactly-once', flow }))
  // The cleaner may have gone on meanwhile.
  const [copied, stillLeft] = [await idsIn(output), await idsIn(input)]
  t.same(
    copied,
    left.filter((id) => copied.includes(id)),
  )
  t.same(
    stillLeft.filter((id) => !copied.includes(id)),
    [],
  )
  t.same(await peer.committed(group), { [`${input}-0`]: written })
})

test('check joins no group, and makes no topic or file', async (t) => {
  const { job, files, topics, group, feed } = await startTrial(t, kafka, 'at-least-once')
  const wanted = uniqueName('new')
  const flow = [...job.flow, { input: 'sieve', to: at(wanted), create: { partitions: 1 } }]
  files.write('job.yaml', JSON.stringify({ ...job, flow }))
  await feed(50)
  const before = files.list()
  t.match(await files.millrace(['check', 'job.yaml']), { status: 0, stderr: /no faults found/ })
  t.same(
    [(await peer.groups()).includes(group), (await peer.topics()).includes(wanted), files.list()],
    [false, false, before],
  )
  for (const name of ['passed', 'rejects', 'dead']) t.same(await peer.read(topics[name]), [])
})

test('a source reads several topics and patterns, from where start says', async (t) => {
  const stem = uniqueName('many')
  const topics = []
  for (const name of [`${stem}.a`, `${stem}.b`, `named-${stem}`, `${stem}-unwanted`]) {
    topics.push(await peer.createTopic(name, { exact: true }))
    const [old, young] = [10, 11].map((n) => n * topics.length)
    await peer.write(name, [...numbered([old], { timestamp: 1e12 }), ...numbered([young], { timestamp: 1.5e12 })])
  }
  async function reading(start) {
    const output = await peer.createTopic('out')
    const flow = [{ from: at(`${stem}.*,named-${stem}`), start, stop: 'end' }, { to: at(output) }]
    const files = jobIn(t, { delivery: 'exactly-once', flow })
    return async () => {
      await runToEnd(t, files)
      return (await idsIn(output)).sort((a, b) => a - b)
    }
  }
  t.same(await (await reading('earliest'))(), [10, 11, 20, 22, 30, 33])
  t.same(await (await reading('2010-01-01T00:00:00Z'))(), [11, 22, 33])
  const latest = await reading('latest')
  t.same(await latest(), [])
  await peer.write(topics[1], numbered([99]))
  t.same(await latest(), [99], 'it applies only to the first run')
})

const varied = range(0, 1500).map((i) => ({
  partition: 0,
  timestamp: Date.now() - (i % 7) * 2 ** 33,
  key: [null, '', '\0\0\0\0', `k\xff${i}`][i % 4],
  value: i % 11 === 0 ? null : `${i}\xfe`.repeat(i % 300),
  headers: [
    ['a', 'x'],
    ['é', null],
    ['a', ''],
  ].slice(0, i % 4),
}))

for (const compression of COMPRESSIONS) {
  test(`Java and a flow read each other’s records, with compression ${compression}`, async (t) => {
    const [input, output, encoding] = [await peer.createTopic('in'), await peer.createTopic('out'), 'latin1']
    const settings = { 'compression.type': compression, 'batch.size': 400_000, 'linger.ms': 1000 }
    await peer.write(input, varied, { encoding, settings })
    const flow = [
      { from: at(input), format: 'bytes', stop: 'end' },
      { to: at(output), format: 'bytes', compression },
    ]
    await runToEnd(t, jobIn(t, { flow }))
    const read = byPartition(await peer.read(output, { encoding })).map(({ offset, ...record }) => record)
    t.ok(JSON.stringify(read) === JSON.stringify(varied))
  })
}
