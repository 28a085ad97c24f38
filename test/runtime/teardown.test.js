import t from 'tap'
import { numberedCsv } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

/** Each ends a flow that has a file, a generator, workers, a metrics server and a file output under way. */
const endings = {
  'the end of the rows': ['done', `rows = 3; await port.to('discard').run(options)`],
  break: ['done', 'for await (const _ of port.rows(options)) break'],
  destroy: [
    'done',
    `const readable = port.toReadable(options); await once(readable, 'data'); await once(readable.destroy(), 'close')`,
  ],
  'a source that throws': [
    'RunError',
    `onRow = (n) => { if (n === 5000) throw new Error() }; await port.to('discard').run(options)`,
  ],
  'a sink that fails': ['RunError', 'await port.to(() => Promise.reject(new Error())).run(options)'],
  'a bad row': ['RunError', `await port.filter('1 / (n - 900) > 0').to('discard').run(options)`],
  'a refusal': ['FlowError', `await port.filter('n > 1 AND NOPE(n)').to('discard').run(options)`],
  'an abort in a stalled sink': ['AbortError', 'await port.to(() => new Promise(() => stop.abort())).run(options)'],
  'an abort in a retry': [
    'AbortError',
    `await port.map(() => { setTimeout(() => stop.abort()); throw new RetryableError() }).to('discard').run(options)`,
  ],
  'onProgress throwing': [
    'RunError',
    `await port.to('discard').run({ ...options, onProgress({ stages }) { if (stages[0].rowsIn) throw new Error() } })`,
  ],
}

const scriptOf = (ending) => `
  import { getEventListeners, once } from 'node:events'
  import { existsSync, readdirSync, readlinkSync } from 'node:fs'
  import { flow, RetryableError } from 'millrace'

  let [rows, onRow, open] = [Infinity, () => {}, false]
  async function* numbers() {
    try {
      open = true
      for (let n = 1; n <= rows; n++) yield onRow(n) ?? { n }
    } finally {
      open = false
    }
  }
  const stop = new AbortController()
  const options = { signal: stop.signal, threads: 2, chunkBytes: 256, metrics: 0, onProgress() {} }
  const both = flow()
  const port = both.from('in.csv').union(both.from(numbers()))
  port.to('out.csv.gz')

  const listeners = () => process.eventNames().map((name) => process.listenerCount(name)).reduce((a, b) => a + b)
  const before = listeners()
  const outcome = await (async () => { ${ending} })().then(() => 'done', (error) => error.name)
  const left = { outcome, open, listeners: listeners() - before + getEventListeners(stop.signal, 'abort').length }
  left.timers = process.getActiveResourcesInfo().filter((name) => name === 'Timeout').length
  const pathOf = (fd) => existsSync('/proc/self/fd/' + fd) ? readlinkSync('/proc/self/fd/' + fd) : ''
  left.files = existsSync('/proc/self/fd') ? readdirSync('/proc/self/fd').map(pathOf).filter((path) => path.includes('.csv')) : []
  left.temporaries = readdirSync('.').filter((name) => name.endsWith('.tmp'))
  console.log(JSON.stringify(left))`

t.jobs = 2

for (const [name, [outcome, ending]] of Object.entries(endings)) {
  t.test(`after ${name}, nothing is left and the process exits`, async (t) => {
    const space = workspace(t, { 'in.csv': numberedCsv(20_000), 'out.csv.gz': 'old' })
    const { stdout, ...end } = await space.script(scriptOf(ending))
    t.strictSame(end, { stderr: '', status: 0 })
    t.strictSame(JSON.parse(stdout), { outcome, open: false, listeners: 0, timers: 0, files: [], temporaries: [] })
    t.equal(space.read('out.csv.gz') === 'old', name !== 'the end of the rows', 'only a whole run publishes')
  })
}

t.test('process.exit in the middle of a run leaves no temporary file', async (t) => {
  const space = workspace(t)
  const script = `import { flow } from 'millrace'; await flow().from([{ n: 1 }]).map(() => process.exit(7)).to('out.csv').run()`
  t.equal((await space.script(script)).status, 7)
  t.strictSame(space.list(), ['script.mjs'])
})
