import { setTimeout as sleep } from 'node:timers/promises'
import { batchOfObjects, defineOperator, flow, objectsOf, withRows } from 'millrace'
import { collect } from 'millrace/testing'
import { Registry } from 'prom-client'
import t from 'tap'
import { eventually, startKafka, startRegistry, uniqueName } from '../../support/kafka.js'
import { workspace } from '../../support/workspace.js'

const kafka = await startKafka(t)
const at = (topic) => `kafka://${kafka.address}/${topic}`
const toEnd = (topic, options) =>
  flow(options?.name, options?.flow).from(at(topic), { stop: 'end', ...options?.source })
const valuesIn = async (topic) => (await kafka.peer.read(topic)).map(({ value }) => value)
const numbered = (count, from = 0) =>
  Array.from({ length: count }, (_, i) => ({ key: `k${(from + i) % 7}`, value: `{"n":${from + i}}` }))

async function topicWith(records, options) {
  const topic = await kafka.peer.createTopic('t', options)
  if (records.length > 0) await kafka.peer.write(topic, records)
  return topic
}

const test = (name, body) => kafka && t.test(name, body)

test('from topic to topic, a record keeps its key, headers, time, bytes and partition', async (t) => {
  const headers = [
    ['trace', 'a'],
    ['trace', null],
  ]
  const records = numbered(40).map((record, n) => ({
    ...record,
    value: `{ "n": ${n}, "x":1.50 }`,
    headers,
    timestamp: 1e12 + n,
  }))
  const [input, odd, mapped] = await Promise.all([records, [], []].map((each) => topicWith(each, { partitions: 3 })))
  const rows = toEnd(input).filter('n % 2 = 1')
  rows.to(at(odd))
  await rows.reject
    .map(({ n }) => ({ half: n / 2 }))
    .to(at(mapped), { compression: 'zstd' })
    .run()

  const read = async (topic) =>
    (await kafka.peer.read(topic)).map(({ offset, ...record }) => record).sort((a, b) => a.timestamp - b.timestamp)
  const given = await read(input)
  t.same(
    await read(odd),
    given.filter((_, n) => n % 2 === 1),
  )
  t.same(
    await read(mapped),
    given.filter((_, n) => n % 2 === 0).map((record, half) => ({ ...record, value: `{"half":${half}}` })),
  )
})

test('a record’s own parts can be read, and a sink can set them', async (t) => {
  const input = await topicWith([{ key: 'a', value: '{"id":7}', headers: [['h', 'v']], timestamp: 1e12 }])
  t.same(await toEnd(input).select(['_topic', '_partition', '_offset', '_key', '_timestamp', '_headers']).toArray(), [
    { _topic: input, _partition: 0, _offset: 0, _key: 'a', _timestamp: new Date(1e12), _headers: [['h', 'v']] },
  ])
  const output = uniqueName('made')
  await toEnd(input)
    .to(at(output), { key: 'id', headers: { was: '_key' }, create: { partitions: 2 } })
    .run()
  t.match(await kafka.peer.read(output), [{ key: '7', headers: [['was', 'a']] }])
})

test('a deletion keeps its place, passes every stage, and is dropped by files', async (t) => {
  const input = await topicWith([null, '{"n":1}', null, '{"n":-1}', '{"n":2}'].map((value) => ({ key: 'k', value })))
  const [output, keyed] = await Promise.all([topicWith([]), topicWith([])])
  const [files, errors] = [workspace(t), collect()]
  const rows = toEnd(input, { flow: { errors } })
    .filter('n > 0')
    .map(async (row) => row)
    .route(['TRUE'])
    .link(0)
  rows.to(at(output))
  rows.to(at(keyed), { key: 'n' })
  const { stages } = await rows.to(files.path('out.csv'), { id: 'file' }).run()
  t.same(await valuesIn(output), [null, '{"n":1}', null, '{"n":2}'])
  t.equal(files.read('out.csv'), 'n\n1\n2\n')
  t.same(stages.find(({ id }) => id === 'file').dropped, { tombstone: 2 })
  t.same(
    errors.rows.map(({ code, position }) => [code, position]),
    [
      ['no_key', '0:0'],
      ['no_key', '0:2'],
    ],
  )
})

test('dead letters are the records that failed, less a value that would not fit', async (t) => {
  const large = `{"n":3,"text":"${'x'.repeat(20_000)}"}`
  const records = ['{"n":1}', '{"n":', '{"n":"two"}', large].map((value) => ({
    key: 'k',
    value,
    headers: [['h', 'v']],
  }))
  const small = { settings: { 'max.message.bytes': '10000' } }
  const [input, output, dead] = await Promise.all([topicWith(records), topicWith([], small), topicWith([], small)])
  await toEnd(input, { flow: { errors: at(dead) } })
    .filter('n > 0')
    .to(at(output))
    .run()
  t.same(await valuesIn(output), ['{"n":1}'])
  const letters = (await kafka.peer.read(dead)).map(({ key, value, headers }) => ({
    key,
    value,
    ...Object.fromEntries(headers),
  }))
  t.match(letters, [
    { key: 'k', value: '{"n":', h: 'v', 'millrace.position': '0:1', 'millrace.topic': input },
    { key: 'k', value: '{"n":"two"}', 'millrace.code': 'not_a_number' },
    { key: 'k', 'millrace.code': 'too_large', 'millrace.offset': '3', 'millrace.omitted': 'value' },
  ])
  t.equal(letters[2].value, '')
})

test('a bad record with nowhere to go fails the run, and is not committed past', async (t) => {
  const [input, name] = [await topicWith([{ value: '{"n":1}' }, { value: 'oops' }]), uniqueName('g')]
  await t.rejects(toEnd(input, { name }).to('discard').run(), new RegExp(`${input}:0:1: .*\\n.*"oops"`))
  t.ok((await kafka.peer.committed(name))[`${input}-0`] <= 1)
})

test('a group goes on where it stopped, and adds to its file; a limit skips nothing', async (t) => {
  const [input, name, files] = [await topicWith(numbered(5)), uniqueName('g'), workspace(t)]
  const copy = (count) => toEnd(input, { name }).limit(count).to(files.path('out.csv')).run()
  await copy(2)
  t.equal(files.read('out.csv'), 'n\n0\n1\n')
  await copy(100)
  await kafka.peer.write(input, numbered(1, 5))
  await copy(100)
  t.equal(files.read('out.csv'), 'n\n0\n1\n2\n3\n4\n5\n')
})

test('a slip in a name is refused, but not a rare field that the group has run with', async (t) => {
  const [input, name] = [await topicWith([{ value: '{"total":1,"rare":1}' }]), uniqueName('g')]
  await t.rejects(toEnd(input).filter('totl > 0').toArray(), /none of the newest records has a field totl[\s\S]*total/)
  await t.rejects(toEnd(`${input}x`).toArray(), new RegExp(`Did you mean ${input}`))
  await toEnd(input, { name }).filter('rare > 0').toArray()
  await kafka.peer.write(input, [{ value: '{"total":2}' }])
  await kafka.peer.deleteRecords(input, 0, 1)
  t.same(await toEnd(input, { name }).filter('rare IS NULL').toArray(), [{ total: 2 }])
  await t.rejects(toEnd(input).filter('rare IS NULL').toArray(), /field rare/)
  t.same(
    await toEnd(await topicWith([]))
      .filter('anything = 1')
      .toArray(),
    [],
  )
})

test('the same holds for a nested name', async (t) => {
  const [input, name] = [await topicWith([{ value: '{"after":{"note":1,"notes":1}}' }]), uniqueName('g')]
  await toEnd(input, { name }).filter('after.notes > 0').toArray()
  await kafka.peer.write(input, [{ value: '{"after":{"note":2}}' }])
  await kafka.peer.deleteRecords(input, 0, 1)
  t.same(await toEnd(input, { name }).filter('after.notes IS NULL').toArray(), [{ after: { note: 2 } }])
  await t.rejects(toEnd(input).filter('after.notes IS NULL').toArray(), /no sampled record has a field after\.notes/)
})

test('files go to topics and back in each format', async (t) => {
  const files = workspace(t, { 'in.csv': 'id,zip,note\n1,007,"a,\n""b"""\n2,123,\n' })
  const from = () => flow().from(files.path('in.csv'))
  const [json, csv, text] = await Promise.all([[], [], []].map(topicWith))
  await from().to(at(json), { key: 'id' }).run()
  await from().to(at(csv), { format: 'csv' }).run()
  await from().select(['zip']).to(at(text), { format: 'text' }).run()
  t.same(await valuesIn(json), ['{"id":1,"zip":"007","note":"a,\\n\\"b\\""}', '{"id":2,"zip":"123","note":null}'])
  t.same(await valuesIn(csv), ['1,007,"a,\n""b"""', '2,123,'])
  const columns = { id: 'int', zip: 'text', note: 'text' }
  t.same(
    await toEnd(csv, { source: { format: 'csv', columns } })
      .filter('id = 1')
      .toArray(),
    [{ id: 1, zip: '007', note: 'a,\n"b"' }],
  )
  t.same(await toEnd(text, { source: { format: 'text' } }).toArray(), [{ value: '007' }, { value: '123' }])
  t.same(
    await toEnd(text, { source: { format: 'bytes' } })
      .limit(1)
      .toArray(),
    [{ value: Buffer.from('007') }],
  )

  const { stdout } = await files.millrace(['filter', 'id = 2', `${at(json)}?stop=end`])
  t.equal(stdout, '{"id":2,"zip":"123","note":null}\n')
})

test('an endless flow commits as it goes, shows its lag, and drains', async (t) => {
  const [input, name] = [await topicWith(numbered(10), { partitions: 2 }), uniqueName('g')]
  const [stop, metrics, rows] = [new AbortController(), new Registry(), collect()]
  let open
  const gate = new Promise((resolve) => {
    open = resolve
  })
  const running = flow(name)
    .from(at(input))
    .to((some) => gate.then(() => rows(some)))
    .run({ signal: stop.signal, metrics })
  const lag = async () =>
    (await metrics.getSingleMetric('millrace_kafka_lag')?.get())?.values.reduce((sum, { value }) => sum + value, 0)
  await eventually(async () => (await lag()) === 10, 'the lag of a stalled flow')
  await sleep(1200)
  t.same(Object.values(await kafka.peer.committed(name)), [0, 0])
  open()
  await eventually(async () => (await lag()) === 0, 'no lag')
  stop.abort()
  t.equal((await running).status, 'done')
  t.equal(rows.rows.length, 10)
})

test('exactly once needs a group, and every sink on the cluster', async (t) => {
  const [input, output, rest] = await Promise.all([
    topicWith(numbered(5000), { partitions: 3 }),
    topicWith([]),
    topicWith([]),
  ])
  const once = (name) => toEnd(input, { name, flow: { delivery: 'exactly-once' } })
  await t.rejects(once().to(at(output)).run(), /needs a group/)
  await t.rejects(once('g').to('discard').run(), /cannot take part in exactly-once/)
  const both = once('g')
  both.to(at(output))
  await t.rejects(both.to(at(rest), { transactionTimeout: '1m' }).run(), /first, which has another transactionTimeout/)
  const name = uniqueName('g')
  for (const _twice of [1, 2]) {
    const rows = once(name).filter('n < 1000')
    rows.reject.to(at(rest))
    await rows.to(at(output)).run()
  }
  t.same([(await valuesIn(output)).length, (await valuesIn(rest)).length], [1000, 4000])
})

/** Holds this thread, heartbeats and all, for longer than a session of 1 s. */
const outlastSession = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500)
const exactly = (input) =>
  toEnd(input, { name: uniqueName('g'), flow: { delivery: 'exactly-once' }, source: { sessionTimeout: '1s' } })
const custom = (step) =>
  defineOperator({ verb: 'custom', summary: '', options: (z) => z.strictObject({ custom: z.any() }), bind: () => step })

test('under exactly-once, a step forgets the rows of a lost transaction, and may add rows at its end', async (t) => {
  const [input, output] = await Promise.all([topicWith(numbered(5)), topicWith([])])
  let [seen, passes] = [new Set(), 0]
  const unseen = custom({
    push(batch, out) {
      if (++passes === 1) outlastSession()
      const ids = objectsOf(batch).map(({ n }) => n)
      out.emit(
        'out',
        withRows(
          batch,
          batch.rows.filter((_, i) => !seen.has(ids[i])),
        ),
      )
      seen = new Set([...seen, ...ids])
    },
    forget: () => seen.clear(),
    flush: (why, out) => why === 'end' && out.emit('out', batchOfObjects([{ n: 'end' }], 'end', 0)),
  })
  await exactly(input).apply(unseen, { custom: true }).to(at(output)).run()
  await eventually(() => kafka.peer.isSettled(output))
  t.same([passes > 1, await valuesIn(output)], [true, [...numbered(5).map(({ value }) => value), '{"n":"end"}']])
})

test('under exactly-once, distinct passes the rows of a lost transaction again', async (t) => {
  const [input, output] = await Promise.all([topicWith(numbered(3)), topicWith([])])
  let passes = 0
  const slowOnce = custom({
    push(batch, out) {
      if (++passes === 1) outlastSession()
      out.emit('out', batch)
    },
  })
  await exactly(input).distinct('n').apply(slowOnce, { custom: true }).to(at(output)).run()
  await eventually(() => kafka.peer.isSettled(output))
  t.same([passes > 1, await valuesIn(output)], [true, numbered(3).map(({ value }) => value)])
})

test('a run that commits only at its end fails if its partitions are lost by then', async (t) => {
  const [input, output] = await Promise.all([topicWith(numbered(5)), topicWith([])])
  const slowAtEnd = custom({ push: (batch, out) => out.emit('out', batch), flush: () => void outlastSession() })
  const running = exactly(input).sort('n').apply(slowAtEnd, { custom: true }).to(at(output)).run()
  await t.rejects(running, /the last commit was refused|the partitions were taken away/)
  t.same(await valuesIn(output), [])
})

test('Avro goes through the registry, and its schema may evolve', async (t) => {
  const avro = { format: 'avro', registry: (await startRegistry(t)).url }
  const record = (...fields) => ({ type: 'record', name: 'Order', fields: [{ name: 'id', type: 'long' }, ...fields] })
  const [first, second] = [record(), record({ name: 'note', type: 'string', default: 'none' })]
  const [topic, copy] = await Promise.all([topicWith([]), topicWith([])])
  const write = (rows, options) =>
    flow()
      .from(rows)
      .to(at(topic), { ...avro, ...options })
      .run()

  await t.rejects(write([{ id: 1 }]), /has no subject/)
  await write([{ id: 1 }], { schema: first, register: true })
  await t.rejects(write([{ id: 2, note: 'x' }]), /note/)
  await write([{ id: 9007199254740993n, note: 'x' }], { schema: second, register: true })
  await kafka.peer.write(topic, [{ value: 'plain' }, { value: '\0\0\0\x7f\x7f' }])

  const errors = collect()
  const read = (source) => toEnd(topic, { source: { ...avro, ...source }, flow: { errors } })
  t.same(await read().toArray(), [{ id: 1 }, { id: 9007199254740993n, note: 'x' }])
  t.match(
    errors.rows.map(({ message }) => message),
    [/framing/, /no Avro schema with the id 32639/],
  )
  t.same(await read({ schema: second }).filter("note = 'none'").toArray(), [{ id: 1, note: 'none' }])

  await read({ schema: second })
    .derive({ next: 'id + 1' })
    .to(at(copy), { ...avro, register: true })
    .run()
  t.same((await toEnd(copy, { source: avro }).toArray())[0], { id: 1, note: 'none', next: 2 })
})

t.test('secrets stay out of the file form and of messages', async (t) => {
  const sasl = { mechanism: 'plain', username: 'me', password: 'hunter2' }
  const built = flow().from('kafka://127.0.0.1/t', { sasl, registry: 'https://me:hunter2@127.0.0.1' }).to('discard')
  t.notMatch(JSON.stringify(built), /hunter2/)
  const job =
    'flow:\n  - from: kafka://127.0.0.1/t\n    sasl: { mechanism: nope, username: me, password: hunter2 }\n  - to: discard\n'
  const { stderr, status } = await workspace(t, { 'job.yaml': job }).millrace(['check', 'job.yaml'])
  t.same([status, /job\.yaml:3/.test(stderr), /hunter2/.test(stderr)], [2, true, false])
})

test('large records share a chunk, and come out whole and in order', async (t) => {
  const records = Array.from({ length: 120 }, (_, n) => ({ key: 'k', value: `{"n":${n},"x":"${'é'.repeat(50_000)}"}` }))
  const [input, output] = await Promise.all([records, []].map((each) => topicWith(each, { partitions: 1 })))
  await toEnd(input).filter('n % 3 > 0').to(at(output)).run({ threads: 2 })
  const expected = records.filter((_, n) => n % 3 > 0).map(({ value }) => value)
  t.ok(`${await valuesIn(output)}` === `${expected}`)
})
