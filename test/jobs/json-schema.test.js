import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import t from 'tap'
import { parse } from 'yaml'
import { root } from '../support/workspace.js'

const schema = createRequire(import.meta.url)('millrace/job.schema.json')
const accepts = new Ajv({ strict: false, validateFormats: false }).compile(schema)

const textsIn = (folder, extension) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => name.endsWith(extension))
    .map((name) => readFileSync(join(root, folder, name), 'utf8'))

t.test('the shipped schema accepts every job of the manual and the examples', async (t) => {
  const blocks = textsIn('docs', '.md').flatMap((page) =>
    Array.from(page.matchAll(/^```yaml.*\n([^`]*)```/gm), ([, text]) => text),
  )
  const jobs = [...blocks, ...textsIn('examples', '.yaml')].filter((text) => /^(flow|steps):/m.test(text))
  t.ok(jobs.length > 10)
  t.strictSame(
    jobs.flatMap((text) => (accepts(parse(text)) ? [] : { text, fault: accepts.errors[0] })),
    [],
  )
})

t.test('it refuses the slips that an editor should mark', async (t) => {
  const slips = [
    { filter: 'n > 1', kep: false },
    { filter: 'n > 1', keep: 'no' },
    { lookup: 'a.csv', onMiss: 'drop' },
    { from: 'a.csv', dateOrder: 'ymd?' },
    { to: 'a.csv', maxFiles: 'many' },
  ]
  for (const stage of slips) t.notOk(accepts({ flow: [stage] }), JSON.stringify(stage))
  const command = ['true']
  const steps = [
    { comand: command },
    { command: 'gzip out.csv' },
    { command, sql: 'SELECT 1', connection: 'dw' },
    { command, retry: { time: 2 } },
    { command, transaction: false },
    { sql: 'SELECT 1' },
    { flow: [slips[0]] },
  ]
  for (const step of steps) t.notOk(accepts({ steps: [step] }), JSON.stringify(step))
  const job = { steps: [{ command }] }
  t.ok(accepts(job))
  for (const top of [{ flow: [] }, { state: 1 }, { schedule: { cron: '@daily', zone: 'UTC' } }, { tasks: { a: {} } }]) {
    t.notOk(accepts({ ...job, ...top }), JSON.stringify(top))
  }
  t.notOk(accepts({ flows: [] }))
})

t.test('every option of a job, a step and a task has a description', async (t) => {
  const { step, task } = schema.definitions
  const holders = [
    schema,
    step,
    ...step.allOf.map((form) => form.else),
    ...task.anyOf.slice(1).map(({ anyOf }) => anyOf[0]),
  ]
  const options = holders.flatMap(({ properties }) => Object.entries(properties)).filter(([, form]) => form !== true)
  t.ok(options.length > 50)
  t.strictSame(
    options.filter(([, { description }]) => !description),
    [],
  )
})
