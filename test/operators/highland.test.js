import { PassThrough, Readable, Writable } from 'node:stream'
import { text } from 'node:stream/consumers'
import highland from 'highland'
import { flow, load } from 'millrace'
import { collect, record } from 'millrace/testing'
import t from 'tap'
import { failureOf, never, numbered, numberedCsv, numbersOf, settled, stageOf, ticks, until } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const boom = new Error('boom')

function failAt(n) {
  return (row) => {
    if (row.n === n) throw boom
    return row
  }
}

/** An endless `Readable` of numbered rows, which knows how many it has given. */
function counter() {
  const read = () => stream.push({ n: ++stream.count })
  const stream = Object.assign(new Readable({ objectMode: true, read }), { count: 0 })
  return stream
}

t.test('as a source', async (t) => {
  t.strictSame(
    await flow()
      .from(highland(numbered(2000)))
      .toArray(),
    numbered(2000),
  )

  await t.test('an error fails the run, and tears down the stream beneath', async (t) => {
    const beneath = counter()
    const run = flow({ errors: collect() }).from(highland(beneath).map(failAt(900)))
    t.equal((await failureOf(run.toArray())).cause, boom)
    t.ok(beneath.destroyed)
  })

  await t.test('being destroyed is no clean end', async (t) => {
    for (const [error, message] of [
      [boom, /boom/],
      [undefined, /destroyed before its end/],
    ]) {
      const root = highland()
      const failure = failureOf(
        flow()
          .from(root.map((row) => row))
          .toArray(),
      )
      await until(() => !root.paused)
      root.write({ n: 1 })
      root.destroy(error)
      t.match((await failure).message, message)
    }
  })

  await t.test('null is a bad row, and an async generator is refused', async (t) => {
    const errors = collect()
    t.strictSame(
      await flow({ errors })
        .from(highland([{ n: 1 }, null, { n: 2 }]))
        .toArray(),
      numbered(2),
    )
    t.match(errors.rows, [{ code: 'not_a_row', position: 2 }])
    const generator = (async function* () {})()
    t.match((await failureOf(flow({ errors }).from(highland(generator)).toArray())).message, /async iterable/)
  })

  await t.test('a stalled sink holds it up, and an abort tears it down', async (t) => {
    const [beneath, stop] = [counter(), new AbortController()]
    const failure = failureOf(flow().from(highland(beneath)).to(never).run({ signal: stop.signal }))
    t.ok((await settled(() => beneath.count)) < 30_000)
    stop.abort()
    await failure
    t.ok(beneath.destroyed)
  })

  await t.test('leaving one fork leaves the other its rows', async (t) => {
    const root = highland(numbered(5000))
    const [ours, theirs] = [root.fork(), root.fork().collect().toPromise(Promise)]
    t.strictSame(await flow().from(ours).limit(2).toArray(), numbered(2))
    t.equal((await theirs).length, 5000)
  })

  await t.test('it cannot be read twice', async (t) => {
    const port = flow().from(highland(numbered(1)))
    await port.toArray()
    t.match(await failureOf(port.toArray()), { name: 'FlowError', message: /has ended/ })
  })
})

t.test('as a stage', async (t) => {
  const through = (rows, transform) => flow().from(rows).highland(transform).toArray()

  await t.test('it gives what Highland alone would, for any chunk size', async (t) => {
    const later = highland.wrapCallback((row, done) => setImmediate(done, null, row))
    const transforms = [
      (rows) => rows.uniqBy((a, b) => a.n % 7 === b.n % 7),
      (rows) => rows.sortBy((a, b) => (a.n % 10) - (b.n % 10)),
      (rows) => rows.batch(7).map((some) => ({ size: some.length })),
      (rows) => rows.map(later).parallel(5),
      (rows) => rows.flatMap((row) => highland([row, { twin: row.n }])),
      (rows) =>
        rows
          .fork()
          .zip(rows.fork().pluck('n'))
          .map(([row, n]) => ({ ...row, m: n })),
      (rows) => rows.through(new PassThrough({ objectMode: true })).slice(3, 700),
    ]
    for (const transform of transforms) {
      const texts = numbered(1200).map(({ n }) => ({ n: String(n) }))
      const expected = await transform(highland(texts)).collect().toPromise(Promise)
      for (const chunkBytes of [200, 1 << 20]) {
        const stage = flow()
          .from([numberedCsv(1200)], { format: 'csv' })
          .highland(transform)
        t.strictSame(await stage.toArray({ chunkBytes }), expected)
      }
    }
    t.strictSame(await through([], (rows) => rows.reduce({ n: 0 }, ({ n }) => ({ n: n + 1 }))), [{ n: 0 }])
  })

  await t.test('an object that passes through keeps its spelling and its key', async (t) => {
    const space = workspace(t, {
      'in.csv': 'price\n1.50\n2.00\n',
      'last.mjs': 'export default (rows) => rows.last()',
      'job.yaml': 'flow:\n- from: in.csv\n- highland: last.mjs\n- to: out.jsonl\n',
    })
    await (await load(space.path('job.yaml'))).run()
    t.equal(space.read('out.jsonl'), '{"price":2.00}\n')
    const keyed = flow().from(numbered(2).map((row) => record(row, { key: `k${row.n}` })))
    t.strictSame(
      await keyed
        .highland((rows) => rows.drop(1))
        .select(['_key'])
        .toArray(),
      [{ _key: 'k2' }],
    )
  })

  await t.test('what goes wrong fails the run', async (t) => {
    const failures = [
      [(rows) => rows.map(failAt(2)), /boom/],
      [(rows) => rows.sortBy(failAt(2)), /boom/],
      [(rows) => rows.batch(2), /a row must be an object/],
      [() => {}, /Return the Highland stream/],
    ]
    for (const [transform, message] of failures) {
      t.match(await failureOf(through(numbered(3), transform)), { name: 'RunError', message })
    }
    t.strictSame(numbersOf(await through(numbered(3), (rows) => rows.map(failAt(2)).errors(() => {}))), [1, 3])
  })

  await t.test('take stops the source, and a stalled sink holds up what it makes', async (t) => {
    const beneath = counter()
    t.strictSame(await through(beneath, (rows) => rows.take(3)), numbered(3))
    t.ok(beneath.destroyed)
    const [made, stop] = [counter(), new AbortController()]
    const stage = flow()
      .from([{}])
      .highland((rows) => rows.flatMap(() => highland(made)))
    const failure = failureOf(stage.to(never).run({ signal: stop.signal }))
    t.ok((await settled(() => made.count)) < 10_000)
    stop.abort()
    t.equal((await failure).name, 'AbortError')
  })

  await t.test('on an endless source it is ended at each checkpoint, before the commit', async (t) => {
    const [events, stop] = [[], new AbortController()]
    const source = () => flow({ use: [ticks(events)] }).from('ticks')
    const last = (rows) => rows.last()
    t.match(await failureOf(source().highland(last).toArray()), { name: 'FlowError', message: /perCheckpoint/ })
    events.length = 0
    const sink = ([{ n }]) => events.push({ event: 'row', position: n })
    const running = source().highland(last, { id: 'last', perCheckpoint: true }).to(sink).run({ signal: stop.signal })
    await until(() => events.length > 1 && events.length % 2 === 0)
    await new Promise((resolve) => setTimeout(resolve, 100))
    stop.abort()
    const { rowsIn } = stageOf(await running, 'last')
    const positions = events.filter(({ event }) => event === 'row').map(({ position }) => position)
    const pairs = positions.flatMap((position) => ['row', 'source commit'].map((event) => ({ event, position })))
    t.strictSame(events, [...pairs, { event: 'source close' }])
    t.equal(positions.at(-1), rowsIn)
  })
})

t.test('toHighland', async (t) => {
  const all = (stream) => stream.collect().toPromise(Promise)
  t.strictSame(await all(flow().from(numbered(2000)).toHighland()), numbered(2000))
  t.match(await failureOf(all(flow().from(numbered(3)).map(failAt(2)).toHighland())), { name: 'RunError' })
  const lines = flow()
    .from(numbered(3))
    .toHighland()
    .map(({ n }) => `${n};`)
  t.equal(await text(lines.toNodeStream()), '1;2;3;')

  const endings = {
    take: (stream) => all(stream.flatMap((row) => highland([row])).take(3)),
    'an error': (stream) => failureOf(all(stream.map(failAt(3)))),
    destroy: (stream) => stream.pull(() => stream.destroy()),
    'a pipe that closes': (stream) => {
      const target = new Writable({ objectMode: true, highWaterMark: 1, write: () => target.destroy() })
      stream.map((row) => row).pipe(target)
    },
    'a Node stream that closes': (stream) => stream.toNodeStream({ objectMode: true }).take(2).toArray(),
  }
  for (const [name, end] of Object.entries(endings)) {
    const beneath = counter()
    await end(flow().from(beneath).toHighland())
    t.ok(await until(() => beneath.destroyed), `${name} closes the source`)
  }

  const stream = flow().from(numbered(3000)).toHighland()
  const [short, long] = [stream.fork(), stream.fork()]
  const counts = await Promise.all([all(short.take(1)).finally(() => short.destroy()), all(long)])
  t.strictSame(
    counts.map(({ length }) => length),
    [1, 3000],
    'one branch may end before another',
  )
})
