import { existsSync } from 'node:fs'
import t from 'tap'
import { endOf, until } from '../support/flows.js'
import { cli, workspace } from '../support/workspace.js'

const job = 'flow:\n- from: generate:orders\n  rate: 500\n- to: out.csv\n'

t.jobs = 2

for (const signal of ['SIGTERM', 'SIGINT']) {
  t.test(`${signal} makes an endless flow drain, commit and exit 0`, async (t) => {
    const space = workspace(t, { 'job.yaml': job })
    const child = space.start([cli, 'run', 'job.yaml', '--report', 'report.json', '--quiet'])
    const ended = endOf(child)
    await until(() => existsSync(space.path('out.csv')) && space.read('out.csv').length > 2000)
    child.kill(signal)
    t.strictSame(await ended, { stderr: '', status: 0 })
    const { status, stages } = JSON.parse(space.read('report.json'))
    t.strictSame([status, stages[0].rowsIn], ['done', space.read('out.csv').split('\n').length - 2])
  })
}

t.test('--drain-timeout fails a drain that hangs', async (t) => {
  const space = workspace(t, {
    'job.yaml': 'flow:\n- from: generate:orders\n  rate: 500\n- map: ./stall.mjs\n  threads: 1\n- to: out.csv\n',
    'stall.mjs': `import { writeFileSync } from 'node:fs'
      export default () => new Promise(() => writeFileSync('stalled', ''))`,
  })
  const child = space.start([cli, 'run', 'job.yaml', '--drain-timeout', '200ms', '--quiet'])
  const ended = endOf(child)
  await until(() => existsSync(space.path('stalled')))
  child.kill('SIGTERM')
  t.match(await ended, { stderr: /did not drain within 0\.2 s/, status: 1 })
})

t.test('a second signal ends a drain that hangs', async (t) => {
  const space = workspace(t, {
    'script.mjs': `import { flow, shutdownSignal } from 'millrace'
      import { writeFileSync } from 'node:fs'
      const signal = shutdownSignal()
      signal.onabort = () => writeFileSync('draining', '')
      const stall = () => new Promise(() => writeFileSync('stalled', ''))
      setInterval(() => {}, 1000)
      await flow().from('generate:orders', { rate: 10 }).to(stall).run({ signal })`,
  })
  const child = space.start(['script.mjs'])
  const ended = endOf(child)
  for (const sign of ['stalled', 'draining']) {
    await until(() => existsSync(space.path(sign)))
    child.kill('SIGTERM')
  }
  t.equal((await ended).status, 'SIGTERM')
})

t.test('the library listens for no signal and prints nothing of its own', async (t) => {
  const script = `import { flow } from 'millrace'
    const listeners = () => process.listenerCount('SIGTERM') + process.listenerCount('SIGINT')
    const before = listeners()
    const look = () => console.log(listeners() - before)
    await flow().from(['a title\\n\\nn,m\\n1,2\\n'], { format: 'csv' }).to(look).run({ metrics: 0 })`
  t.strictSame(await workspace(t).script(script), { stdout: '0\n', stderr: '', status: 0 })
})
