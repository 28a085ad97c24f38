import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import t from 'tap'
import { root, workspace } from './support/workspace.js'

/** What each part may import, besides itself and whatever those parts may. */
const below = {
  data: [],
  expression: ['data'],
  component: ['expression'],
  plan: ['component', 'catalog'],
  runtime: ['plan'],
  metrics: ['runtime'],
  jobs: ['api'],
  console: ['metrics'],
  api: ['console'],
  load: ['api', 'jobs'],
  index: ['load'],
  testing: ['load', 'connectors'],
  'console/editing': ['load'],
  drawing: ['jobs'],
  cli: ['console/editing', 'drawing'],
  connectors: ['component'],
  operators: ['component'],
  catalog: [],
}

const reachOf = (part) => [part, ...(below[part] ?? []).flatMap(reachOf)]
const partOf = (path) => /^(?:lib\/)?(console\/editing|[^/.]+)/.exec(path)[1]

const imports = ['lib', 'connectors', 'operators']
  .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    Array.from(
      readFileSync(join(root, file), 'utf8').matchAll(/\b(from |import |import\(\s*)'(\.[^']+)'/g),
      ([, how, path]) => ({
        file,
        target: join(dirname(file), path),
        dynamic: how.includes('('),
      }),
    ),
  )

t.test('imports run one way, and only the catalog names an operator or a connector', async (t) => {
  t.ok(imports.length > 500)
  const allowed = ({ file, target, dynamic }) =>
    partOf(file) === 'catalog' ? dynamic : reachOf(partOf(file)).includes(partOf(target))
  t.strictSame(
    imports.filter((each) => !allowed(each)).map(({ file, target }) => `${file} imports ${target}`),
    [],
  )
})

t.test('a flow loads only the packages that it uses', async (t) => {
  const space = workspace(t, {
    'in.csv': 'n\n1\n',
    'hooks.mjs': `import { appendFileSync } from 'node:fs'
      export function load(url, context, next) {
        appendFileSync('imported', url + '\\n')
        return next(url, context)
      }`,
  })
  const { stdout } = await space.script(`import { readFileSync } from 'node:fs'
    import { createRequire, register } from 'node:module'
    const required = () => Object.keys(createRequire(import.meta.url).cache)
    const before = required().length
    register('./hooks.mjs', import.meta.url)
    const { flow } = await import('millrace')
    await flow().from('in.csv').filter('n > 0').to('out.csv').run()
    console.log(readFileSync('imported', 'utf8'), required().slice(before).join('\\n'))`)
  t.strictSame([...new Set(stdout.match(/(?<=node_modules\/)[^/]+/g))], [])
})
