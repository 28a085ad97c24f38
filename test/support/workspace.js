import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))
export const cli = join(root, 'dist/bundle/cli.js')

/** A temporary folder with some files in it, where scripts can import the package. It goes when the test ends. */
export function workspace(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-test-'))
  t.teardown(() => rmSync(folder, { recursive: true, force: true }))
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(root, join(folder, 'node_modules/millrace'))

  const path = (name) => join(folder, name)
  function write(name, content) {
    mkdirSync(dirname(path(name)), { recursive: true })
    writeFileSync(path(name), content)
    return path(name)
  }
  for (const [name, content] of Object.entries(files)) write(name, content)

  // tap puts its loader into the environment of every child, and that would slow them down.
  const start = (args, env) =>
    spawn('env', ['-u', 'NODE_OPTIONS', process.execPath, ...args], { cwd: folder, env: { ...process.env, ...env } })

  async function node(args, { stdin = '', env } = {}) {
    const child = start(args, env)
    child.stdin.on('error', () => {}).end(stdin)
    const exit = new Promise((resolve) => child.on('close', (status, signal) => resolve(status ?? signal)))
    const [stdout, stderr, status] = await Promise.all([text(child.stdout), text(child.stderr), exit])
    return { stdout, stderr, status }
  }

  return {
    folder,
    path,
    write,
    start,
    node,
    read: (name) => readFileSync(path(name), 'utf8'),
    list: () => readdirSync(folder).filter((name) => name !== 'node_modules'),
    millrace: (args, options) => node([cli, ...args], options),
    script: (source, options) => node([write('script.mjs', source)], options),
  }
}
