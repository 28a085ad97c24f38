import { existsSync } from 'node:fs'
import Sqlite from 'libsql'
import { flow } from 'millrace'
import t from 'tap'
import { failureOf } from '../../support/flows.js'
import { startKafka, uniqueName } from '../../support/kafka.js'
import { startMember } from '../../support/kafka-members.js'
import { needsPostgres, queryPostgres, startPostgres } from '../../support/postgres.js'
import { workspace } from '../../support/workspace.js'

const [kafka, postgres] = await Promise.all([startKafka(t), needsPostgres(t) ? startPostgres() : undefined])
t.teardown(() => postgres?.close())
const test = (name, body) => kafka && postgres && t.test(name, { timeout: 300_000 }, body)

const idsUpTo = (count) => [...Array(count).keys()]

/** Stalls once at the row that the file `stall` names, and goes on when that file does. */
const stalling = `
  import { existsSync, readFileSync, renameSync } from 'node:fs'
  import { setTimeout as sleep } from 'node:timers/promises'
  export default async (row) => {
    if (existsSync('stall') && readFileSync('stall', 'utf8') === String(row.n)) {
      for (renameSync('stall', 'stalled'); !existsSync('go'); ) await sleep(20)
    }
    return row
  }`

/** A topic of ids, and a job that loads them into `ids`, and those that are not JSON into `bad`. */
async function loading(t, dialect, { sink, source, delivery = 'exactly-once', server = postgres } = {}) {
  const topic = await kafka.peer.createTopic('ids', { partitions: 2 })
  const files = workspace(t, { 'stalling.mjs': stalling })
  const dw = dialect === 'postgres' ? await server.newDatabase() : `sqlite:${files.path('dw.db')}`
  const group = uniqueName('g')
  const job = {
    name: group,
    delivery,
    connections: { dw, cluster: `kafka://${kafka.brokers}` },
    errors: { to: 'dw', table: 'bad' },
    flow: [
      { from: 'cluster', topic, columns: { n: 'int' }, sessionTimeout: '3s', ...source },
      { to: 'dw', table: 'ids', ...sink },
    ],
  }
  files.write('job.yaml', JSON.stringify(job))
  const behindTheSink = [{ map: './stalling.mjs' }, { to: 'dw', table: 'copies', ...sink }]
  files.write('stalling.yaml', JSON.stringify({ ...job, flow: [...job.flow, ...behindTheSink] }))

  async function query(sql) {
    if (dialect === 'postgres') return queryPostgres(dw, sql)
    const database = new Sqlite(files.path('dw.db'), { timeout: 10_000 })
    const statement = database.prepare(sql)
    const rows = statement.reader ? statement.all() : statement.run()
    database.close()
    return rows
  }
  let fed = 0
  const ids = async () => (await query('SELECT n FROM ids ORDER BY n')).map(({ n }) => Number(n))
  return {
    topic,
    group,
    files,
    dw,
    query,
    ids,
    start: (name = 'job.yaml') => startMember(t, files, name),
    feed(count) {
      const records = idsUpTo(count).map((i) => ({ key: `k${(fed + i) % 7}`, value: `{"n":${fed + i}}` }))
      fed += count
      return kafka.peer.write(topic, records)
    },
    async inMidTransaction(member) {
      await member.until(() => existsSync(files.path('stalled')))
      const writers = `SELECT 1 FROM pg_locks WHERE relation = 'ids'::regclass AND mode = 'RowExclusiveLock'`
      await member.until(async () => (await query(writers)).length > 0)
    },
    caughtUp: (member) => member.until(async () => new Set(await ids().catch(() => [])).size === fed, `${fed} ids`),
  }
}

t.jobs = 4

for (const dialect of ['sqlite', 'postgres']) {
  test(`${dialect}: the table's offsets decide, whatever the group's say`, async (t) => {
    const load = await loading(t, dialect, { source: { stop: 'end' } })
    await load.feed(50)
    await kafka.peer.write(load.topic, [{ key: 'k', value: 'not JSON' }])
    t.match(await load.files.millrace(['run', 'job.yaml']), { status: 0 })
    const sumOf = (offsets) => offsets.reduce((sum, each) => sum + Number(each), 0)
    t.equal(sumOf(Object.values(await kafka.peer.committed(load.group))), 51)

    // As after restoring an empty backup of the database.
    for (const sql of ['DELETE FROM ids', 'DELETE FROM bad', 'UPDATE millrace_offsets SET next_offset = 0']) {
      await load.query(sql)
    }
    await load.feed(10)
    for (const _ of [1, 2]) t.match(await load.files.millrace(['run', 'job.yaml']), { status: 0 })
    t.strictSame(await load.ids(), idsUpTo(60))
    t.strictSame(await load.query('SELECT record FROM bad'), [{ record: 'not JSON' }])

    await load.query('UPDATE millrace_offsets SET format_version = 2')
    t.match(await load.files.millrace(['run', 'job.yaml']), { stderr: /written by a later release/ })
  })

  test(`${dialect}: a member that is killed with rows in its transaction doubles none`, async (t) => {
    const load = await loading(t, dialect)
    load.files.write('stall', '150')
    const first = load.start('stalling.yaml')
    await load.feed(100)
    await load.caughtUp(first)
    await load.feed(100)
    await first.until(() => existsSync(load.files.path('stalled')))
    await first.kill()
    const second = load.start()
    await load.caughtUp(second)
    t.equal(await second.stop(), 0)
    t.strictSame(await load.ids(), idsUpTo(200))
  })
}

test('a commit is refused if another member has moved the offsets', async (t) => {
  const load = await loading(t, 'postgres')
  const member = load.start()
  await load.feed(20)
  await load.caughtUp(member)
  await load.query('DELETE FROM ids; UPDATE millrace_offsets SET next_offset = 0')
  await load.feed(20)
  await load.caughtUp(member)
  t.match(member.logged(/a commit was refused/), [{ reason: /another member has moved the offset/ }])
  t.equal(await member.stop(), 0)
  t.strictSame(await load.ids(), idsUpTo(40))
})

test('a frozen member loses its locks and its rows, and then joins again', async (t) => {
  const load = await loading(t, 'postgres')
  await load.query('CREATE TABLE ids (n bigint PRIMARY KEY)')
  load.files.write('stall', '99')
  await load.feed(100)
  const zombie = load.start('stalling.yaml')
  await load.inMidTransaction(zombie)
  zombie.freeze()
  const heir = load.start()
  await load.caughtUp(heir)
  load.files.write('go', '')
  zombie.thaw()
  await zombie.until(() => zombie.partitions().length === 1 && heir.partitions().length === 1, 'the two to share')
  await load.feed(100)
  await load.caughtUp(zombie)
  t.strictSame([await zombie.stop(), await heir.stop()], [0, 0])
  t.strictSame(await load.ids(), idsUpTo(200))
})

test('tombstones follow deletes', async (t) => {
  const sink = { mode: 'merge', key: 'n' }
  const source = { stop: 'end' }
  for (const [deletes, left] of [[true, [2]], [false, [1, 2]], [undefined]]) {
    const load = await loading(t, 'sqlite', { source, sink: { ...sink, deletes } })
    const records = [1, 2].map((n) => ({ key: String(n), value: `{"n":${n}}` }))
    await kafka.peer.write(load.topic, [...records, { key: '1', value: null }])
    const { status, stderr } = await load.files.millrace(['run', 'job.yaml'])
    if (left) t.strictSame([status, await load.ids()], [0, left])
    else t.match({ status, stderr }, { status: 1, stderr: /deletes/ })
  }
})

test('exactly-once refuses sinks that one transaction cannot cover', async (t) => {
  const { topic, dw, files } = await loading(t, 'postgres')
  const at = `kafka://${kafka.brokers}/${topic}`
  const into = async (other, options) => {
    const rows = flow('g', { delivery: 'exactly-once' }).from(at, { columns: { n: 'int' } })
    rows.to(dw, { table: 'ids' })
    return (await failureOf(rows.to(other, options).check())).message
  }
  t.match(await into(at, { id: 'topic' }), /"topic": it cannot take part/)
  t.match(await into(`sqlite:${files.path('other.db')}`, { table: 'ids' }), /cannot span postgres.* and sqlite/)
})

for (const delivery of ['exactly-once', 'at-least-once']) {
  test(`${delivery}: a consumer rides out a crash of PostgreSQL in mid-transaction`, async (t) => {
    const server = await startPostgres()
    t.teardown(() => server.close())
    const load = await loading(t, 'postgres', { delivery, server })
    load.files.write('stall', '150')
    const member = load.start('stalling.yaml')
    await load.feed(100)
    await load.caughtUp(member)
    await load.feed(100)
    await load.inMidTransaction(member)
    await server.kill()
    load.files.write('go', '')
    await member.until(() => member.logged(/starting again/).length > 0)
    await server.start()
    await load.caughtUp(member)
    t.equal(await member.stop(), 0)
    t.strictSame(await load.ids(), idsUpTo(200))
  })
}
