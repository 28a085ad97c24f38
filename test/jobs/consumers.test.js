import t from 'tap'
import { failureOf, until } from '../support/flows.js'
import { startKafka, uniqueName } from '../support/kafka.js'
import { jobSpace, log, sh, waitFor } from './support.js'

const kafka = await startKafka(t)
const test = (name, body) => kafka && t.test(name, { timeout: 300_000 }, body)

async function consumer(options) {
  const topic = await kafka.peer.createTopic('steps', { partitions: 2 })
  return {
    flow: [{ from: `kafka://${kafka.brokers}/${topic}`, group: uniqueName('g'), ...options }, { to: 'discard' }],
  }
}

test('copies of a consumer take no lock, and a stop drains them', async (t) => {
  const space = jobSpace(t, { steps: [{ command: log('set up') }, await consumer()] })
  const stop = new AbortController()
  const runs = []
  const flowOptions = () => ({ watch: (run) => runs.push(run) })
  const copies = [1, 2].map(() => space.run({ signal: stop.signal, flowOptions }))
  await until(() => runs.filter(({ isReady }) => isReady).length === 2)
  t.match(await space.history(), [{ status: 'consuming' }, { status: 'consuming' }])
  stop.abort()
  t.match(await Promise.all(copies), [{ status: 'done' }, { status: 'done' }])
})

test('so such a job keeps no marks', async (t) => {
  const load = { flow: [{ from: 'sqlite:dw.db', table: 't', incremental: 'n' }, { to: 'out.csv' }] }
  const space = jobSpace(t, { steps: [load, await consumer()] })
  space.sqlite('CREATE TABLE t (n integer)')
  await t.rejects(space.run(), /takes no lock, so it keeps no marks/)
})

test('a job that reads a topic to its end, among other steps, has its lock', async (t) => {
  const held = { command: sh(`touch started; ${waitFor('go')}`) }
  const space = jobSpace(t, { steps: [held, await consumer({ stop: 'end' })] })
  const running = space.run()
  await until(() => space.has('started'))
  t.match((await failureOf(space.run())).message, /running already/)
  space.write('go', '')
  t.match(await running, { status: 'done' })
})
