// Parts of a user's own, made with nothing but the public exports.
import { PassThrough } from 'node:stream'
import { text } from 'node:stream/consumers'
import { setImmediate as nextTurn } from 'node:timers/promises'
import {
  batchOfObjects,
  defineFormat,
  defineFunction,
  defineOperator,
  defineSink,
  defineSource,
  Fault,
  flow,
  load,
  objectsOf,
  Problem,
  take,
  withRows,
} from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf, numbered, numberedCsv, numbersOf, stageOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const reverse = defineOperator({
  verb: 'reverse',
  summary: 'Gives the last row first.',
  options: (z) => z.strictObject({ reverse: z.literal(true) }),
  bind(_options, input) {
    if (input.endless) throw new Fault('an endless flow has no last row')
    const held = []
    return {
      push: (batch) => void held.push(take(batch, batch.rows.toReversed())),
      async flush(_why, out) {
        while (held.length > 0) {
          out.emit('out', held.pop())
          await out.ready()
        }
      },
    }
  },
})

function vetting(events) {
  return defineOperator({
    verb: 'vet',
    summary: 'Asks a service about each row.',
    options: (z) => z.strictObject({ vet: z.string() }),
    ports: () => ['out', 'banned'],
    prepare: async () => events.push('prepare') && new Set(['2']),
    bind: ({ vet }, _input, banned) => ({
      async push(batch, out) {
        await nextTurn()
        const keys = objectsOf(batch).map((row) => row[vet])
        for (const [i, key] of keys.entries()) if (key === '3') out.fail(batch.rows[i], new Problem('unknown', 'who?'))
        out.emit(
          'out',
          withRows(
            batch,
            batch.rows.filter((_, i) => !banned.has(keys[i])),
          ),
        )
        out.emit(
          'banned',
          withRows(
            batch,
            batch.rows.filter((_, i) => banned.has(keys[i])),
          ),
        )
      },
      close: () => void events.push('close'),
    }),
  })
}

t.test('an operator may hold rows until the end', async (t) => {
  const space = workspace(t, { 'in.csv': numberedCsv(2000) })
  const rows = flow().from(space.path('in.csv')).apply(reverse, { reverse: true }).filter('_line = n + 1')
  t.strictSame(numbersOf(await rows.toArray({ chunkBytes: 100 })), numbersOf(numbered(2000)).reverse())
  const endless = flow().from('generate:orders', { rate: 1 }).apply(reverse, { reverse: true })
  t.match(await failureOf(endless.toArray()), { name: 'FlowError', message: /no last row/ })
})

t.test('or be async, with ports and row errors of its own', async (t) => {
  const [events, errors, banned] = [[], collect(), collect()]
  const stage = flow({ errors })
    .from([numberedCsv(4)], { format: 'csv' })
    .apply(vetting(events), { vet: 'n' })
  stage.port('banned').to(banned)
  t.strictSame([numbersOf(await stage.toArray()), numbersOf(banned.rows)], [[1, 4], [2]])
  t.strictSame(errors.rows, [
    { stage: 'vet-n', code: 'unknown', message: 'who?', source: 'stream', position: 4, record: '3' },
  ])
  t.strictSame(events, ['prepare', 'close'])
})

t.test('it is closed after a failure too', async (t) => {
  const events = []
  await failureOf(
    flow()
      .from([numberedCsv(4)], { format: 'csv' })
      .apply(vetting(events), { vet: 'n' })
      .toArray(),
  )
  t.strictSame(events, ['prepare', 'close'])
})

t.test('a job file can name operators and functions, beside worker threads', async (t) => {
  const twice = defineFunction({ name: 'TWICE', parameters: ['int'], returns: 'int', call: (n) => 2 * n })
  const space = workspace(t, {
    'in.csv': numberedCsv(500),
    'job.yaml': 'flow:\n- from: in.csv\n- filter: TWICE(n) < 6\n- reverse: true\n- to: out.csv\n',
  })
  await (await load(space.path('job.yaml'), { use: [reverse, twice] })).run({ threads: 2, chunkBytes: 16 })
  t.equal(space.read('out.csv'), 'n\n2\n1\n')
})

t.test('a source that yields the wrong shape is told the right one', async (t) => {
  for (const piece of [{ n: 1 }, [{ n: 1 }], { objects: { n: 1 } }, { batch: 7 }, 'text', null]) {
    const odd = defineSource({
      name: 'odd',
      summary: 'Yields one thing.',
      carries: 'rows',
      options: (z) => z.strictObject({ from: z.string() }),
      open: () => ({ read: () => [piece] }),
    })
    const { message } = await failureOf(
      flow({ use: [odd] })
        .from('odd')
        .toArray(),
    )
    t.match(message, /stage "from-odd": its read\(\) gave .*\n {2}Yield \{ objects/)
  }
})

t.test('a source commits after every sink has prepared and committed', async (t) => {
  const events = []
  const note = (event) => async () => void events.push(event)
  const upTo = defineSource({
    name: 'upto',
    summary: 'Counts.',
    carries: 'rows',
    options: (z) => z.strictObject({ from: z.string(), count: z.int() }),
    open: ({ count }) => ({
      read: () => [{ objects: numbered(count), position: count }],
      commit: async (position) => void events.push(`commit source at ${position}`),
      close: note('close source'),
    }),
  })
  const log = defineSink({
    name: 'log',
    summary: 'Notes what happens.',
    carries: 'rows',
    options: (z) => z.strictObject({ to: z.string(), fails: z.boolean().optional() }),
    open: ({ to, fails }) => ({
      write() {},
      prepare: fails ? () => Promise.reject(new Error('no room')) : note(`prepare ${to}`),
      commit: note(`commit ${to}`),
      abort: note(`abort ${to}`),
    }),
  })
  function run(fails) {
    const rows = flow({ use: [upTo, log] }).from('upto', { count: 3 })
    rows.to('log:a')
    return rows.to('log:b', { id: 'b', fails }).run()
  }
  t.equal(stageOf(await run(false), 'b').rowsOut.out, 3)
  t.strictSame(events.splice(0), [
    'prepare log:a',
    'prepare log:b',
    'commit log:a',
    'commit log:b',
    'commit source at 3',
    'close source',
  ])
  t.match(await failureOf(run(true)), { stage: 'b', message: /no room/ })
  t.strictSame(events.sort(), ['abort log:a', 'abort log:b', 'close source', 'prepare log:a'])
})

const endOfLines = (bytes) => bytes.lastIndexOf(10) + 1

const lines = defineFormat({
  name: 'lines',
  summary: 'One row a line.',
  text: true,
  reading: {
    options: (z) => z.strictObject({}),
    open: async () => ({ layout: null, firstLine: 1, schema: { columns: [{ name: 'line', type: 'text' }] } }),
    cut: endOfLines,
    decode({ bytes, last, source }) {
      const consumed = last ? bytes.length : endOfLines(bytes)
      const texts = Buffer.from(bytes.subarray(0, consumed)).toString().match(/.+/g) ?? []
      return {
        batch: batchOfObjects(
          texts.map((line) => ({ line })),
          source,
          0,
        ),
        consumed,
        lines: texts.length,
      }
    },
  },
  writing: {
    options: (z) => z.strictObject({ bullet: z.string().default('') }),
    fixedColumns: false,
    bind: ({ bullet }) => ({
      parallel: true,
      encode: (batch) =>
        Buffer.from(
          objectsOf(batch)
            .map(({ line }) => `${bullet}${line}\n`)
            .join(''),
        ),
    }),
  },
})

t.test('a format works over files, gzip and streams, by extension or by name', async (t) => {
  const space = workspace(t)
  const start = () => flow({ use: [lines] })
  await start().from(['één\ntw', 'ee\ndrie'], { format: 'lines' }).to(space.path('a.lines.gz')).run()
  for (const chunkBytes of [1, 1000]) {
    const out = new PassThrough()
    const rows = start().from(space.path('a.lines.gz')).derive({ line: '_line || line' })
    await rows.to(out, { format: 'lines', bullet: '- ' }).run({ chunkBytes })
    t.equal(await text(out), '- 1één\n- 2twee\n- 3drie\n')
  }
})

t.test('an operator cannot lose rows or cells by emitting what it has not declared', async (t) => {
  const space = workspace(t, { 'in.csv': 'n\n1\n' })
  function failureOn(port, change) {
    const careless = defineOperator({
      verb: 'careless',
      summary: 'Declares nothing.',
      options: (z) => z.strictObject({ careless: z.literal(true) }),
      bind: () => ({ push: (batch, out) => out.emit(port, change(batch)) }),
    })
    return failureOf(
      flow().from(space.path('in.csv')).apply(careless, { careless: true }).to(space.path('out.csv')).run(),
    )
  }
  t.match(await failureOn('reject', (batch) => batch), { message: /has no port reject/ })
  t.match(await failureOn('out', objectsOf), { message: /something other than a batch/ })
  t.match(await failureOn('out', () => batchOfObjects([{ n: 1, m: 2 }], 'careless')), { message: /a column m that/ })
})
