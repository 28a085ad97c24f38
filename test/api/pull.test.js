import { once } from 'node:events'
import { flow, RunError } from 'millrace'
import t from 'tap'
import { failureOf, never, numbered, numberedCsv, numbersOf, settled, until } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

function counting() {
  const state = { made: 0, closed: false }
  async function* rows() {
    try {
      for (;;) yield { n: ++state.made }
    } finally {
      state.closed = true
    }
  }
  return { state, port: flow().from(rows()).filter('n > 0') }
}

t.test('for await, toArray and toReadable give the same rows', async (t) => {
  const port = flow().from(numbered(2500)).filter('n > :skip')
  const options = { params: { skip: 0 } }
  const looped = []
  for await (const row of port.rows(options)) looped.push(row)
  for (const rows of [looped, await port.toArray(options), await port.toReadable(options).toArray()]) {
    t.strictSame(numbersOf(rows), numbersOf(numbered(2500)))
  }
})

t.test('values come as JavaScript sees their types', async (t) => {
  const columns = { i: 'int', big: 'int', d: 'decimal', f: 'float', b: 'bool', day: 'date', at: 'timestamp' }
  const csv = 'i,big,d,f,b,day,at,u\n1,9007199254740993,1.50,0.5,true,2024-02-29,2024-02-29T12:00:00Z,007\n'
  const at = new Date('2024-02-29T12:00:00Z')
  t.strictSame(await flow().from([csv], { format: 'csv', columns }).toArray(), [
    { i: 1, big: 9007199254740993n, d: '1.50', f: 0.5, b: true, day: '2024-02-29', at, u: '007' },
  ])
})

t.test('break closes the source before the loop is left', async (t) => {
  const { state, port } = counting()
  for await (const { n } of port) if (n === 3) break
  t.ok(state.closed)
})

t.test('so does a throw, which comes out as it is', async (t) => {
  const { state, port } = counting()
  const mine = new Error('mine')
  await t.rejects(async () => {
    for await (const _ of port) throw mine
  }, mine)
  t.ok(state.closed)
})

t.test('a loop that leaves early publishes no file', async (t) => {
  const space = workspace(t, { 'in.csv': numberedCsv(3), 'out.csv': 'old' })
  const rows = flow().from(space.path('in.csv'))
  rows.to(space.path('out.csv'))
  for await (const _ of rows) break
  t.strictSame([space.list(), space.read('out.csv')], [['in.csv', 'out.csv'], 'old'])
})

t.test('a loop gets the rows ahead of a fault, and then the fault', async (t) => {
  const seen = []
  async function loop() {
    for await (const row of flow().from(numbered(5)).filter('1 / (4 - n) > 0')) seen.push(row)
  }
  t.type(await failureOf(loop()), RunError)
  t.strictSame(numbersOf(seen), [1, 2, 3])
})

t.test('a Readable starts nothing until it is read, holds the source back, and closes it when destroyed', async (t) => {
  const { state, port } = counting()
  const readable = port.toReadable()
  t.equal(state.made, 0)
  await once(readable, 'readable')
  t.ok((await settled(() => state.made)) < 50_000)
  await once(readable.destroy(), 'close')
  t.ok(state.closed)
})

t.test('it can be destroyed while its source says nothing', async (t) => {
  let asked = 0
  const silent = { [Symbol.asyncIterator]: () => ({ next: () => ++asked && never() }) }
  const readable = flow().from(silent).toReadable().resume()
  await until(() => asked)
  await t.resolves(once(readable.destroy(), 'close'))
})

t.test('a refusal or a failure is its error', async (t) => {
  const failing = (condition) =>
    failureOf(flow().from(['n\n0\n'], { format: 'csv' }).filter(condition).toReadable().toArray())
  t.match(await failing('m > 0'), { name: 'FlowError' })
  t.match(await failing('1 / n > 0'), { name: 'RunError' })
})
