import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { Link } from '../../../../dist/connectors/kafka/client/link.js'
import { Setback } from '../../../../dist/connectors/kafka/client/setback.js'
import { partitionOfKey } from '../../../../dist/lib/data/keys/murmur2.js'
import { eventually, startKafka, uniqueName } from '../../../support/kafka.js'
import { consumerFor, follow, producerFor, readAll } from '../../../support/kafka-clients.js'
import { numbered, recordsOf, valuesOf } from '../../../support/kafka-records.js'

const kafka = await startKafka(t)
const peer = kafka?.peer
const test = (name, body) => kafka && t.test(name, body)
const lagOf = (consumer) => consumer.lag().reduce((sum, { lag }) => sum + lag, 0)

async function filled(count, partitions = 1, settings = {}) {
  const topic = await peer.createTopic('in', { partitions, settings })
  await peer.write(topic, numbered(count, { partitions }))
  return topic
}

test('a key goes to the partition that Java chooses', async (t) => {
  const topic = await peer.createTopic('keyed', { partitions: 7 })
  await peer.write(
    topic,
    Array.from({ length: 300 }, (_, i) => ({ key: `é${i}`.repeat(i % 9), value: '' })),
  )
  const records = await peer.read(topic)
  const ours = records.map(({ key }) => partitionOfKey(Buffer.from(`..${key}.`), 2, 2 + Buffer.byteLength(key), 7))
  t.equal(records.length, 300)
  t.same(
    ours,
    records.map(({ partition }) => partition),
  )
})

test("the broker's time replaces the producer's where the topic says so", async (t) => {
  const topic = await peer.createTopic('timed', { settings: { 'message.timestamp.type': 'LogAppendTime' } })
  await peer.write(
    topic,
    [1, 5000].map((timestamp) => ({ timestamp, value: 'x' })),
  )
  t.same(await readAll(t, kafka, { topics: [topic] }), await peer.read(topic))
})

test('aborted and open transactions are not read, and positions pass their markers', async (t) => {
  const [topic, group] = [await peer.createTopic('mixed'), uniqueName('g')]
  const [a, b] = [uniqueName('a'), uniqueName('b')]
  const write = (value, transaction) => peer.write(topic, [{ key: '\0\0\0\0', value }], { transaction })
  await write('aborted 1', a)
  await write('kept 1', b)
  await write('kept 2')
  await write('aborted 2', a)
  await peer.endTransaction(a, { commit: false })
  await write('kept 3', a)
  await peer.endTransaction(b, { commit: true })
  await peer.endTransaction(a, { commit: true })
  await write('open', b)
  t.same(valuesOf(await readAll(t, kafka, { topics: [topic], group })), ['kept 1', 'kept 2', 'kept 3'])

  const reader = await follow(t, kafka, { topics: [topic], group })
  await peer.endTransaction(b, { commit: false })
  await eventually(() => reader.positions.length > 0)
  await reader.commit()
  t.same([reader.records, lagOf(reader.consumer), await peer.committed(group)], [[], 0, { [`${topic}-0`]: 10 }])
})

test('start applies once, and is committed before any record comes', async (t) => {
  const [topic, group] = [await filled(10, 2), uniqueName('g')]
  const first = await consumerFor(t, kafka, { topics: [topic], group, start: 'latest' })
  t.same([await first.committedMetadata(), first.isJoined], [[], false])
  await first.start('note')
  t.same([await peer.committed(group), first.isJoined], [{ [`${topic}-0`]: 5, [`${topic}-1`]: 5 }, true])
  t.same(await first.committedMetadata(), ['note'])
  await first.close()
  await peer.addPartitions(topic, 3)
  await peer.write(topic, numbered(3, { from: 12, partitions: 3 }))
  t.same(valuesOf(await readAll(t, kafka, { topics: [topic], group, start: 'latest' })), ['12', '13', '14'])
})

test('start may be a time, and stop is the end as it was at the start', async (t) => {
  const topic = await peer.createTopic('timed', { partitions: 2 })
  const now = Date.now()
  await peer.write(
    topic,
    [0, 1, 2, -5].map((i) => ({ partition: i < 0 ? 1 : 0, timestamp: now + i, value: `${i}` })),
  )
  const consumer = await consumerFor(t, kafka, { topics: [topic], start: now + 1, stop: 'end', prefetchBytes: 1 })
  await consumer.start()
  await peer.write(topic, numbered(4, { from: 100, partitions: 2 }))
  const records = []
  for await (const chunk of consumer) records.push(...recordsOf(chunk))
  t.same(valuesOf(records), ['1', '2'])
})

test('an offset that the log no longer holds is reported, and reading resumes at the oldest record', async (t) => {
  const [topic, group] = [await filled(5), uniqueName('g')]
  const gaps = []
  const options = { topics: [topic], group, onGap: (gap) => gaps.push(gap) }
  await readAll(t, kafka, options)
  await peer.write(topic, numbered(5, { from: 5 }))
  await peer.deleteRecords(topic, 0, 8)
  t.same(valuesOf(await readAll(t, kafka, options)), ['8', '9'])
  const resumeAt = [{ topic, partition: 0, next: 500 }]
  t.same(valuesOf(await readAll(t, kafka, { ...options, resumeAt })), ['8', '9'])
  t.same(
    gaps,
    [5, 500].map((wanted) => ({ topic, partition: 0, wanted, resumed: 8 })),
  )
})

for (const group of [uniqueName('g'), undefined]) {
  test(`new partitions and new matching topics are read from their beginning, ${group ? 'in a' : 'with no'} group`, async (t) => {
    const stem = uniqueName('pattern')
    const first = await peer.createTopic(`${stem}.a`)
    await peer.write(await peer.createTopic(`${stem}-other`), numbered(1, { from: 99 }))
    const reader = await follow(t, kafka, { topics: [`${stem}.*`], group, start: 'latest' })
    await peer.write(first, numbered(1))
    await peer.addPartitions(first, 2)
    await peer.write(first, numbered(1, { from: 1, partitions: 2 }))
    const second = await peer.createTopic(`${stem}.b`)
    await peer.write(second, numbered(1, { from: 2 }))
    await eventually(() => reader.records.length >= 3)
    await peer.deleteTopic(second)
    await eventually(() => reader.consumer.lag().length === 2)
    await peer.createTopic(second, { exact: true })
    await peer.write(second, numbered(2, { from: 3 }))
    await eventually(() => reader.records.length >= 5)
    t.same(valuesOf(reader.records).sort(), ['0', '1', '2', '3', '4'])
  })
}

test('a missing topic is refused with the nearest name, and is not created', async (t) => {
  const topic = await peer.createTopic('orders')
  const typo = topic.replace('orders', 'ordres')
  const refusal = {
    name: 'Fault',
    message: `topic ${typo} does not exist`,
    details: { hint: `Did you mean ${topic}?` },
  }
  await t.rejects(consumerFor(t, kafka, { topics: [topic, typo] }), refusal)
  await t.rejects(producerFor(t, kafka, [typo]), refusal)
  await t.rejects(consumerFor(t, kafka, { topics: ['nothing-like-*'] }), { message: 'no topic matches nothing-like-*' })
  await t.rejects(consumerFor(t, kafka, { topics: ['a b'] }), { message: /^topic a b: .*INVALID_TOPIC/ })
})

test('the newest records come without waiting, however they are spread', async (t) => {
  const topic = await peer.createTopic('newest', { partitions: 3 })
  const consumer = await consumerFor(t, kafka, { topics: [topic] })
  t.same(await consumer.newest(10), [])
  await peer.write(topic, [...numbered(100), { partition: 1, value: 'lone' }])
  const records = (await consumer.newest(4)).flatMap((chunk) => recordsOf(chunk))
  t.same(valuesOf(records), ['97', '98', '99', 'lone'])
})

for (const { size, mostBytes } of [
  { size: 500, mostBytes: 1 << 20 },
  { size: 50_000, mostBytes: 4 << 20 },
]) {
  test(`a backlog of ${size}-byte records comes in bounded chunks that own their bytes, from every partition in turn`, async (t) => {
    const topic = await peer.createTopic('deep', { partitions: 4 })
    const producer = await producerFor(t, kafka, [topic])
    const value = 'x'.repeat(size)
    for (let i = 0; i < 60; i++)
      await producer.write(
        topic,
        numbered(800_000 / size, { partitions: 4 }).map((each) => ({ ...each, value })),
      )
    await producer.flush()
    const order = []
    let count = 0
    for await (const chunk of await consumerFor(t, kafka, { topics: [topic], stop: 'end' })) {
      if (chunk.bytes.length > mostBytes || chunk.bytes.buffer.byteLength !== chunk.bytes.length) t.fail('a bad chunk')
      order.push(...chunk.parts.map(({ partition }) => partition))
      count += recordsOf(structuredClone(chunk, { transfer: [chunk.bytes.buffer] })).length
    }
    t.equal(count * size, 60 * 800_000)
    t.equal(new Set(order.slice(0, order.length / 3)).size, 4)
  })
}

test('members share partitions, few of which move, and nothing is lost or doubled', async (t) => {
  const [topic, group] = [await peer.createTopic('shared', { partitions: 6 }), uniqueName('g')]
  const producer = await producerFor(t, kafka, [topic])
  let [written, isWriting] = [0, true]
  const writing = (async () => {
    for (; isWriting; written += 12, await sleep(5))
      await producer.write(topic, numbered(12, { from: written, partitions: 6 }))
  })()
  const members = []
  async function join() {
    members.push(await follow(t, kafka, { topics: [topic], group }))
    await eventually(() => members.every((each) => each.assigned.length === 6 / members.length && each.records.length))
    return members.map(({ assigned }) => assigned)
  }
  await join()
  const [two, three] = [await join(), await join()]
  t.ok([0, 1].every((i) => three[i].every((partition) => two[i].includes(partition))))
  await eventually(() => members[0].consumer.lag().length === 2)
  t.same(
    members[0].consumer
      .lag()
      .map(({ partition }) => partition)
      .sort(),
    three[0],
  )

  await members[0].leave()
  await eventually(() => members[1].assigned.length === 3 && members[2].assigned.length === 3)
  isWriting = false
  await writing
  await eventually(() => members.flatMap(({ records }) => records).length >= written)
  const ids = members.flatMap(({ records }) => records.map(({ value }) => Number(value))).sort((a, b) => a - b)
  t.ok(ids.length === written && ids.every((id, i) => id === i))
  t.same(new Set(members.flatMap(({ events }) => events)), new Set(['revoke']))
})

test('a drain that takes too long loses its records, which are read again', async (t) => {
  const [topic, group] = [await filled(4, 2), uniqueName('g')]
  const slow = await consumerFor(t, kafka, { topics: [topic], group, sessionTimeout: 2000, drainTimeout: 300 })
  const items = slow[Symbol.asyncIterator]()
  const next = async () => (await items.next()).value
  const { parts } = await next()
  const joining = follow(t, kafka, { topics: [topic], group })
  t.match([await next(), await next()], [{ kind: 'revoke' }, { kind: 'lost', reason: /waited 0.3 s/ }])
  const [again, other] = [await next(), await joining]
  t.same([slow.holds(parts[0]), await slow.commit(parts)], [false, false])
  await eventually(() => other.records.length === 2)
  t.same(valuesOf([...recordsOf(again), ...other.records]), ['0', '2', '1', '3'])
  t.equal(await slow.commit([{ ...again.parts[0], partition: other.assigned[0] }]), false, "nor another's partition")
  t.same(Object.values(await peer.committed(group)), [0, 0])
})

test('rewind goes back to the committed offsets', async (t) => {
  const topic = await filled(3)
  for (const group of [uniqueName('g'), undefined]) {
    const consumer = await consumerFor(t, kafka, { topics: [topic], group, stop: 'end' })
    const chunks = []
    for await (const chunk of consumer) chunks.push(chunk)
    await consumer.commit([{ ...chunks[0].parts[0], next: 1 }])
    consumer.rewind()
    t.equal(await consumer.commit(chunks[0].parts), false)
    const records = []
    for await (const chunk of consumer) records.push(...recordsOf(chunk))
    t.same(valuesOf(records), ['1', '2'])
  }
})

test('transactions span topics, and commit offsets with their records or not at all', async (t) => {
  const [input, group] = [await filled(3), uniqueName('g')]
  const [a, b] = [await peer.createTopic('a'), await peer.createTopic('b')]
  const producer = await producerFor(t, kafka, [a, b], { transactionalId: uniqueName('tx') })
  const consumer = await consumerFor(t, kafka, { topics: [input], group })
  const { parts } = (await consumer[Symbol.asyncIterator]().next()).value
  await producer.write(a, numbered(5, { from: 100 }))
  await producer.flush()
  await producer.abort()

  await Promise.all([producer.write(a, numbered(2)), producer.write(b, numbered(1))])
  const committed = await consumer.commit(parts, 'note', (offsets) => {
    const committing = producer.commit(offsets)
    producer.write(a, [{ value: 'in the next transaction' }])
    return committing
  })
  await producer.flush()
  await producer.close()
  await eventually(async () => (await peer.read(b)).length > 0 && (await peer.committed(group))[`${input}-0`] === 3)
  await peer.write(a, [{ value: 'after' }])
  await eventually(async () => (await peer.read(a)).length > 2)
  t.same([committed, lagOf(consumer), await consumer.committedMetadata()], [true, 0, ['note']])
  t.same([valuesOf(await peer.read(a)), valuesOf(await peer.read(b))], [['0', '1', 'after'], ['0']])
})

test('a transaction that times out, or whose member is a zombie, is lost, and the producer goes on', async (t) => {
  const [input, output, group] = [await filled(1), await peer.createTopic('out'), uniqueName('g')]
  const producer = await producerFor(t, kafka, [output], {
    transactionalId: uniqueName('tx'),
    transactionTimeout: 1000,
  })
  const lost = { name: 'TransactionLost' }
  await producer.write(output, [{ value: 'late' }])
  await producer.flush()
  await peer.write(output, [{ value: 'shows once the transaction has ended' }])
  await eventually(async () => (await peer.read(output)).length === 1)
  await t.rejects(producer.commit(), lost)
  await t.rejects(producer.write(output, [{ value: 'stray' }]), lost)
  await producer.abort()

  const zombie = await consumerFor(t, kafka, { topics: [input], group })
  let offsets
  await zombie.commit((await zombie[Symbol.asyncIterator]().next()).value.parts, '', async (given) => {
    offsets = given
  })
  await zombie.close()
  await follow(t, kafka, { topics: [input], group })
  await producer.write(output, [{ value: 'zombie' }])
  await t.rejects(producer.commit(offsets), lost)
  await producer.abort()

  for (const record of numbered(20)) {
    await producer.write(output, [record])
    await producer.commit()
  }
  await eventually(async () => (await peer.read(output)).length > 20)
  t.same(valuesOf(await peer.read(output)).slice(1), valuesOf(numbered(20)))
  t.same(await peer.committed(group), { [`${input}-0`]: 0 })
})

test('a producer creates a topic, follows its settings, and fails for good on a refusal', async (t) => {
  const topic = uniqueName('made')
  const producer = await producerFor(t, kafka, [], { refreshEvery: 100, queueBytes: 1 })
  const facts = await producer.topic(topic, { partitions: 2 })
  t.equal((await producer.topic(topic, { partitions: 9 })).partitions, 2)
  await t.rejects(producer.topic(uniqueName('wide'), { replicas: 999 }), { message: /^cannot create topic wide-.*999/ })
  await peer.addPartitions(topic, 3)
  await peer.configure(topic, { 'max.message.bytes': 1000 })
  await eventually(() => facts.partitions === 3 && facts.maxBatchBytes === 1000)
  await producer.write(topic, numbered(600, { partitions: 3 }), facts)
  t.equal((await peer.read(topic)).length, 600, 'send waited for room')

  const refusal = { name: 'Fault', message: /^topic made-\w+, partition 0: .*MESSAGE_TOO_LARGE/ }
  await t.rejects(producer.write(topic, [{ value: 'x'.repeat(2000) }]), refusal)
  for (const call of ['flush', 'commit', 'abort']) await t.rejects(producer[call](), refusal)
})

test('a request whose answer is lost is repeated, and doubles nothing', async (t) => {
  const { send } = Link.prototype
  const counts = new Map()
  t.capture(Link.prototype, 'send', async function (api, ...rest) {
    const answer = await send.call(this, api, ...rest)
    counts.set(api.name, (counts.get(api.name) ?? 0) + 1)
    if (counts.get(api.name) % 3 === 1) throw new Setback('the answer was lost')
    return answer
  })
  const records = numbered(60, { partitions: 2 })
  for (const transactionalId of [undefined, uniqueName('tx')]) {
    const topic = await peer.createTopic('out', { partitions: 2 })
    const producer = await producerFor(t, kafka, [topic], { transactionalId })
    for (const record of records) {
      await producer.write(topic, [record])
      if (record.value.endsWith('9')) await producer.commit()
    }
    await eventually(async () => (await peer.read(topic)).length >= records.length)
    t.same(valuesOf(await readAll(t, kafka, { topics: [topic], group: uniqueName('g') })), valuesOf(records))
  }
  t.ok(counts.get('Produce') < records.length, 'what queued up meanwhile was merged')
})

test('a producer goes on writing to a topic that was made anew', async (t) => {
  const topic = await peer.createTopic('again')
  const producer = await producerFor(t, kafka, [topic])
  await producer.write(topic, numbered(3))
  await producer.flush()
  await peer.deleteTopic(topic)
  await peer.createTopic(topic, { exact: true })
  await producer.write(topic, numbered(2, { from: 3 }))
  await producer.flush()
  t.same(valuesOf(await peer.read(topic)), ['3', '4'])
})
