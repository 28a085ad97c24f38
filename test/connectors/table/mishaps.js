import { statSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { flow } from 'millrace'
import { endOf, failureOf, numbered, numberedCsv, until } from '../../support/flows.js'
import { cli, workspace } from '../../support/workspace.js'
import { dump, load } from './helpers.js'

/** Whether rows that are not committed have reached the disk. */
async function hasSpilled({ path, sql }) {
  if (path) return statSync(`${path}-wal`, { throwIfNoEntry: false })?.size > 100_000
  return (await sql("SELECT pg_relation_size('t') > 100000 AS yes"))[0].yes
}

export function mishapCases(t, fresh, server) {
  t.test('a load that is killed leaves the table as it was', async (t) => {
    const db = await fresh()
    await load(db, 'n\n-1\n')
    const job = { flow: [{ from: '-' }, { to: db.location, table: 't', mode: 'replace' }] }
    const space = workspace(t, { 'job.json': JSON.stringify(job) })
    const child = space.start([cli, 'run', 'job.json'])
    child.stdin.on('error', () => {}).write(numberedCsv(400_000))
    await until(() => hasSpilled(db))
    child.kill('SIGKILL')
    t.equal((await endOf(child)).status, 'SIGKILL')
    t.equal(await dump(db, 't'), 'n\n-1\n')
    await load(db, 'n\n2\n')
    t.equal(await dump(db, 'SELECT n FROM t ORDER BY n'), 'n\n-1\n2\n', 'the next run goes on from there')
  })
  if (!server) return

  for (const mishap of ['stop', 'kill']) {
    t.test(`a server's ${mishap} in mid-load fails the run, with no row blamed or kept`, async (t) => {
      const db = await fresh()
      await load(db, 'n\n-1\n')
      async function* rows() {
        yield* numbered(20_000)
        await until(() => hasSpilled(db))
        await server[mishap]()
        await server.start()
        yield* numbered(10)
      }
      t.match(await failureOf(load(db, rows(), { mode: 'replace' })), { message: /was lost during a transaction/ })
      t.equal(await dump(db, 't'), 'n\n-1\n')
    })
  }

  t.test('a read that is cut off fails, and does not pass for complete', async (t) => {
    let restarted
    const reading = flow().from(server.url, { query: 'SELECT generate_series(1, 20000000) AS n' })
    const failure = await failureOf(reading.to(() => (restarted ??= server.kill().then(server.start))).run())
    t.match(failure.message, /postgres:\/\/millrace@127.0.0.1/)
    await restarted
  })

  t.test('an outage before the first row is waited out, for as long as retryFor', async (t) => {
    const db = await fresh()
    await server.stop()
    t.match(await failureOf(load(db, 'n\n1\n', { retryFor: 100 })), { message: /an outage lasted more than 0.1 s/ })
    await Promise.all([load(db, 'n\n1\n', { retryFor: '1m' }), sleep(100).then(server.start)])
    t.equal(await dump(db, 't'), 'n\n1\n')
  })
}
