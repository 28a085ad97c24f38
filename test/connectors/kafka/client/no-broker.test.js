import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import fc from 'fast-check'
import t from 'tap'
import { assign } from '../../../../dist/connectors/kafka/client/assignor.js'
import { openConsumer } from '../../../../dist/connectors/kafka/client/consumer.js'
import { freePort } from '../../../support/kafka.js'
import { root } from '../../../support/workspace.js'

const read = (path) => readFileSync(join(root, path), 'utf8')
const KAFKAJS_VERSION = '2.2.4'
const runs = { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 300) }

t.test(
  'kafkajs is the version whose inner objects the adapter was written for, and nothing else uses it',
  async (t) => {
    t.equal(JSON.parse(read('package.json')).dependencies.kafkajs, KAFKAJS_VERSION)
    t.equal(JSON.parse(read('node_modules/kafkajs/package.json')).version, KAFKAJS_VERSION)
    const sources = readdirSync(join(root, 'connectors'), { recursive: true }).filter((name) => name.endsWith('.ts'))
    const users = sources.filter((name) => /['`]kafkajs['/]/.test(read(join('connectors', name))))
    t.same(users, [join('kafka', 'client', 'kafkajs-adapter.ts')])
  },
)

t.test('a wrong address gives one message', async (t) => {
  const open = (broker, options) => openConsumer({ brokers: [broker], topics: ['a'], retryFor: 100, ...options })
  const closed = `127.0.0.1:${await freePort()}`
  await t.rejects(open(closed), { message: `gave up on Kafka after 0.1 s: cannot reach ${closed} (ECONNREFUSED)` })
  await t.rejects(open(closed, { retryFor: 60_000, signal: AbortSignal.timeout(50) }), { name: 'TimeoutError' })
  await t.rejects(open('me:secret@127.0.0.1:1'), { message: `"…@127.0.0.1:1" is no broker's address` })
  await t.rejects(open('127.0.0.1:99999'), { message: /is no broker's address/ })

  for (const reply of ['HTTP/1.1 400 Bad Request\r\n\r\n', '\0\0\0\0', '\0\0\0\x05\0\0\0\0\0', '\xff\xff\xff\xfe']) {
    const server = createServer((socket) =>
      socket.on('error', () => {}).once('data', () => socket.end(reply, 'latin1')),
    )
    await once(server.listen(0, '127.0.0.1'), 'listening')
    await t.rejects(open(`127.0.0.1:${server.address().port}`), { name: 'Fault', message: /^gave up on Kafka/ })
    server.close()
  }
})

const partitionsOf = (topic, length) => Array.from({ length }, (_, partition) => ({ topic, partition }))

t.test('an assignment is complete and even, and moves no more than evenness needs', async (t) => {
  const owners = fc.array(fc.integer({ min: -1, max: 7 }), { maxLength: 40, size: 'max' })
  const property = fc.property(owners, fc.integer({ min: 1, max: 8 }), (owner, count) => {
    const partitions = partitionsOf('a', owner.length)
    const applicants = Array.from({ length: count }, (_, member) => {
      return { member, topics: ['a'], generation: 1, owned: partitions.filter((_, i) => owner[i] === member) }
    })
    const shares = assign(applicants, partitions)
    const [quota, spare] = [Math.floor(owner.length / count), owner.length % count]
    const had = applicants.map(({ owned }) => owned.length).sort((a, b) => b - a)
    const mostKept = had.reduce((sum, length, rank) => sum + Math.min(length, quota + (rank < spare)), 0)
    const kept = [...shares].flatMap(([member, share]) => share.filter(({ partition }) => owner[partition] === member))
    const all = [...shares.values()]
    const isEven = all.every(({ length }) => length === quota || length === quota + 1)
    const isComplete = all.flat().length === owner.length && new Set(all.flat()).size === owner.length
    return isEven && isComplete && kept.length === mostKept
  })
  t.doesNotThrow(() => fc.assert(property, runs))
})

t.test('an assignment respects subscriptions, and the later of two claims', async (t) => {
  const [a, b] = [partitionsOf('a', 2), partitionsOf('b', 1)]
  const applicants = [
    { member: 'stale', topics: ['a'], generation: 1, owned: [a[0], b[0], { topic: 'a', partition: 9 }] },
    { member: 'fresh', topics: ['a', 'b'], generation: 2, owned: [a[0]] },
  ]
  t.same(Object.fromEntries(assign(applicants, [...a, ...b])), { stale: [a[1]], fresh: [a[0], b[0]] })
})
