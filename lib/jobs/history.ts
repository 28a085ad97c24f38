import { allText } from '../data/texts.js'
import type { StepReport } from '../metrics/job-report.js'
import { withoutLabels } from '../plan/known-secrets.js'
import { resolveParams } from '../plan/params.js'
import { refusal } from './faults.js'
import { graphOf } from './job-plan.js'
import type { DescribedJob } from './spec.js'
import { stateLocation } from './state/location.js'
import { takeLock } from './state/lock.js'
import { type RunRecord, stepReportOf } from './state/records.js'
import { State } from './state/state.js'

export interface PastRun extends Omit<RunRecord, 'series' | 'turn'> {
  /** In the order in which they started. */
  steps: StepReport[]
}

export interface HistoryOptions {
  /** Needed only where the location of the state is made from them. */
  params?: Record<string, unknown>
  limit?: number
  /** Only the run with this number. */
  run?: number
}

/** The runs of a job, the newest first. */
export async function historyOf(job: DescribedJob, { params: given = {}, limit = 20, run }: HistoryOptions = {}) {
  const { name, z } = await graphOf(job)
  const { spec } = job
  const stateText = allText([spec.state, typeof spec.state === 'string' && spec.connections?.[spec.state]])
  const needed = Object.entries(spec.params ?? {}).filter(
    ([param]) => stateText.includes(`\${${param}}`) || param in given,
  )
  let state: State | undefined
  try {
    const params = resolveParams(Object.fromEntries(needed), given, job.file !== undefined)
    const address = await stateLocation({ name, spec, params, z })
    if (!address || !name) return []
    const place = { address, directory: job.file?.directory ?? process.cwd(), signal: new AbortController().signal }
    state = await State.open(name, place, true)
    const read = async () => (await state?.runs(limit, run === undefined ? 'TRUE' : 'id = :run', { run })) ?? []
    let runs = await read()
    // A run that has died still says that it is running, but has let go of its lock.
    const free = runs.some(({ status }) => status === 'running') && (await takeLock(name, place, 0).catch(() => {}))
    if (free) runs = await read().finally(free.release)
    const past: PastRun[] = []
    for (const { series: _, turn: __, ...each } of runs) {
      const steps = withoutLabels((await (state as State).steps(each.id)).map(stepReportOf))
      steps.sort((a, b) => String(a.startedAt).localeCompare(String(b.startedAt)))
      past.push({ ...each, ...(free && each.status === 'running' && { status: 'killed' }), steps })
    }
    return past
  } catch (thrown) {
    throw refusal(job, thrown)
  } finally {
    await state?.close()
  }
}
