import { flow } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf, never, numbered, numberedCsv, stageOf, ticks, until } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const commitsOf = (events) => events.filter(({ event }) => event === 'source commit').map(({ position }) => position)

function start(build, options) {
  const [events, stop] = [[], new AbortController()]
  const rows = flow({ use: [ticks(events)] }).from('ticks', { id: 'in' })
  return { events, stop, ended: build(rows).run({ signal: stop.signal, ...options }) }
}

t.jobs = 8

t.test('a commit covers only rows that are in every sink, and a drain commits the rest', async (t) => {
  const [space, seen] = [workspace(t), collect()]
  const { events, stop, ended } = start(
    (rows) => rows.to(space.path('out.csv')) && rows.map(async (row) => row).to(seen),
  )
  const committed = await until(() => commitsOf(events)[1])
  t.ok(space.read('out.csv').startsWith(numberedCsv(committed)))
  t.ok(seen.rows.length >= committed)
  stop.abort()
  const report = await ended
  const last = commitsOf(events).at(-1)
  t.strictSame([report.status, stageOf(report, 'in').rowsIn, events.at(-1).event], ['done', last, 'source close'])
  t.equal(space.read('out.csv'), numberedCsv(last))
  t.strictSame(seen.rows, numbered(last))
})

t.test('a failure cuts a file back to the last commit', async (t) => {
  const space = workspace(t)
  const failsLater = ({ n }) => (n > commitsOf(events)[0] + 3 ? Promise.reject(new Error('late')) : { n })
  const { events, ended } = start((rows) => rows.map(failsLater).to(space.path('out.csv')))
  t.match(await failureOf(ended), { name: 'RunError', message: /late/ })
  t.equal(space.read('out.csv'), numberedCsv(commitsOf(events).at(-1)))
})

t.test('a second run adds to the file, under the one header', async (t) => {
  const space = workspace(t, { 'out.csv': 'n\n0\n' })
  const { events, stop, ended } = start((rows) => rows.to(space.path('out.csv')))
  await until(() => space.read('out.csv').includes('1'))
  stop.abort()
  await ended
  t.equal(space.read('out.csv'), numberedCsv(commitsOf(events).at(-1)).replace('n\n', 'n\n0\n'))
})

t.test('but not to one with other columns', async (t) => {
  const space = workspace(t, { 'out.csv': 'm\n0\n' })
  const { events, ended } = start((rows) => rows.to(space.path('out.csv')))
  t.match((await failureOf(ended)).message, /with other columns/)
  t.strictSame([space.read('out.csv'), commitsOf(events)], ['m\n0\n', []])
})

t.test('a drain that outlasts drainTimeout fails, and commits nothing more', async (t) => {
  let stalled = 0
  const { events, stop, ended } = start((rows) => rows.to(() => ++stalled && never()), { drainTimeout: '50ms' })
  await until(() => stalled)
  stop.abort()
  t.match(await failureOf(ended), { name: 'RunError', message: /did not drain within 0.05 s/ })
  t.strictSame(events, [{ event: 'source close' }])
})

t.test('a row that a loop has not moved on from is not committed', async (t) => {
  const events = []
  let last
  for await (last of flow({ use: [ticks(events)] }).from('ticks')) if (commitsOf(events).length > 0) break
  t.ok(commitsOf(events).at(-1) < last.n)
})

t.test('generate:orders has no end with a rate, keeps to that rate, and gives the same rows', async (t) => {
  const [seen, stop] = [collect(), new AbortController()]
  const ended = flow().from('generate:orders', { rate: 2000 }).to(seen).run({ signal: stop.signal })
  await until(() => seen.rows.length > 1000)
  stop.abort()
  const { status, seconds } = await ended
  t.equal(status, 'done')
  t.ok(seen.rows.length <= 2000 * seconds + 5)
  t.strictSame(seen.rows.slice(0, 1000), await flow().from('generate:orders').toArray())
  t.notSame(seen.rows.slice(0, 3), await flow().from('generate:orders', { rows: 3, seed: 2 }).toArray())
})
