import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, utimesSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { flow } from 'millrace'
import t from 'tap'
import { cli, workspace } from '../../support/workspace.js'
import { contentOf, endless, filesIn, kill, refusalOf, until } from './support.js'

t.jobs = 8

/** A run that stays open after its rows, until `stop` drains it. */
function idling(texts, path, options) {
  const controller = new AbortController()
  const ended = endless(texts, { idles: true }).to(path, options).run({ signal: controller.signal })
  return { ended, stop: () => controller.abort() ?? ended }
}

for (const name of ['out.csv', 'out.csv.gz']) {
  t.test(`each run adds to ${name} under one header, and leaves nothing else`, async (t) => {
    const space = workspace(t)
    for (const text of ['n\n', 'n\n1\n', 'n\n', 'n\n"2\n3"\n']) await endless([text]).to(space.path(name)).run()
    t.equal(contentOf(space.path(name)), 'n\n1\n"2\n3"\n')
    t.strictSame(space.list(), [name])
  })
}

t.test('a file that cannot be added to is left as it is', async (t) => {
  const cases = [
    ['a.csv', 'n\nmy own last line', /ends in the middle of a line/],
    ['b.csv', 'm\n1\n', /with other columns/],
    ['c.csv', 'n,m\n1,2\n', /with other columns/],
    ['d.csv.gz', gzipSync('n\nmine'), /ends in the middle of a line/],
    ['e.csv.gz', gzipSync('m\n1\n'), /with other columns/],
    ['f.csv.gz', gzipSync('n\n1\n').subarray(0, -3), /not whole gzip/],
  ]
  for (const [name, content, message] of cases) {
    const space = workspace(t, { [name]: content })
    t.match(await refusalOf(endless(['n\n1\n']).to(space.path(name)).run()), { message }, name)
    t.strictSame([space.read(name), space.list()], [content.toString(), [name]])
  }
})

t.test('a mode that the source does not allow is refused', async (t) => {
  const space = workspace(t, { 'out.csv': 'n\n0\n' })
  const out = space.path('out.csv')
  const replacing = endless(['n\n1\n']).to(out, { mode: 'replace' })
  t.match(await refusalOf(replacing.run()), { name: 'FlowError', message: /cannot replace/ })
  const appending = flow()
    .from([{ n: 1 }])
    .to(out, { mode: 'append' })
  t.match(await refusalOf(appending.run()), { name: 'FlowError', message: /cannot add to/ })
  t.equal(space.read('out.csv'), 'n\n0\n')
})

t.test('a format that cannot be added to is refused, under a source that only resumes too', async (t) => {
  const space = workspace(t)
  for (const name of ['o.json', 'o.avro', '{n}.json', '{n}.avro']) {
    for (const resumes of [false, true]) {
      const refusal = await refusalOf(endless(['n\n1\n'], { resumes }).to(space.path(name)).run())
      t.match(refusal, { name: 'FlowError', message: /added to/ }, name)
    }
  }
  t.strictSame(space.list(), [])
})

t.test('roll by size gives each file a header, and names that sort in the order of the rows', async (t) => {
  const space = workspace(t)
  const texts = ['111', '222', '333', '444', '555'].map((n) => `n\n${n}\n`)
  await endless(texts).to(space.path('out/o.csv'), { roll: '8B' }).run()
  await endless(texts.slice(0, 2))
    .to(space.path('out/o.csv'), { roll: { size: 8 } })
    .run()
  const files = filesIn(space.path('out'))
  t.strictSame(Object.values(files), ['n\n111\n222\n', 'n\n333\n444\n', 'n\n555\n111\n', 'n\n222\n'])
  t.match(Object.keys(files), [...Array(3).fill(/^o-\d{8}T\d{9}Z\.csv$/), /^o\.csv$/])
})

t.test('roll by age puts a quiet file aside, but never one with no rows', async (t) => {
  const space = workspace(t)
  const quiet = idling(['n\n1\n'], space.path('a.csv.gz'), { roll: '300ms' })
  const empty = idling(['n\n'], space.path('b.csv'), { roll: '1ms' })
  await until(() => space.list().some((name) => name.startsWith('a-')))
  await Promise.all([quiet.stop(), empty.stop()])
  t.match(space.list(), [/^a-\w+\.csv\.gz$/, 'b.csv'])
  t.equal(contentOf(space.path(space.list()[0])), 'n\n1\n')
})

t.test('roll says what it takes', async (t) => {
  for (const roll of [100, '100', 'soon', '0MB', '10mb', {}, { rows: 1 }]) {
    const refusal = await refusalOf(endless(['n\n']).to(workspace(t).path('o.csv'), { roll }).run())
    t.match(refusal, { name: 'FlowError', message: /size|duration|rows/ }, JSON.stringify(roll))
  }
})

t.test('a file that is moved away is begun again, with its header', async (t) => {
  const space = workspace(t)
  const controller = new AbortController()
  const rows = flow().from('generate:orders', { rate: 100 }).select('order_id')
  const ended = rows.to(space.path('o.csv')).run({ signal: controller.signal })
  await until(() => contentOf(space.path('o.csv')).includes('1'))
  renameSync(space.path('o.csv'), space.path('moved.csv'))
  await until(() => contentOf(space.path('o.csv')))
  controller.abort()
  await ended
  const [before, after] = ['moved.csv', 'o.csv'].map((name) => space.read(name).trim().split('\n'))
  t.strictSame(after.slice(0, 2), ['order_id', String(before.length)])
})

t.test('a file has one writer, and a killed one does not keep it', async (t) => {
  const space = workspace(t, {
    'job.yaml': 'flow:\n- { from: "generate:orders", rate: 9 }\n- select: note\n- to: o.csv',
  })
  const first = space.start([cli, 'run', 'job.yaml'])
  t.teardown(() => kill(first))
  await until(() => existsSync(space.path('o.csv')))
  const second = () => endless(['note\nmine\n']).to(space.path('o.csv')).run()
  t.match(await refusalOf(second()), { name: 'FlowError', message: /written by another run.*\{instance\}/s })
  await kill(first)
  await second()
  t.match(space.read('o.csv'), /^note\n.*mine\n$/s)
  t.strictSame(space.list(), ['job.yaml', 'o.csv'])
})

t.test('copies that start together each take an instance', async (t) => {
  const space = workspace(t)
  const copies = [1, 2, 3, 4].map((n) => idling([`n\n${n}\n`], space.path('out/{instance}.csv')))
  await until(() => contentOf(space.path('out/3.csv')))
  await Promise.all(copies.map((copy) => copy.stop()))
  await endless(['n\n5\n']).to(space.path('out/{instance}.csv'), { instance: 'web-7' }).run()
  const files = filesIn(space.path('out'))
  t.strictSame(Object.keys(files), ['0.csv', '1.csv', '2.csv', '3.csv', 'web-7.csv'])
  t.strictSame(Object.values(files).sort(), ['n\n1\n', 'n\n2\n', 'n\n3\n', 'n\n4\n', 'n\n5\n'])
})

t.test('a writer on another machine keeps the file until its heartbeat stops', async (t) => {
  const space = workspace(t)
  const claim = space.write('.o.csv.millrace/writer-1-0123456789abcdef.1.5-aa', '')
  const heartbeat = setInterval(() => utimesSync(claim, new Date(), new Date()), 200)
  const run = () => endless(['n\n1\n']).to(space.path('o.csv')).run()
  t.match(await refusalOf(run()), { message: /written by another run/ })
  clearInterval(heartbeat)
  await run()
  t.strictSame([space.read('o.csv'), space.list()], ['n\n1\n', ['o.csv']])
})

t.test('a writer that has been taken for dead writes no more', async (t) => {
  const space = workspace(t)
  mkdirSync(space.path('out'))
  const ended = refusalOf(flow().from('generate:orders', { rate: 100 }).to(space.path('out/o.csv')).run())
  await until(() => existsSync(space.path('out/o.csv')))
  const side = space.path('out/.o.csv.millrace')
  for (const claim of readdirSync(side)) rmSync(`${side}/${claim}`)
  t.match(await ended, { name: 'RunError', message: /lost the lock/ })
  t.equal(space.read('out/o.csv'), '')
})
