import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { load } from 'millrace'
import t from 'tap'
import { needs } from '../support/needs.js'
import { postgresPackage, queryPostgres, startPostgres } from '../support/postgres.js'
import { root, workspace } from '../support/workspace.js'
import { byStep, querySqlite } from './support.js'

t.setTimeout(300_000)

t.test('the nightly example', { timeout: 300_000 }, async (t) => {
  if (!needs(t, postgresPackage, { program: 'Rscript', debianPackage: 'r-base-core' })) return
  const server = await startPostgres()
  t.teardown(() => server.close())

  async function copy(t) {
    const space = workspace(t)
    for (const name of ['orders.csv', 'nightly']) {
      cpSync(join(root, 'examples', name), space.path(name), {
        recursive: true,
        filter: (path) => !/\/(out|\.millrace)$/.test(path),
      })
    }
    process.env.WAREHOUSE = await server.newDatabase()
    const path = space.path('nightly/nightly.yaml')
    const rowsOf = (table) => queryPostgres(process.env.WAREHOUSE, `SELECT * FROM ${table} ORDER BY 1, 2`)
    return {
      ...space,
      job: await load(path),
      die: (point) => space.node([join(root, 'test/jobs/dying-run.js'), path, point]),
      results: async () => ({
        orders: await rowsOf('orders'),
        sales: await rowsOf('sales'),
        regions: await rowsOf('regions'),
        audit: await rowsOf('audit'),
        mart: querySqlite(space.path('nightly/out/mart.db'), 'SELECT * FROM sales'),
        report: space.read('nightly/out/report.txt'),
      }),
    }
  }

  const whole = await copy(t)
  await whole.job.check()
  const report = await whole.job.run()
  const unbroken = await whole.results()
  t.match(byStep(report, 'outputs'), { stage: { rows: 40 }, load: { read: 40, rows: 18 }, rollup: { batch: 1 } })
  t.equal(byStep(report, 'outputs').report.regions, unbroken.regions.length)
  t.strictSame(unbroken.audit, [{ who: 'nightly', batch: 1, sales: '18' }])
  t.same([unbroken.sales.length, unbroken.mart.length, report.queued[0].name], [18, 18, 'export'])
  t.match(unbroken.report, /^Orders of 500 or more\nAPAC +\d+ +\d+\.\d\d\n/)

  t.match(byStep(await whole.job.run(), 'status'), { load: 'done', rollup: 'skipped', audit: 'skipped', pack: 'done' })
  t.strictSame(await whole.results(), unbroken, 'a night with nothing new changes nothing')
  whole.write('orders.csv', `${whole.read('orders.csv')}41,1,A,EU,PAID,2025-01-01,2025-01-01,2025-01-01,900,0,\n`)
  await whole.job.run()
  t.match((await whole.results()).audit, [{ batch: 1 }, { batch: 2, sales: '1' }], 'the procedure counts on')

  // The queued job is the step `flow`, and the five commits are those of the first five steps.
  const starts = [...report.steps.map(({ id }) => id), 'flow'].map((id) => `start:${id}`)
  const commits = ['before:3', ...[1, 2, 3, 4, 5].map((commit) => `after:${commit}`)]
  for (const point of [...starts, ...commits, 'end:flow']) {
    await t.test(`killed at ${point} and resumed, it gives the same tables`, async (t) => {
      const { job, die, results } = await copy(t)
      t.match(await die(point), { status: 'SIGKILL' })
      await job.run({ resume: true })
      t.strictSame(await results(), unbroken)
    })
  }

  await t.test('a new run after a kill finds the mark that was committed with the rows', async (t) => {
    const { job, die, results } = await copy(t)
    await die('after:3')
    t.match(await job.history(), [{ status: 'killed', steps: [{}, {}, { id: 'load', status: 'running' }] }])
    await job.run()
    t.strictSame((await results()).sales, unbroken.sales)
  })
})
