import { spawnSync } from 'node:child_process'
import { flow } from 'millrace'
import { Counter, Registry, register } from 'prom-client'
import t from 'tap'
import { failureOf, numbered, numberedCsv, ticks, until } from '../support/flows.js'
import { needs } from '../support/needs.js'

function gate() {
  let open
  const opened = new Promise((resolve) => {
    open = resolve
  })
  return { open, opened }
}

/** Starts a flow with a server on a free port. */
async function served(built, options) {
  const told = []
  const ended = built.run({ metrics: 0, onProgress: (progress) => told.push(progress), ...options })
  const url = await until(() => told[0]?.metricsUrl)
  async function get(path) {
    const response = await fetch(new URL(path, url))
    return { status: response.status, body: await response.text() }
  }
  return { url, ended, get }
}

const countsIn = (scrape) =>
  scrape
    .split('\n')
    .filter((line) => /^millrace_(rows|bytes)_/.test(line))
    .sort()

/** The same lines, from a report. */
function countsOf({ name, stages }) {
  const lines = stages.flatMap(({ id, verb, rowsIn, rowsOut, dropped, bytes }) => {
    const line = (series, label, value) =>
      `millrace_${series}_total{flow=${JSON.stringify(name)},stage="${id}"${label}} ${value}`
    const byPort = (series, counts) =>
      Object.entries(counts).map(([port, rows]) => line(series, `,port="${port}"`, rows))
    const moved = bytes === undefined ? [] : [line('bytes', `,direction="${verb === 'from' ? 'in' : 'out'}"`, bytes)]
    return [line('rows_in', '', rowsIn), ...byPort('rows_out', rowsOut), ...byPort('rows_dropped', dropped), ...moved]
  })
  return lines.sort()
}

t.test('a live scrape has the counts of the report, and promtool accepts it', async (t) => {
  const { open, opened } = gate()
  async function* pipe() {
    yield `${numberedCsv(1000)}x\n`
    await opened
  }
  const rows = flow('a "live" one', { errors: 'discard' }).from(pipe(), { format: 'csv', id: 'in' })
  const { url, ended, get } = await served(rows.route(['n % 2 = 0', 'n % 3 = 0']).to('/dev/null', { id: 'out' }))
  t.match(url, /^http:\/\/127.0.0.1:\d+\/metrics$/)
  const scrape = await until(async () => {
    const { body } = await get('/metrics')
    return body.includes('stage="out",port="out"} 833') && body
  })
  open()
  t.strictSame(countsIn(scrape), countsOf(await ended))
  for (const name of ['busy_seconds_total', 'backpressure_seconds_total']) t.match(scrape, `millrace_${name}{`)
  await t.rejects(get('/metrics'), 'the server ends with the run')

  if (!needs(t, { program: 'promtool', debianPackage: 'prometheus' })) return
  const { status, stdout, stderr } = spawnSync('promtool', ['check', 'metrics'], { input: scrape, encoding: 'utf8' })
  t.strictSame({ status, said: stdout + stderr }, { status: 0, said: '' })
})

t.test('/readyz is true from binding until the drain, and /healthz though a sink is down', async (t) => {
  const [binding, writing, stop] = [gate(), gate(), new AbortController()]
  const source = ticks()
  const slowToOpen = { ...source, open: () => binding.opened.then(source.open) }
  let stalled = false
  function sink() {
    stalled = true
    return writing.opened
  }
  const { ended, get } = await served(
    flow({ use: [slowToOpen] })
      .from('ticks')
      .to(sink),
    { signal: stop.signal },
  )
  const statuses = async () => [(await get('/healthz')).status, (await get('/readyz?full')).status]
  t.strictSame(await statuses(), [200, 503])
  binding.open()
  await until(() => stalled)
  t.strictSame(await statuses(), [200, 200])
  stop.abort()
  t.strictSame(await statuses(), [200, 503])
  t.equal((await get('/')).status, 404)
  writing.open()
  t.equal((await ended).status, 'done')
})

t.test('/healthz fails while a function has not returned for five minutes', async (t) => {
  const { open, opened } = gate()
  let isCalled = false
  async function hang(row) {
    isCalled = true
    await opened
    return row
  }
  const { ended, get } = await served(flow().from(numbered(1)).map(hang).to('discard'))
  await until(() => isCalled)
  t.equal((await get('/healthz')).status, 200)
  const later = performance.now() + 301_000
  const { restore } = t.capture(performance, 'now', () => later)
  t.strictSame(await get('/healthz'), { status: 503, body: 'stuck\n' })
  restore()
  open()
  t.equal((await ended).status, 'done')
})

t.test('a port that is taken, or no address at all, is refused', async (t) => {
  const { open, opened } = gate()
  const built = flow()
    .from(numbered(1))
    .to(() => opened)
  const { url, ended } = await served(built)
  t.match(await failureOf(built.run({ metrics: new URL(url).host })), { name: 'FlowError', message: /EADDRINUSE/ })
  t.match(await failureOf(built.run({ metrics: 70_000 })), { name: 'FlowError', message: /is not an address/ })
  open()
  await ended
})

t.test('in a registry of the user’s, flows stand side by side and runs add up', async (t) => {
  const metrics = new Registry()
  new Counter({ name: 'mine_total', help: 'Mine.', registers: [metrics] }).inc()
  const run = (name) => flow(name).from(numbered(5), { id: 'in' }).to('discard').run({ metrics })
  await Promise.all([run('a'), run('a'), run('b')])
  await metrics.metrics()
  await run('a')
  const scrape = await metrics.metrics()
  const lines = [
    'mine_total 1',
    'millrace_rows_in_total{flow="a",stage="in"} 15',
    'millrace_rows_in_total{flow="b",stage="in"} 5',
    'millrace_checkpoint_duration_seconds_count{flow="a"} 3',
  ]
  for (const line of lines) t.match(scrape, `${line}\n`)
  t.strictSame(register.getMetricsAsArray(), [], 'the global registry is left alone')

  metrics.clear()
  await run('a')
  t.match(await metrics.metrics(), 'millrace_rows_in_total{flow="a",stage="in"} 5\n')
})
