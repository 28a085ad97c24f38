// Random flows against a model that takes one row at a time.
import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { flow } from '../../dist/lib/index.js'
import { Scheduler } from '../../dist/lib/runtime/scheduler.js'
import { Thread } from '../../dist/lib/runtime/worker-pool.js'
import { property } from '../data/property.js'
import { until } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const words = ['a', 'é€😀', '"x,y"', '"two\nlines"', '"\n1,2,3\n"', '"say ""hi"""']

const record = fc.oneof(
  { weight: 20, arbitrary: fc.record({ n: fc.integer({ min: 0, max: 30 }), word: fc.constantFrom(...words) }) },
  fc.constant({ n: 'x', word: 'a' }),
  fc.constant({ malformed: true }),
)
const divisor = fc.integer({ min: 2, max: 5 })
const step = fc.record({
  verb: fc.constantFrom('filter', 'function', 'derive', 'map', 'route', 'once'),
  a: divisor,
  b: divisor,
})

function numberOf({ n }) {
  if (n === 'x') throw new Error('not a number')
  return Number(n)
}
const passIf = (met, row) => [[met ? 'out' : 'reject', row]]

function routed(once) {
  return {
    add: (rows, { a, b }, id) => rows.route([`n % ${a} > 0`, `n % ${b} > 0`], { id, once }),
    model(row, { a, b }) {
      const links = [a, b].filter((each) => numberOf(row) % each > 0).slice(0, once ? 1 : 2)
      return links.length > 0 ? links.map(() => ['out', row]) : [['reject', row]]
    },
  }
}

/** For each verb, how the builder adds it, and the ports and rows that the model makes of one row. */
const verbs = {
  filter: {
    add: (rows, { a }, id) => rows.filter(`n % ${a} > 0`, { id }),
    model: (row, { a }) => passIf(numberOf(row) % a > 0, row),
  },
  function: {
    add: (rows, { a }, id) => rows.filter((row) => numberOf(row) % a > 0, { id }),
    model: (row, { a }) => passIf(numberOf(row) % a > 0, row),
  },
  derive: {
    add: (rows, { a }, id) => rows.derive({ n: `n + 1000 % (n - ${a})` }, { id }),
    model(row, { a }) {
      if (numberOf(row) === a) throw new Error('division by zero')
      return [['out', { ...row, n: row.n + (1000 % (row.n - a)) }]]
    },
  },
  map: {
    add: (rows, { a }, id) => rows.map(async (row) => ({ ...row, n: numberOf(row) + a }), { id }),
    model: (row, { a }) => [['out', { ...row, n: numberOf(row) + a }]],
  },
  route: routed(false),
  once: routed(true),
}
const hasReject = ({ verb }) => verb !== 'derive' && verb !== 'map'

const textOf = ({ malformed, id, n, word }) => (malformed ? `${id}` : `${id},${n},${word}`)

/** What each port of interest should get, and every failure in the order of its rows. */
function model(records, steps) {
  const files = {
    out: '',
    ...Object.fromEntries(steps.flatMap((each, at) => (hasReject(each) ? [[`s${at}`, '']] : []))),
  }
  const failures = []
  let position = 2
  function send(row, at) {
    if (at === steps.length) files.out += `${textOf(row)}\n`
    else
      for (const [port, made] of attempt(row, at)) {
        if (port === 'out') send(made, at + 1)
        else files[`s${at}`] += `${textOf(made)}\n`
      }
  }
  function attempt(row, at) {
    try {
      return verbs[steps[at].verb].model(row, steps[at])
    } catch {
      failures.push({ stage: `s${at}`, position })
      return []
    }
  }
  for (const row of records) {
    if (row.malformed) failures.push({ stage: 'in', position })
    else send(row, 0)
    position += textOf(row).split('\n').length
  }
  return { files, failures }
}

function build(space, steps, errors) {
  let rows = flow({ errors }).from(space.path('in.csv'), { id: 'in', delimiter: ',', skip: 0 })
  for (const [at, each] of steps.entries()) {
    rows = verbs[each.verb].add(rows, each, `s${at}`)
    if (hasReject(each)) rows.reject.to(space.path(`s${at}.csv`))
  }
  return rows.to(space.path('out.csv'))
}

// An input this small would be over before a worker had started, so the main thread is made to wait for one.
const workerChunks = t.capture(Thread.prototype, 'process', Thread.prototype.process)
const { run } = Scheduler.prototype
Scheduler.prototype.run = async function* (...args) {
  const { pool, job } = this
  if (job.order) await until(() => pool.threads.every((thread) => thread.hasRoomFor(job.order)))
  yield* run.apply(this, args)
}

const space = workspace(t)
const byStage = (failures) =>
  failures.map(({ stage, position }) => ({ stage, position })).sort((a, b) => a.stage.localeCompare(b.stage))

async function check(drawn, steps, options) {
  const records = drawn.map((row, id) => ({ ...row, id }))
  space.write('in.csv', ['id,n,word', ...records.map(textOf), ''].join('\n'))
  const { files, failures } = model(records, steps)
  const errors = []
  await build(space, steps, async (rows) => errors.push(...rows)).run(options)
  for (const [name, rows] of Object.entries(files)) {
    assert.equal(space.read(`${name}.csv`).replace(/^id,n,word\n/, ''), rows, name)
  }
  assert.deepEqual(byStage(errors), byStage(failures))
  if (failures.length === 0) return
  const message = new RegExp(`^stage "${failures[0].stage}": .*in.csv:${failures[0].position}: `)
  await assert.rejects(build(space, steps).run(options), { message })
}

const flows = (minLength) => [
  fc.array(record, { minLength, maxLength: 150, size: 'max' }),
  fc.array(step, { maxLength: 4 }),
]
const settings = (threads, most) => fc.record({ threads, chunkBytes: fc.integer({ min: 1, max: most }) })

property(t, 'any chunk size gives what the model does', [...flows(0), settings(fc.constant(1), 3000)], check, 60)
property(t, 'and any number of threads', [...flows(100), settings(fc.constantFrom(2, 3), 40)], check, 6)

t.test('workers took part', async (t) => t.ok(workerChunks.calls.length > 100))
