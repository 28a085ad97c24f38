import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Libsql from 'libsql'
import { needsPostgres, queryPostgres, startPostgres } from './postgres.js'

/** Reads and writes with libsql alone, so that it checks Millrace from outside. */
function sqliteAt(path) {
  async function sql(text) {
    const handle = new Libsql(path, { timeout: 5000 })
    try {
      return /^\s*(SELECT|PRAGMA)/i.test(text) ? handle.prepare(text).all() : void handle.exec(text)
    } finally {
      handle.close()
    }
  }
  const tables = async () => (await sql("SELECT name FROM sqlite_schema WHERE type = 'table'")).map(({ name }) => name)
  return { dialect: 'sqlite', path, location: `sqlite:${path}`, sql, tables }
}

function postgresAt(location) {
  const sql = (text) => queryPostgres(location, text)
  const listing = 'SELECT tablename FROM pg_tables WHERE schemaname = current_schema()'
  return { dialect: 'postgres', location, sql, tables: async () => (await sql(listing)).map((row) => row.tablename) }
}

/** Gives a function that makes an empty SQLite file's place. The files go when the test ends. */
export function sqliteMaker(t) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-sqlite-'))
  t.teardown(() => rmSync(folder, { recursive: true, force: true }))
  let count = 0
  return async () => sqliteAt(join(folder, `${++count}.db`))
}

/** The same for a server, where a schema stands in for a database, since it is far quicker to make. */
export function postgresMaker(server) {
  let count = 0
  return async () => {
    const schema = `s${++count}`
    await server.query(`CREATE SCHEMA ${schema}`)
    return postgresAt(`${server.url}?options=-csearch_path%3D${schema}`)
  }
}

/** Runs `suite(t, fresh, server)` against each database. `fresh()` gives `{ dialect, location, sql, tables }`. */
export function onBothDatabases(t, suite) {
  t.test('SQLite', async (t) => suite(t, sqliteMaker(t)))
  t.test('PostgreSQL', async (t) => {
    if (!needsPostgres(t)) return
    const server = await startPostgres()
    t.teardown(() => server.close())
    await suite(t, postgresMaker(server), server)
  })
}
