import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import pg from 'pg'
import { until } from './flows.js'
import { needs } from './needs.js'

const VERSIONS = '/usr/lib/postgresql'
const USER = 'millrace'
const NOBODY = 65534

/** For `needs`. The package's own program is the same in every release of Debian. */
export const postgresPackage = { program: VERSIONS, debianPackage: 'postgresql' }

export const needsPostgres = (t) => needs(t, postgresPackage)

/** The path of `psql`, `initdb` and the like. */
export function postgresProgram(name) {
  const paths = readdirSync(VERSIONS)
    .sort((a, b) => b - a)
    .map((version) => join(VERSIONS, version, 'bin', name))
  return paths.find(existsSync)
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** Runs SQL on a connection of its own, and gives the rows of its last statement as `pg` reads them. */
export async function queryPostgres(url, sql, values) {
  const client = new pg.Client(url).on('error', () => {})
  await client.connect()
  try {
    return [await client.query(sql, values)].flat().at(-1).rows
  } finally {
    await client.end()
  }
}

/**
 * Starts a real server on loopback, in a temporary folder. Call `close` when done. With `password`, it asks for one.
 * `settings` are the server's own, and `files` go into its data folder, such as `server.crt`.
 */
export async function startPostgres({ password, settings = {}, files = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-postgres-'))
  const data = join(folder, 'data')
  // PostgreSQL refuses to run as root.
  const owner = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {}
  const own = (path) => owner.uid && chownSync(path, owner.uid, owner.gid)
  function write(path, content) {
    writeFileSync(path, content, { mode: 0o600 })
    own(path)
    return path
  }
  own(folder)
  const spawning = { ...owner, cwd: folder, env: { LC_ALL: 'C' } }
  const auth = password ? ['--auth=scram-sha-256', `--pwfile=${write(join(folder, 'password'), password)}`] : []
  const init = ['-D', data, '-U', USER, '-E', 'UTF8', '--auth=trust', '--no-sync', ...auth]
  await promisify(execFile)(postgresProgram('initdb'), init, spawning)
  for (const [name, content] of Object.entries(files)) write(join(data, name), content)

  const port = await freePort()
  const urlOf = (name) =>
    `postgres://${USER}${password ? `:${encodeURIComponent(password)}` : ''}@127.0.0.1:${port}/${name}`
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', fsync: 'off', ...settings }
  const flags = Object.entries(all).map(([name, value]) => `--${name}=${value}`)
  const url = urlOf('postgres')
  let server
  let databases = 0

  async function start() {
    server = spawn(postgresProgram('postgres'), ['-D', data, ...flags], { ...spawning, stdio: 'ignore' })
    await until(() => {
      if (server.exitCode !== null) throw new Error('PostgreSQL did not start')
      const state = join(data, 'postmaster.pid')
      return existsSync(state) && /^ready/m.test(readFileSync(state, 'utf8'))
    })
  }

  async function end(signal) {
    if (server.exitCode !== null || server.signalCode !== null) return
    server.kill(signal)
    await once(server, 'exit')
  }

  const quit = () => server.kill('SIGQUIT')
  process.on('exit', quit)
  await start()
  return {
    url,
    port,
    query: (sql, values) => queryPostgres(url, sql, values),
    /** Makes an empty database, and gives its location. */
    async newDatabase() {
      const name = `db${++databases}`
      await queryPostgres(url, `CREATE DATABASE ${name}`)
      return urlOf(name)
    },
    /** Starts it again, with the same port and data. */
    start,
    /** An orderly shutdown, which ends every connection. */
    stop: () => end('SIGINT'),
    /** As a crash does: the next start has to recover from the log. */
    kill: () => end('SIGQUIT'),
    async restart() {
      await end('SIGINT')
      await start()
    },
    async close() {
      await end('SIGQUIT')
      process.off('exit', quit)
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
