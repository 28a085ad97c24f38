import { load } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const space = workspace(t, { 'jobs/in.csv': 'n,code\n1,007\n2,7\n' })
const jobOf = (text) => load(space.write('jobs/job.yaml', text))

async function rowsOf(head, stages, params) {
  const out = collect()
  const job = await jobOf(`${head}\nflow:\n- from: in.csv\n${stages}\n- { id: out, to: discard }`)
  await job.run({ params, replace: { out } })
  return out.rows
}
const parameter = async (declaration, params) =>
  (await rowsOf(`params:\n  p: ${declaration}`, '- derive: { p: ":p" }', params))[0].p

t.test('paths start from the folder of the job, and take parameters and the environment', async (t) => {
  process.env.MILLRACE_TEST_NAME = 'env'
  const job = await jobOf(`params: { day: monday, count: 2 }
errors: \${day}-errors.csv
flow:
  - from: generate:orders
    rows: \${count}
  - to: out/\${day}-\${env.MILLRACE_TEST_NAME}.csv`)
  await job.run({ params: { day: 'friday', count: '3' } })
  t.equal(space.read('jobs/out/friday-env.csv').split('\n').length, 5)
  t.match(space.read('jobs/friday-errors.csv'), /^stage,/)
  t.match(job.toJSON().flow[1].to, /\$\{env/, 'toJSON shows no value')
})

t.test('a stage reads the one above, and below a sink, what the sink reads', async (t) => {
  t.strictSame(await rowsOf('', '- filter: n = 2\n- to: discard'), [{ n: '2', code: '7' }])
})

t.test('input names ports, in any order of stages, and a list is their union', async (t) => {
  const stages = [
    '- { id: two, filter: n = 2 }',
    '- { id: both, input: [two, one], filter: n > 0 }',
    '- { id: one, input: two.reject, filter: n = 1 }',
    '- { input: both, filter: n > 0 }',
  ]
  t.strictSame((await rowsOf('', stages.join('\n'))).map(({ n }) => n).sort(), ['1', '2'])
})

t.test('text given for a parameter is read as its type, or as its default is', async (t) => {
  t.equal(await parameter('5', { p: '6' }), 6)
  t.equal(await parameter('5', { p: '6.50' }), '6.50')
  t.equal(await parameter('abc', { p: '06' }), '06')
  t.equal(await parameter('true', { p: 'false' }), false)
  t.equal(await parameter('{ type: date }', { p: '2024-02-29' }), '2024-02-29')
  t.equal((await rowsOf('params: { among: [1] }', '- filter: n IN (:among)', { among: '1,2' })).length, 2)
})

t.test('a default may come from the environment', async (t) => {
  process.env.MILLRACE_TEST_COUNT = '12'
  t.equal(await parameter(`{ type: int, default: "\${env.MILLRACE_TEST_COUNT}" }`), 12)
  t.equal(await parameter(`\${env.MILLRACE_TEST_UNSET}`, { p: 'given' }), 'given')
  t.match((await failureOf(parameter(`\${env.MILLRACE_TEST_UNSET}`))).message, /job.yaml:2:3: the environment has no/)
})

t.test('numbers that YAML would change keep their digits', async (t) => {
  t.equal(await parameter('007'), '007')
  t.equal(await parameter('9007199254740993'), 9007199254740993n)
  t.equal(await parameter('0.12345678901234567891'), '0.12345678901234567891')
  t.equal(await parameter('NO'), 'NO')
})

t.test('anchors, a byte order mark and any line ends are read', async (t) => {
  const job = await jobOf('\ufeffflow:\r\n- from: in.csv\r\n- filter: &big n > 1\r- filter: *big\r\n- to: discard\r\n')
  t.equal((await job.run()).stages.at(-1).rowsIn, 1)
})

t.test('a file that is no job is refused', async (t) => {
  const refusals = [
    [() => load(space.path('nope.yaml')), /there is no such file/],
    [() => load(space.folder), /is a folder/],
    [() => jobOf(''), /is not a job file/],
    [() => jobOf(Buffer.from('name: caf\xe9', 'latin1')), /is not UTF-8/],
    [() => jobOf(' '.repeat(9 << 20)), /larger than the 8 MiB/],
  ]
  for (const [loading, message] of refusals) t.match(await failureOf(loading()), { name: 'FlowError', message })
})
