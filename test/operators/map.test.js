import { deepStrictEqual } from 'node:assert'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { flow, load, Problem, RetryableError } from 'millrace'
import { collect, record } from 'millrace/testing'
import t from 'tap'
import { failureOf, never, numbered, numberedCsv, numbersOf, settled, stageOf, ticks, until } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const fuzzing = { seed: 6, numRuns: Number(process.env.FUZZ_RUNS ?? 40) }
const fromCsv = (text, options) => flow(options).from([text], { format: 'csv' })
const upTo = (count) => numbersOf(numbered(count))

/** Wraps a function, and keeps the most calls that were under way at once. */
function gauged(call) {
  let running = 0
  async function gauge(row) {
    gauge.most = Math.max(gauge.most ?? 0, ++running)
    return call(row).finally(() => running--)
  }
  return gauge
}

t.test('calls overlap up to the concurrency, and rows keep their order', async (t) => {
  const slow = gauged((row) => sleep((row.n * 7) % 5, row))
  t.strictSame(await flow().from(numbered(300)).map(slow, { concurrency: 20 }).toArray(), numbered(300))
  t.equal(slow.most, 20)
})

t.test('with ordered: false, a slow row holds up no other', async (t) => {
  const sink = collect()
  const firstIsLast = async (row) => (row.n > 1 || (await until(() => sink.rows.length === 199))) && row
  await flow().from(numbered(200)).map(firstIsLast, { concurrency: 4, ordered: false }).to(sink).run()
  t.strictSame(numbersOf(sink.rows), [...upTo(200).slice(1), 1])
})

t.test('only a window of rows runs ahead of a slow one, or of a stalled sink', async (t) => {
  for (const stalls of ['row', 'sink']) {
    let calls = 0
    const stop = new AbortController()
    const call = (row) => (++calls === 1 && stalls === 'row' ? never() : Promise.resolve(row))
    const stage = fromCsv(numberedCsv(100_000)).map(call, { concurrency: 8 })
    const failure = failureOf(stage.to(never).run({ signal: stop.signal }))
    t.ok((await settled(() => calls)) < 10_000, stalls)
    stop.abort()
    t.equal((await failure).name, 'AbortError')
  }
})

t.test('large results are held a few at a time', async (t) => {
  let [made, most] = [0, 0]
  const page = 'x'.repeat(1 << 20)
  const sink = (rows) => {
    most = Math.max(most, made)
    made -= rows.length
  }
  await flow()
    .from(numbered(500))
    .map(() => ++made && { page })
    .to(sink)
    .run()
  t.ok(most < 32, `${most} at once`)
})

t.test('a link is one lane, in order, and lanes overlap', async (t) => {
  const rows = numbered(120).map(({ n }) => ({ n, lane: n % 3 }))
  const splits = {
    partition: () => flow().from(rows).partition('lane', { count: 3, method: 'modulus' }),
    route: () =>
      flow()
        .from(rows)
        .route(['lane = 0', { where: 'lane = 1', link: 'one' }, 'lane = 2']),
  }
  for (const [name, split] of Object.entries(splits)) {
    const finished = []
    const call = gauged((row) => sleep(row.n % 4).then(() => finished.push(row) && row))
    t.strictSame(await split().map(call).toArray(), rows, name)
    t.equal(call.most, 3)
    const byLane = (a, b) => a.lane - b.lane
    t.strictSame(finished.sort(byLane), rows.toSorted(byLane))
    await split().map(call, { concurrency: 9, lanes: false }).toArray()
    t.equal(call.most, 9)
  }
})

t.test('retry gives a row more attempts, each with a new object', async (t) => {
  for (const concurrency of [1, 3]) {
    const [errors, attempts] = [collect(), [0, 0, 0, 0]]
    async function flaky(row) {
      row.n += 10
      if (++attempts[row.n - 10] < row.n - 10) throw new Error('not yet')
      return row
    }
    const rows = await flow({ errors }).from(numbered(3)).map(flaky, { retry: 1, concurrency }).toArray()
    t.strictSame(
      [numbersOf(rows), attempts],
      [
        [11, 12],
        [0, 1, 2, 2],
      ],
    )
    t.match(errors.rows, [{ code: 'function_threw', message: 'not yet', position: 3 }])
  }
})

t.test('a time-out is an outage: the call is aborted and tried again, and no row is blamed', async (t) => {
  for (const concurrency of [1, 3]) {
    const [errors, signals] = [collect(), []]
    const once = (row, { signal }) => (row.n === 2 && signals.push(signal) === 1 ? never() : row)
    const run = (call, options) =>
      flow({ errors })
        .from(numbered(3))
        .map(call, { timeout: 20, concurrency, ...options })
    t.strictSame(await run(once).toArray(), numbered(3))
    t.strictSame(
      signals.map(({ aborted }) => aborted),
      [true, false],
    )
    t.match((await failureOf(run(never, { retryFor: 60 }).toArray())).message, /outage.*timeout of 20 ms/)
    t.strictSame(errors.rows, [])
  }
})

t.test('1,000 rejections in a row fail the run, though calls overlap', async (t) => {
  const broken = () => Promise.reject(new Error('broken'))
  const stage = flow({ errors: collect() }).from(numbered(3000)).map(broken, { concurrency: 16 })
  t.match((await failureOf(stage.toArray())).message, /1000 rows in a row: broken/)
})

t.test('a checkpoint waits for a row in flight', async (t) => {
  const [events, stop] = [[], new AbortController()]
  const committed = () => events.findLast(({ event }) => event === 'source commit')?.position ?? 0
  let whileHeld
  async function holdThird(row) {
    if (row.n === 3) whileHeld = await sleep(1300).then(committed)
    return row
  }
  const running = flow({ use: [ticks(events)] })
    .from('ticks')
    .map(holdThird, { concurrency: 4, ordered: false })
    .to(collect())
    .run({ signal: stop.signal })
  await until(() => committed() >= 3)
  stop.abort()
  await running
  t.ok(whileHeld < 3)
})

t.test('a function may give a Problem, and anything else but an object is one', async (t) => {
  const errors = collect()
  const results = [{ n: 1 }, new Problem('too_old', 'no'), undefined, [{}], { n: 5 }]
  const rows = await flow({ errors })
    .from(numbered(5))
    .map(({ n }) => results[n - 1])
    .toArray()
  t.strictSame(numbersOf(rows), [1, 5])
  t.strictSame(
    errors.rows.map(({ code }) => code),
    ['too_old', 'not_a_row', 'not_a_row'],
  )
})

t.test('flatMap takes arrays, generators and promises, and its rows keep their origin', async (t) => {
  const copies = (row) => Array.from({ length: row.n - 1 }, (_, copy) => ({ ...row, copy }))
  const ways = {
    array: copies,
    promise: async (row) => copies(row),
    *generator(row) {
      for (row.copy = 0; row.copy < row.n - 1; row.copy++) yield row
    },
    async *asyncGenerator(row) {
      yield* copies(row)
    },
  }
  const input = numbered(3).map((row) => record(row, { key: `k${row.n}` }))
  for (const [name, make] of Object.entries(ways)) {
    const sink = collect()
    const made = flow().from(input).flatMap(make, { id: 'many', concurrency: 2 })
    const report = await made.derive({ key: '_key' }).to(sink).run()
    t.strictSame(
      sink.rows.map((row) => Object.values(row).join()),
      ['2,0,k2', '3,0,k3', '3,1,k3'],
      name,
    )
    t.strictSame(stageOf(report, 'many').counts, { flat_map_rows: { expanded: 2, empty: 1 } })
  }
})

t.test('a row whose list fails gives none of it, and a later error names its line', async (t) => {
  const errors = collect()
  function* make({ n }) {
    yield { n }
    if (n === '1') throw new Error('midway')
    yield n === '2' ? 'text' : { n: 'x' }
  }
  const rows = await fromCsv(numberedCsv(3), { errors }).flatMap(make).filter('CAST(n AS int) > 0').toArray()
  t.strictSame(rows, [{ n: '3' }])
  t.strictSame(
    errors.rows.map(({ position, record }) => `${position}:${record}`),
    ['2:1', '3:2', '4:3'],
  )
  t.match(
    (
      await failureOf(
        fromCsv('n\n1\n')
          .flatMap(() => undefined)
          .toArray(),
      )
    ).message,
    /for none, give \[\]/,
  )
})

t.test('an endless generator is streamed, and closed', async (t) => {
  let closed = false
  async function* count() {
    try {
      for (let n = 1; ; n++) yield { n }
    } finally {
      closed = true
    }
  }
  t.strictSame(numbersOf(await flow().from([{}]).flatMap(count).limit(25_000).toArray()), upTo(25_000))
  t.ok(await until(() => closed))
  function* breaksLate() {
    yield* numbered(15_000)
    throw new RetryableError('down')
  }
  const late = flow({ errors: collect() }).from([{}]).flatMap(breaksLate)
  t.match((await failureOf(late.toArray())).message, /part of the way through its rows: down/)
})

const modules = {
  'tag.mjs': `import { threadId } from 'node:worker_threads'
    let calls = 0
    export default (row) => ({ ...row, thread: threadId, call: calls++ })
    export const same = (row) => row
    export function* twice(row) { yield row; yield row }
    export const picky = (row) => { if (row.n === 2) throw new Error('no'); return row.n === 3 ? { f() {} } : row }
    export const quit = () => process.exit(3)
    export const down = () => new Promise(() => {})`,
  'broken.mjs': 'export default (',
}

t.test('a module runs on threads, with each lane on one', async (t) => {
  const tag = workspace(t, modules).path('tag.mjs')
  const source = () => flow().from(numbered(3000))
  const spread = await source().map(tag, { threads: 2 }).toArray()
  t.strictSame(numbersOf(spread), upTo(3000))
  t.equal(new Set(spread.map(({ thread }) => thread).filter(Boolean)).size, 2)

  const laned = await source().partition('n', { count: 4, method: 'modulus' }).map(tag, { threads: 2 }).toArray()
  for (const lane of [0, 1, 2, 3]) {
    const rows = laned.filter(({ n }) => n % 4 === lane)
    t.ok(rows.every((row, i) => i === 0 || (row.thread === rows[0].thread && row.call > rows[i - 1].call)))
  }
})

t.test('what goes wrong on a thread is told as on the main one', async (t) => {
  const [space, errors] = [workspace(t, modules), collect()]
  const run = (name, options) =>
    flow({ errors })
      .from(numbered(4))
      .map(space.path(name), { threads: 1, ...options })
      .toArray()
  t.strictSame(numbersOf(await run('tag.mjs#picky')), [1, 4])
  t.match(errors.rows, [{ code: 'function_threw', message: 'no' }, { message: /plain data/ }])
  const failures = {
    'tag.mjs#quit': { name: 'RunError', message: /ended its thread, with the status 3/ },
    'tag.mjs#down': { name: 'RunError', message: /outage.*timeout/ },
    'tag.mjs#typo': { name: 'FlowError', message: /no function as its export typo/ },
    'broken.mjs': { name: 'FlowError', message: /cannot be loaded/ },
    'missing.mjs': { name: 'FlowError', message: /there is no module/ },
  }
  for (const [name, failure] of Object.entries(failures)) {
    t.match(await failureOf(run(name, { timeout: 10, retryFor: 0 })), failure, name)
  }
  const closure = flow()
    .from([])
    .map((row) => row, { threads: 2 })
  t.match((await failureOf(closure.toArray())).message, /cannot be sent to other threads/)
})

t.test('unchanged values keep their type and spelling, from a job file and on any thread', async (t) => {
  const space = workspace(t, { ...modules, 'in.csv': 'price,at,raw\n1.50,2024-01-02T03:04:05.678901Z,aGk=\n' })
  const from = { from: 'in.csv', columns: { at: 'timestamp', raw: 'bytes' } }
  const line = '{"price":1.50,"at":"2024-01-02T03:04:05.678901Z","raw":"aGk="}\n'
  for (const threads of [undefined, 1]) {
    const stages = [from, { map: 'tag.mjs#same', threads }, { flatMap: 'tag.mjs#twice', threads }, { to: 'out.jsonl' }]
    await (await load(space.write('job.json', JSON.stringify({ flow: stages })))).run()
    t.equal(space.read('out.jsonl'), line + line)
  }
})

t.test('any JSON rows come out as plain JavaScript would make them', async (t) => {
  const number = fc.oneof(
    fc.integer(),
    fc.integer().map((n) => n / 1000),
    fc.double({ min: -1e15, max: 1e15, noNaN: true }),
  )
  const value = fc.oneof(number, fc.string({ unit: 'grapheme', maxLength: 5 }), fc.constantFrom(null, true, 'a"', [1]))
  const rows = fc.array(fc.dictionary(fc.constantFrom('a', 'b', 'c'), value), { maxLength: 80, size: 'max' })
  const change = ({ a, ...rest }) => (typeof a === 'number' ? { ...rest, b: a } : { a: [a ?? 0], ...rest })
  const expand = (row) =>
    Object.keys(row)
      .sort()
      .map((key) => ({ ...row, [key]: key }))
  const settings = fc.record({ concurrency: fc.constantFrom(1, 5), chunkBytes: fc.constantFrom(50, 1 << 20) })
  const property = fc.asyncProperty(rows, settings, fc.boolean(), async (given, { concurrency, chunkBytes }, waits) => {
    const lines = given.map((row) => `${JSON.stringify(row)}\n`)
    const call = (make) => (row) => (waits && 'c' in row ? Promise.resolve(make(row)) : make(row))
    const source = flow().from(lines, { format: 'jsonl' })
    const made = source.map(call(change), { concurrency }).flatMap(call(expand), { concurrency })
    const expected = lines.map((line) => change(JSON.parse(line))).flatMap(expand)
    deepStrictEqual(await made.toArray({ chunkBytes }), expected)
  })
  if (process.env.FUZZ_RUNS) for (const each of [t, t.parent]) each.setTimeout(0)
  await t.resolves(fc.assert(property, fuzzing))
})

t.test('an object that the function fills again gives each row its own values', async (t) => {
  const space = workspace(t, { 'fill.mjs': 'const kept = {}\nexport default (row) => Object.assign(kept, row)' })
  const kept = {}
  const ways = {
    plain: [(row) => Object.assign(kept, row)],
    async: [async (row) => Object.assign(kept, row)],
    'on a thread': [space.path('fill.mjs'), { threads: 1 }],
  }
  for (const [name, [make, options]] of Object.entries(ways)) {
    t.strictSame(numbersOf(await flow().from(numbered(40)).map(make, options).toArray()), upTo(40), name)
  }
})
