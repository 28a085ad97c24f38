// The package as users get it: packed, and installed far from the checkout with only what it declares.
import { execFile } from 'node:child_process'
import { cpSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import t from 'tap'
import { root, workspace } from './support/workspace.js'

const COUNT_LARGE = `flow().from('orders.csv').filter('total >= 500').toArray().then((rows) => console.log(rows.length))`

const project = workspace(t, {
  'package.json': '{ "type": "module" }',
  'esm.mjs': `import { flow } from 'millrace'\n${COUNT_LARGE}`,
  'common.cjs': `const { flow } = require('millrace')\n${COUNT_LARGE}`,
  'typed.ts': `import { flow } from 'millrace'\n${COUNT_LARGE}`,
})
rmSync(project.path('node_modules/millrace'))
for (const name of ['orders.csv', 'orders.yaml']) cpSync(join(root, 'examples', name), project.path(name))

const { NODE_OPTIONS: _, ...env } = process.env
const run = (program, ...args) => promisify(execFile)(program, args, { cwd: project.folder, env })
const tool = (name) => join(root, 'node_modules/.bin', name)

t.setTimeout(300_000)
const packed = await run('npm', 'pack', root, '--ignore-scripts', '--json')
const [{ filename: tarball }] = JSON.parse(packed.stdout)
await run('npm', 'install', '--prefer-offline', '--no-audit', '--ignore-scripts', tarball, '@types/node@20')

t.jobs = 2

t.test('no package has a script to run at install', async (t) => {
  const { packages } = JSON.parse(project.read('package-lock.json'))
  t.same(
    Object.keys(packages).filter((name) => packages[name].hasInstallScript),
    [],
  )
})

t.test('the command runs the main job', async (t) => {
  await run('npx', '--no', 'millrace', 'run', 'orders.yaml')
  t.equal(project.read('out/large.csv').trimEnd().split('\n').length, 1 + 17)
})

t.test('every connector, format and verb finds its libraries', async (t) => {
  await run('npx', '--no', 'millrace', 'list')
  for (const name of ['a.parquet', 'a.xlsx', 'a.avro', 'sqlite:a.db?table=orders']) {
    await run('node_modules/.bin/millrace', 'convert', 'orders.csv', name)
    const { stdout } = await run('node_modules/.bin/millrace', 'convert', name, '-', '--output-format', 'jsonl')
    t.equal(stdout.trimEnd().split('\n').length, 40, name)
  }
})

t.test('it works from ESM, CommonJS and strict TypeScript', async (t) => {
  const lines = readFileSync(join(root, 'examples/orders.csv'), 'utf8').trimEnd().split('\n').slice(1)
  const large = lines.filter((line) => Number(/,([\d.]+),0\.\d\d,/.exec(line)[1]) >= 500)
  await run(
    tool('tsc'),
    '--strict',
    '--exactOptionalPropertyTypes',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    'typed.ts',
  )
  for (const script of ['esm.mjs', 'common.cjs', 'typed.js']) {
    t.match(await project.node([script]), { stdout: `${large.length}\n`, status: 0 }, script)
  }
})

t.test('publint and arethetypeswrong find nothing', async (t) => {
  await t.resolves(run(tool('publint'), 'run', tarball, '--strict'))
  // CommonJS gets the same module as ESM, which Node can require from 20.19 on.
  await t.resolves(run(tool('attw'), tarball, '--profile', 'esm-only'))
})
