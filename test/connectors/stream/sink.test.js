import { once } from 'node:events'
import { createWriteStream } from 'node:fs'
import { PassThrough, Writable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { flow } from 'millrace'
import t from 'tap'
import { endOf, failureOf, numbered, numberedCsv, numbersOf } from '../../support/flows.js'
import { cli, workspace } from '../../support/workspace.js'

const rows = (count) => flow().from(numbered(count))

t.test('a Writable gets bytes or objects, and is ended', async (t) => {
  const [bytes, objects] = [new PassThrough(), new PassThrough({ objectMode: true })]
  const port = rows(5000)
  port.to(bytes)
  const [csv, array] = await Promise.all([text(bytes), objects.toArray(), port.to(objects).run()])
  t.equal(csv, numberedCsv(5000))
  t.strictSame(numbersOf(array), numbersOf(numbered(5000)))
})

t.test('it may keep the bytes that it is given', async (t) => {
  const [space, kept] = [workspace(t, { 'in.csv': numberedCsv(5000) }), []]
  const keeper = new Writable({ write: (bytes, _encoding, done) => kept.push(bytes) && done() })
  await flow().from(space.path('in.csv')).to(keeper).run({ chunkBytes: 64 })
  t.equal(String(Buffer.concat(kept)), numberedCsv(5000))
})

t.test('a function gets rows in order, one call at a time, and the run waits for the last', async (t) => {
  const got = []
  let calls = 0
  async function sink(some) {
    if (++calls > 1) throw new Error('calls overlap')
    await nextTurn()
    got.push(...numbersOf(some))
    calls--
  }
  await rows(5000).to(sink).run()
  t.strictSame(got, numbersOf(numbered(5000)))
})

t.test('a failed run destroys the stream, so its reader cannot take a part for the whole', async (t) => {
  const stream = new PassThrough()
  const [read] = await Promise.all([
    failureOf(text(stream)),
    failureOf(rows(9).filter('1 / (9 - n) > 0').to(stream).run()),
  ])
  t.match(read.message, /division by zero/)
})

const failing = {
  'in a write': () => new Writable({ write: (_bytes, _encoding, done) => done(new Error('broken')) }),
  'as it ends': () =>
    new Writable({ write: (_bytes, _encoding, done) => done(), final: (done) => done(new Error('broken')) }),
  'by closing early': () =>
    new Writable({
      write() {
        this.destroy()
      },
    }),
  'by being closed already': () => new PassThrough().destroy(),
  'before the run starts': (space) => createWriteStream(space.path('no/such/folder.csv')),
}
for (const [name, make] of Object.entries(failing)) {
  t.test(`a stream that fails ${name} fails the run, and no file is published`, async (t) => {
    const [space, port] = [workspace(t), rows(3)]
    port.to(space.path('out.csv'))
    const built = port.to(make(space), { id: 'stream' })
    await sleep(20)
    t.match(await failureOf(built.run()), { stage: 'stream', message: /broken|closed before|ENOENT/ })
    t.strictSame(space.list(), [])
  })
}

const intoClosedPipe = {
  'the command': [cli, 'filter', 'n > 0', 'in.csv', '--reject', 'no.csv'],
  'the library': [
    '--input-type=module',
    '-e',
    `(await import('millrace')).flow().from('in.csv').to(process.stdout).run()`,
  ],
}
for (const [name, args] of Object.entries(intoClosedPipe)) {
  t.test(`a closed pipe ends ${name} quietly`, async (t) => {
    const space = workspace(t, { 'in.csv': numberedCsv(500_000) })
    const child = space.start(args)
    const ended = endOf(child)
    await once(child.stdout, 'data')
    child.stdout.destroy()
    t.strictSame(await ended, { stderr: '', status: 0 })
    t.strictSame(space.list(), ['in.csv'])
  })
}

t.test('standard output stays open for what follows', async (t) => {
  const script = `import { flow } from 'millrace'
    for (let n = 0; n < 12; n++) await flow().from([{ n }]).to('-', { header: false }).run()`
  t.strictSame(await workspace(t).script(script), { stdout: numberedCsv(11).replace('n', '0'), stderr: '', status: 0 })
})
