import { setTimeout as sleep } from 'node:timers/promises'
import { flow } from 'millrace'
import t from 'tap'
import { numbered, numbersOf, stageOf } from '../support/flows.js'
import { startKafka, uniqueName } from '../support/kafka.js'
import { workspace } from '../support/workspace.js'

const kafka = await startKafka(t)
const test = (name, body) => kafka && t.test(name, body)
const at = (topic) => `kafka://${kafka.address}/${topic}`

async function topicOf(count, partitions) {
  const topic = await kafka.peer.createTopic('t', { partitions })
  const records = numbered(count).map(({ n }) => ({ key: `k${n}`, value: `{"n":${n}}`, headers: [['n', `${n}`]] }))
  if (count > 0) await kafka.peer.write(topic, records)
  return topic
}

test('rows from map and flatMap keep their record’s key and headers', async (t) => {
  const [input, output] = await Promise.all([topicOf(1500, 2), topicOf(0, 1)])
  await flow()
    .from(at(input), { stop: 'end' })
    .map((row) => row)
    .flatMap(async (row) => [row, { n: -row.n }], { concurrency: 4 })
    .to(at(output))
    .run()
  const written = await kafka.peer.read(output)
  const belongs = ({ key, value, headers }) =>
    key === `k${Math.abs(JSON.parse(value).n)}` && key === `k${headers[0][1]}`
  t.strictSame([written.length, written.filter(belongs).length], [3000, 3000])
})

test('a limit below rows that leave out of order commits past none that stayed behind', async (t) => {
  const input = await topicOf(20, 1)
  const stages = {
    map: (rows) => rows.map((row) => sleep(row.n === 1 ? 500 : 0, row), { concurrency: 4, ordered: false }),
    highland: (rows) => rows.highland((all) => all.batch(5).flatMap((some) => some.reverse())),
  }
  for (const [name, stage] of Object.entries(stages)) {
    const group = uniqueName('g')
    const source = () => flow().from(at(input), { stop: 'end', group })
    const first = await stage(source()).limit(3).toArray()
    t.equal(first.length, 3)
    t.equal(new Set(numbersOf([...first, ...(await source().toArray())])).size, 20, name)
  }
})

test('bench reads a whole topic, joins no group and writes nothing', async (t) => {
  const [input, output] = await Promise.all([topicOf(50, 2), topicOf(0, 1)])
  const [name, group] = [uniqueName('flow'), uniqueName('g')]
  const stages = [{ from: `${at(input)}?group=${group}`, start: 'latest' }, { to: at(output) }]
  const space = workspace(t, { 'job.json': JSON.stringify({ name, delivery: 'exactly-once', flow: stages }) })
  const { stdout, stderr } = await space.millrace(['bench', 'job.json', '--seconds', '0.5', '--json'])
  t.equal(stderr, '')
  t.equal(JSON.parse(stdout).rows, 50)
  t.notMatch(JSON.stringify(await kafka.peer.groups()), new RegExp(`${name}|${group}`))
  t.strictSame(await kafka.peer.read(output), [])
})

test('sorted rows keep their record’s key and headers, through a spill too', async (t) => {
  const [input, output] = await Promise.all([topicOf(1500, 3), topicOf(0, 1)])
  const sorted = flow()
    .from(at(input), { stop: 'end' })
    .sort('n DESC', { id: 'it', memoryBytes: 1 << 14 })
  t.ok(stageOf(await sorted.to(at(output)).run(), 'it').spilledBytes > 0)
  t.strictSame(
    (await kafka.peer.read(output)).map(({ key, value, headers }) => [key, value, headers]),
    numbered(1500)
      .toReversed()
      .map(({ n }) => [`k${n}`, `{"n":${n}}`, [['n', `${n}`]]]),
  )
})

test('profile reads a whole topic and joins no group', async (t) => {
  const [input, group] = [await topicOf(200, 2), uniqueName('g')]
  const { stdout, stderr } = await workspace(t).millrace(['profile', `${at(input)}?group=${group}`, '--json'])
  t.equal(stderr, '')
  const column = { name: 'n', type: 'int', count: 200, distinctCount: 200, min: 1, max: 200, sum: 20_100 }
  t.has(JSON.parse(stdout), { rows: 200, columns: [column] })
  t.notMatch(JSON.stringify(await kafka.peer.groups()), group)
})
