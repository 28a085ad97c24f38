import { basename, relative } from 'node:path'
import { RunError } from '../../api/run-flow.js'
import { Fault, messageOf } from '../../component/errors.js'
import { formatJson } from '../../data/json.js'
import type { JobReport } from '../../metrics/job-report.js'
import { planJob } from '../job-plan.js'
import type { Queued } from '../step-kind.js'
import type { Observers } from './observers.js'
import { runOnce } from './run-once.js'

const identityOf = ({ path, params }: Queued) => formatJson([path, Object.entries(params).sort()])

/** Runs queued jobs one at a time, with those that they queue. The first to fail ends the series. */
export async function runQueue(first: Queued[], series: string, reports: JobReport[], observers: Observers) {
  const { readJobFile } = await import('../job-file.js')
  const waiting = new Map<string, Queued>()
  const counts = new Map<string, number>()
  function add(jobs: Queued[]): void {
    for (const queued of jobs) if (!waiting.has(identityOf(queued))) waiting.set(identityOf(queued), queued)
  }

  add(first)
  let turn = 0
  for (const [identity, { path, params, by, max }] of waiting) {
    waiting.delete(identity)
    const name = basename(path)
    counts.set(by, (counts.get(by) ?? 0) + 1)
    if ((counts.get(by) as number) > max) {
      const hint = 'See that the when of its queue step turns false, or raise max there.'
      throw new Fault(`${name} has been queued more than ${max} times in a row`, { hint })
    }
    try {
      const job = await planJob(await readJobFile(relative('.', path)), params)
      const { report, queued } = await runOnce(job, observers, { turn: { series, turn: ++turn } })
      if (report) reports.push(report)
      add(queued)
    } catch (thrown) {
      if (thrown instanceof RunError) reports.push(thrown.report)
      throw new Fault(`queued job ${name}: ${messageOf(thrown)}`, { cause: thrown })
    }
  }
}
