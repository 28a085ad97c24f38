// Runs the main job on a copy of its files, and saves the bytecode that V8 has made by then for lib/chunks.cts to load.
import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

const bundle = resolve('dist/bundle')
const { saveBytecode } = createRequire(import.meta.url)(join(bundle, 'chunks.cjs'))

const folder = mkdtempSync(join(tmpdir(), 'millrace-'))
for (const name of ['orders.yaml', 'orders.csv']) cpSync(join('examples', name), join(folder, name))

process.on('exit', () => {
  rmSync(folder, { recursive: true })
  for (const name of readdirSync(bundle)) if (name.endsWith('.cjs')) saveBytecode(join(bundle, name))
})
process.argv.push('run', join(folder, 'orders.yaml'), '--quiet')
await import('./dist/bundle/cli.js')
