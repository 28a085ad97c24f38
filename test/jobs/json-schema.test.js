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
  t.notOk(accepts({ flows: [] }))
})
