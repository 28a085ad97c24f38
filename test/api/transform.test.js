import { once } from 'node:events'
import { PassThrough, Readable, Writable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { transform } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf, numbered, numbersOf, settled } from '../support/flows.js'
import { importPeak } from '../support/peak.js'
import { workspace } from '../support/workspace.js'

const toArray = (stream) => Readable.from(stream).toArray()
const above = (least, options) => transform((rows) => rows.filter(`n > ${least}`), options)

function endlessRows() {
  const source = new Readable({ objectMode: true, read: () => source.push({ n: ++source.made }) })
  return Object.assign(source, { made: 0 })
}

t.test('objects go in and out', async (t) => {
  t.strictSame(await pipeline(numbered(5000), above(4997), toArray), numbered(5000).slice(-3))
  t.strictSame(await pipeline([], above(0), toArray), [])
})

t.test('with a format, bytes do, cut anywhere', async (t) => {
  const bytes = [...Buffer.from('n,w\n1,a\n2,"é\n€"\n')].map((byte) => Buffer.of(byte))
  t.equal(await pipeline(bytes, above(1, { format: 'csv' }), text), 'n,w\n2,"é\n€"\n')
})

t.test('the two sides may differ', async (t) => {
  const parse = above(1, { format: 'csv', outputFormat: null, columns: { n: 'int' } })
  t.strictSame(await pipeline(['n\n1\n2\n'], parse, toArray), [{ n: 2 }])
  t.equal(await pipeline(numbered(2), above(1, { outputFormat: 'csv' }), text), 'n\n2\n')
})

t.test('it takes parameters, an errors location and side outputs', async (t) => {
  const [errors, rejects] = [collect(), collect()]
  function build(rows) {
    const stage = rows.filter('6 / (n - 1) < :most')
    stage.reject.to(rejects)
    return stage
  }
  const out = await pipeline(numbered(3), transform(build, { errors, params: { most: 4 }, onLog() {} }), toArray)
  t.strictSame([numbersOf(out), numbersOf(rejects.rows), errors.rows.length], [[3], [2], 1])
})

t.test('its function must return a port', async (t) => {
  t.throws(() => transform(() => {}), /must return the rows/)
})

t.test('a row comes out before the input ends', async (t) => {
  const duplex = above(0)
  duplex.write({ n: 1 })
  t.strictSame(await once(duplex, 'data'), [{ n: 1 }])
  await once(duplex.end(), 'close')
})

t.test('rows keep their order however they are written, and the rules of a Writable hold', async (t) => {
  const duplex = above(0)
  const out = toArray(duplex)
  let calledBack = 0
  for (const row of numbered(20_000)) {
    if (row.n % 1000 === 1) duplex.cork()
    duplex.write(row, row.n % 7 === 0 ? () => calledBack++ : undefined)
    if (row.n % 1000 === 5) duplex.uncork()
  }
  t.throws(() => duplex.write(null), { code: 'ERR_STREAM_NULL_VALUES' })
  duplex.end()
  t.strictSame(numbersOf(await out), numbersOf(numbered(20_000)))
  t.equal(calledBack, Math.floor(20_000 / 7))

  const ended = above(0).end()
  ended.write({ n: 1 })
  t.match(await once(ended, 'error'), [{ code: 'ERR_STREAM_WRITE_AFTER_END' }])
})

t.test('a refusal or a bad row fails the pipeline, and destroys its source', async (t) => {
  for (const [condition, name] of [
    ['n >', 'FlowError'],
    ['1 / (n - 9) < 5', 'RunError'],
  ]) {
    const source = endlessRows()
    t.match(
      await failureOf(
        pipeline(
          source,
          transform((rows) => rows.filter(condition)),
          toArray,
        ),
      ),
      { name },
    )
    t.ok(source.destroyed)
  }
})

t.test('a fault on either side is the one that the pipeline reports', async (t) => {
  const fault = new Error('mine')
  const failingSink = new Writable({ objectMode: true, write: (_row, _encoding, done) => done(fault) })
  t.equal(await failureOf(pipeline(endlessRows(), above(0), failingSink)), fault)
  const failingSource = new Readable({ objectMode: true, read: () => failingSource.destroy(fault) })
  t.equal(await failureOf(pipeline(failingSource, above(0), toArray)), fault)
})

t.test('a stalled reader holds the writer back, and a signal ends it all', async (t) => {
  const [source, stop] = [endlessRows(), new AbortController()]
  const ended = failureOf(pipeline(source, above(0, { signal: stop.signal }), new PassThrough({ objectMode: true })))
  t.ok((await settled(() => source.made)) < 50_000)
  stop.abort()
  t.match(await ended, { name: 'AbortError' })
})

t.test('it takes the connections of a flow, and the console of a run', async (t) => {
  const addresses = []
  const looked = transform((rows) => rows.lookup('orders', { match: { n: 'order_id' }, return: [] }), {
    connections: { orders: 'generate:orders?rows=2' },
    console: { onAddress: (url) => addresses.push(url) },
  })
  t.strictSame(await pipeline(numbered(3), looked, toArray), numbered(3))
  t.match(addresses, [/^http:/])
})

t.test('one very wide object among narrow ones takes little memory', async (t) => {
  const { stdout } = await workspace(t).script(`import { flow } from 'millrace'
    ${importPeak}
    const wide = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => ['k' + n, n]))
    const rows = [...Array.from({ length: 8000 }, (_, n) => ({ n })), wide]
    const [{ k19999 }] = await flow().from(rows.values()).filter('n IS NULL').toArray()
    console.log(k19999, peakMiB() < 350)`)
  t.equal(stdout, '19999 true\n')
})
