import { defineSource } from '../component/source.js'
import { makePlan } from '../plan/plan.js'
import type { Described, StageSpec } from '../plan/spec.js'
import { makeExecutor } from '../runtime/executor.js'
import { Run } from '../runtime/run.js'
import type { Sample } from './sample.js'
import { Samples } from './samples.js'

/** The id of the stage that is tried. */
export const TRIED = 'tried'

const MOST_ROWS = 1000

export interface Context extends Described {
  params?: Record<string, unknown>
}

/** Runs one stage on a port's sample, as a flow of its own with the job's parameters and functions. */
export async function tryOn(sample: Sample, stage: StageSpec, ports: string[], job?: Context) {
  const pieces = sample.batches.map((batch) => ({ batch }))
  const { schema } = sample
  const source = defineSource({
    name: 'sample',
    summary: 'Gives the sample rows of a port.',
    carries: 'rows',
    options: (z) => z.strictObject({ from: z.string() }),
    open: () => ({ schema, hidden: schema.hidden, rereadable: true, read: () => pieces }),
  })
  const sinks = [...ports, 'error'].map((port) => ({ input: `${TRIED}.${port}`, to: 'discard' }))
  const { params, connections } = job?.spec ?? {}
  const spec = { params, connections, flow: [{ from: 'sample' }, { id: TRIED, ...stage }, ...sinks] }
  const plan = await makePlan({ spec, use: [source, ...(job?.use ?? [])], file: job?.file }, { params: job?.params })
  const executor = makeExecutor({ threads: 1 })
  const run = new Run(plan, executor, {})
  const samples = new Samples(run, MOST_ROWS)
  await run.execute().finally(() => executor.pool.close())
  return { samples, counts: run.counters.of(TRIED) }
}
