import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { root, workspace } from './support/workspace.js'

const bundle = join(root, 'dist/bundle')
const chunkGiving = (value) => `(function (exports) { exports.value = ${value} })`

function withLoader(t, files) {
  const space = workspace(t, files)
  cpSync(join(bundle, 'chunks.cjs'), space.path('chunks.cjs'))
  return space
}

t.test('V8 accepts the bytecode that the build saved', async (t) => {
  const engine = join(
    bundle,
    readdirSync(bundle).find((name) => /^engine.*\.cjs$/.test(name)),
  )
  const { stdout } = await withLoader(t, {}).script(`import chunks from './chunks.cjs'
    console.log(chunks.compile(${JSON.stringify(engine)}).script.cachedDataRejected)`)
  t.equal(stdout, 'false\n')
})

t.test('a chunk that was edited runs as it now reads, though its length is the same', async (t) => {
  const space = withLoader(t, { 'a.cjs': chunkGiving(1) })
  await space.script(`import chunks from './chunks.cjs'; chunks.saveBytecode(process.cwd() + '/a.cjs')`)
  space.write('a.cjs', chunkGiving(2))
  const { stdout } = await space.script(`import chunks from './chunks.cjs'; console.log(chunks.load('./a.cjs').value)`)
  t.equal(stdout, '2\n')
})

t.test('chunks share the realm of a test runner that loads them', async (t) => {
  const { stdout } = await withLoader(t, { 'a.cjs': chunkGiving('new Date()') }).script(`
    import { readFileSync } from 'node:fs'
    import { createRequire } from 'node:module'
    import { runInNewContext } from 'node:vm'
    const globals = { require: createRequire(import.meta.url), module: {}, __dirname: process.cwd(), process }
    const test = "; module.exports.load('./a.cjs').value instanceof Date"
    console.log(runInNewContext(readFileSync('chunks.cjs') + test, globals))`)
  t.equal(stdout, 'true\n')
})

t.test('a command that waits for ever does not end as if it had succeeded', async (t) => {
  const space = workspace(t, {
    'stuck.mjs': 'await new Promise(() => {})',
    'job.yaml': 'use: stuck.mjs\nflow:\n  - from: generate:orders\n  - to: discard\n',
  })
  t.match(await space.millrace(['run', 'job.yaml']), { status: 1, stderr: /waiting for a promise/ })
})
