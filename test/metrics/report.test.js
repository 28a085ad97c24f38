import { setTimeout as sleep } from 'node:timers/promises'
import { flow } from 'millrace'
import t from 'tap'
import { numbered, numberedCsv, stageOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

t.test('every record is accounted for', async (t) => {
  const csv = 'n,m\n1,1\n\n2\nx,1\n3,1\n4,1\n'
  const space = workspace(t, { 'in.csv': csv })
  const rows = flow('counted', { errors: 'discard' }).from(space.path('in.csv'), { id: 'in' })
  const report = await rows.filter('n > 1', { id: 'big' }).to(space.path('out.csv'), { id: 'out' }).run()
  t.hasStrict(report, { version: 1, name: 'counted', status: 'done', notes: [] })
  t.strictSame(
    report.stages.map(({ seconds: _seconds, rowsPerSecond: _pace, ...counts }) => counts),
    [
      { id: 'in', verb: 'from', rowsIn: 6, rowsOut: { out: 4, error: 1 }, dropped: { blank: 1 }, bytes: csv.length },
      { id: 'big', verb: 'filter', rowsIn: 4, rowsOut: { out: 2, reject: 1, error: 1 }, dropped: { reject: 1 } },
      {
        id: 'out',
        verb: 'to',
        rowsIn: 2,
        rowsOut: { out: 2, error: 0 },
        dropped: {},
        bytes: space.read('out.csv').length,
      },
      { id: 'errors', verb: 'to', rowsIn: 2, rowsOut: { out: 2, error: 0 }, dropped: {} },
    ],
  )
  t.strictSame(JSON.parse(JSON.stringify(report)), report)
})

t.test('time goes to the stage that took it', async (t) => {
  const slow = (row) => sleep(50, row)
  const report = await flow().from(numbered(2)).map(slow, { id: 'slow' }).to('discard').run()
  const { seconds, rowsPerSecond } = stageOf(report, 'slow')
  t.ok(seconds > 0.09 && seconds <= report.seconds + 0.01)
  t.ok(Math.abs(rowsPerSecond - 2 / seconds) < 1)
})

t.test('progress is told at the start and at the end, and counts a file once though it is sampled', async (t) => {
  const [csv, told] = [numberedCsv(30_000), []]
  const rows = flow()
    .from(workspace(t, { 'in.csv': csv }).path('in.csv'))
    .filter('n >= n')
  await rows.to('discard').run({ onProgress: (progress) => told.push(progress), chunkBytes: 4096, threads: 1 })
  t.equal(told[0].bytesRead, 0)
  t.hasStrict(told.at(-1), { bytesRead: csv.length, totalBytes: csv.length, stages: [{ rowsIn: 30_000 }] })
})
