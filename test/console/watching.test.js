import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { flow, load } from 'millrace'
import t from 'tap'
import { workspace } from '../support/workspace.js'
import { clientOf, startCommand } from './support.js'

/** Starts a run, and gives a client of its console. */
async function watched(t, built, options) {
  const stop = new AbortController()
  let ended
  const url = await new Promise((onAddress, reject) => {
    ended = built.run({ ...options, signal: stop.signal, console: { onAddress } })
    ended.catch(reject)
  })
  t.teardown(() => {
    stop.abort()
    return ended.catch(() => {})
  })
  return { ...clientOf(url), ended, stop: () => stop.abort() }
}

t.test('a running flow is shown, and cannot be changed', async (t) => {
  const orders = flow('orders', { errors: 'discard' })
  orders
    .from('generate:orders', { id: 'in', rate: 1000 })
    .derive({ third: '1 / (order_id % 3)' }, { id: 'divide' })
    .to((rows) => sleep(rows.length), { id: 'slow', label: 'Slow sink' })
  const { call, send, until, rows, stop, ended } = await watched(t, orders)

  const view = await call('view')
  t.match(view, { name: 'orders', editing: undefined, drawing: { nodes: { 2: { id: 'slow', label: 'Slow sink' } } } })
  for (const name of ['edit', 'save', 'start', 'stop', 'check', 'tryExpression', 'readRules', 'saveRules']) {
    t.equal((await send(`/api/${name}`, { body: '{}' })).status, 404)
  }
  const { flows } = await until(({ flows: [each] }) => each.bottleneck === 'slow' && each.history.length > 0)
  t.match(flows[0], { kind: 'run', status: 'running', stages: { 1: { id: 'divide', rowsOut: { error: Number } } } })
  t.match((await rows('divide', 'error'))[0], ['divide', String, /division by zero/, 'generate:orders', '3'])
  t.match(await call('profile', { at: { stage: 'in', port: 'out' } }), {
    profile: { columns: [{ name: 'order_id', min: 1 }] },
  })

  const last = until(({ flows }) => flows[0].status === 'done')
  await rows('in')
  stop()
  const [report, live] = await Promise.all([ended, last])
  t.equal(live.flows[0].rows, report.stages[0].rowsIn, 'the page gets the closing counts')
  await t.rejects(call('view'), { code: 'ECONNREFUSED' })
})

t.test('samples stay small, and follow the rows when asked to', async (t) => {
  const { call, until } = await watched(t, flow().from('generate:orders', { id: 'in', rate: 20_000 }).to('discard'))
  const sample = (fresh) => call('rows', { at: { stage: 'in', port: 'out' }, fresh })
  const { flows } = await until(({ flows }) => flows[0].rows > 1000)
  t.match(await sample(true), { sampled: 200, rows: { 0: ['1'], 199: ['200'] } })
  let later = await sample(false)
  while (Number(later.rows[0][0]) <= 200) later = await sample(false)
  t.ok(Number(later.rows[0][0]) > flows[0].rows && later.sampled <= 200)
})

t.test('samples come from workers too, and watching changes no output', async (t) => {
  const space = workspace(t, {
    'in.csv': `n,text\n${Array.from({ length: 60_000 }, (_, n) => `${n},"a ""${n}"""\n`).join('')}`,
  })
  let release
  const released = new Promise((resolve) => {
    release = resolve
  })
  const build = (name, wait) => {
    const late = flow().from(space.path('in.csv')).filter('n >= 59990', { id: 'late' })
    late.reject.to(space.path(name))
    return late.to(() => wait)
  }
  const options = { threads: 3, chunkBytes: 512 }
  const { until, rows, ended } = await watched(t, build('watched.csv', released), options)
  await until(({ flows }) => flows[0].stages[1]?.rowsOut.out > 0)
  t.strictSame((await rows('late'))[0], ['59990', 'a "59990"'])
  t.strictSame(
    (await rows('late', 'reject')).map(([n]) => Number(n)),
    [...Array(200).keys()],
  )
  release()
  await Promise.all([ended, build('plain.csv').run()])
  t.equal(space.read('watched.csv'), space.read('plain.csv'))
})

t.test('a console that cannot open refuses the run', async (t) => {
  const run = (options) =>
    flow()
      .from([{ n: 1 }])
      .to('discard')
      .run(options)
  await t.rejects(run({ console: true }), { name: 'FlowError', message: /nothing would learn its address/ })
  await t.rejects(run({ console: '0.0.0.0:80' }), { name: 'FlowError', message: /expected true, a port/ })
  await t.rejects(run({ console: 70_000, onLog() {} }), { name: 'FlowError', message: /from 0 to 65535/ })
  const logged = []
  await run({ console: true, onLog: (entry) => logged.push(entry) })
  t.match(logged, [{ url: /^http:\/\/127\.0\.0\.1:\d+\/\?token=/ }])
})

t.test('run --console follows the steps of a job', async (t) => {
  const space = workspace(t, {
    'job.yaml': `steps:
  - { id: first, flow: [{ from: 'generate:orders?rows=7' }, { to: discard }] }
  - { id: second, flow: [{ id: in, from: 'generate:orders?rate=100' }, { to: discard }] }
`,
  })
  const { url, child, exited } = await startCommand(t, space, ['run', 'job.yaml', '--console', '--quiet'])
  const { call, until } = clientOf(url)
  const live = await until(({ flows }) => flows[1]?.rows > 0)
  t.match(live, {
    flows: [{ step: 'first', status: 'done', rows: 7 }],
    steps: [{ status: 'done' }, { status: 'running' }],
  })
  t.match(await call('view', { step: 'second' }), { steps: { length: 2 }, drawing: { nodes: [{ id: 'in' }] } })
  child.kill('SIGTERM')
  t.not((await exited)[0], null)
})

t.test('a watched job shows no secret, and keeps its own steps apart from those of a job that it queues', async (t) => {
  const space = workspace(t, {
    'job.yaml': `params: { password: param-secret }
steps:
  - id: copy
    flow:
      - from: generate:orders?rows=7
      - { id: tell, derive: { said: ':password' } }
      - to: discard
  - { id: next, queue: next.yaml }
`,
    'next.yaml': `steps: [{ id: copy, flow: [{ from: 'generate:orders?rate=100' }, { to: discard }] }]`,
  })
  const progress = new EventEmitter()
  const isQueuedRunning = once(progress, 'queued')
  const onProgress = ({ stages }) => stages[0]?.rowsIn > 7 && progress.emit('queued')
  const { call, until, rows, heard } = await watched(t, await load(space.path('job.yaml')), { onProgress })
  await isQueuedRunning
  t.match(await until(() => true), { flows: [{ step: 'copy', rows: 7 }], steps: [{ status: 'done' }, { id: 'next' }] })
  t.equal((await rows('tell', 'out', 'copy'))[0].at(-1), '***')
  await call('view')
  await call('profile', { step: 'copy', at: { stage: 'tell', port: 'out' } })
  t.notMatch(heard.join(), 'param-secret')
})

t.test('a flow with no console loads none of it', async (t) => {
  const { stdout } = await workspace(t).script(`import { Session } from 'node:inspector'
    import { flow } from 'millrace'
    const session = new Session()
    let loaded = ''
    session.connect()
    session.on('Debugger.scriptParsed', ({ params: { url, scriptId } }) => {
      if (url.includes('dist/bundle/')) {
        session.post('Debugger.getScriptSource', { scriptId }, (_, script) => (loaded += script.scriptSource))
      }
    })
    session.post('Debugger.enable')
    for (const option of [false, true]) {
      await flow().from('generate:orders').to('out.csv').run({ console: option, onLog() {} })
      console.log(loaded.includes('dist/lib/console/'))
    }`)
  t.equal(stdout, 'false\ntrue\n')
})
