import Sqlite from 'libsql'
import { needsPostgres, queryPostgres, startPostgres } from '../support/postgres.js'
import { workspace } from '../support/workspace.js'

function sqliteIn(t) {
  const file = workspace(t).path('dw.db')
  async function sql(text) {
    const handle = new Sqlite(file, { timeout: 30_000 })
    try {
      return /^\s*SELECT/i.test(text) ? handle.prepare(text).all() : void handle.exec(text)
    } finally {
      handle.close()
    }
  }
  return { dialect: 'sqlite', location: `sqlite:${file}`, file, sql }
}

/** Runs a suite on both databases. It gets `{ dialect, location, sql }`, where `sql` goes straight to the driver. */
export function onBothDatabases(t, suite) {
  t.setTimeout(0)
  t.test('SQLite', async (t) => {
    t.setTimeout(0)
    await suite(t, sqliteIn(t))
  })
  t.test('PostgreSQL', async (t) => {
    t.setTimeout(0)
    if (!needsPostgres(t)) return
    const server = await startPostgres()
    t.teardown(server.close)
    const sql = (text) => queryPostgres(server.url, text)
    await suite(t, { dialect: 'postgres', location: server.url, server, sql })
  })
}

/** A source, `batches`, that gives each list of rows as one batch. A function among them is awaited in its turn. */
export const batchSource = (columns, batches, feed = {}) => ({
  kind: 'source',
  name: 'batches',
  summary: 'Gives set batches.',
  carries: 'rows',
  options: (z) => z.strictObject({ from: z.string() }),
  open: () => ({
    ...feed,
    async *read() {
      for (const batch of batches) {
        if (Array.isArray(batch)) yield { objects: batch }
        else await batch()
      }
    },
    schema: { columns: Object.keys(columns).map((name) => ({ name, type: 'json' })) },
  }),
})
