import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { root, workspace } from '../support/workspace.js'

t.test('a strict consumer compiles, and its misuses do not', async (t) => {
  const tsc = join(root, 'node_modules/typescript/bin/tsc')
  t.strictSame(await workspace(t).node([tsc, '--project', join(root, 'test/types')]), {
    stdout: '',
    stderr: '',
    status: 0,
  })
})

t.test('no declaration has the type any', async (t) => {
  const files = readdirSync(join(root, 'dist/lib'), { recursive: true })
  const codeOf = (file) => readFileSync(join(root, 'dist/lib', file), 'utf8').replace(/\/\*.*?\*\/|".*?"|'.*?'/gs, '')
  t.strictSame(
    files.filter((file) => file.endsWith('.d.ts') && /\bany\b(?!\??:)/.test(codeOf(file))),
    [],
  )
})
