import { z } from 'zod'
import { checkFlow, type RunOptions, runFlow } from '../../api/run-flow.js'
import { Fault } from '../../component/errors.js'
import { unlinked } from '../../component/job-link.js'
import { flowOfStep } from '../../jobs/flows/describe.js'
import { type Step, stepsOf } from '../../jobs/graph.js'
import { planJob } from '../../jobs/job-plan.js'
import { checkSteps, runSteps } from '../../jobs/run/run-job.js'
import type { JobOptions } from '../../jobs/run-options.js'
import { type DescribedJob, flowParts, type JobSpec, plainFlowOf } from '../../jobs/spec.js'
import { paramsOf } from '../../jobs/step-setup.js'
import type { FlowSpec, StageSpec } from '../../plan/spec.js'
import type { Options, StepView } from '../protocol.js'
import type { Context } from '../trial.js'
import { withOption } from './edits.js'

// What a job that is one flow and a job of steps have in common.

/** One flow of a job. It reads no mark, and writes no state. */
export interface OpenFlow extends Context {
  step?: string
  steps?: StepView[]
  /** The whole job, with other stages in this flow. */
  within(stages: StageSpec[]): Options
}

const listOf = (flow: unknown): StageSpec[] => (Array.isArray(flow) ? flow : [])

/** A step's default id comes from its sink, and what needs the step must still find it. */
function withStages(spec: JobSpec, step: Step, flow: StageSpec[]): Options {
  const at = step.path[1] as number
  const changed = (written: object) => ({ ...spec, steps: Object(spec.steps).with(at, { ...written, flow }) })
  const written = Object(spec.steps)[at]
  const named = changed(withOption(written, 'id', written.id ?? step.id))
  try {
    return stepsOf(changed(written), z)[at].id === step.id ? changed(written) : named
  } catch {
    return named
  }
}

/** Steps that are faulty in themselves cannot be listed, and the check says why. */
function stepsIn(spec: JobSpec): Step[] {
  try {
    return stepsOf(spec, z)
  } catch {
    return []
  }
}

/** With no step named, it opens the first that is a flow. */
export async function openFlow(job: DescribedJob, wanted: string | undefined, params: Options): Promise<OpenFlow> {
  const { steps: written, state: _state, schedule: _schedule, tasks: _tasks, ...settings } = job.spec
  const bare = (flow: unknown) => ({
    spec: { ...settings, flow: listOf(flow) } as FlowSpec,
    use: flowParts(job),
    file: job.file,
    job: unlinked,
    params,
  })
  if (!written) return { ...bare(job.spec.flow), within: (flow) => ({ ...job.spec, flow }) }

  const all = stepsIn(job.spec)
  const steps = all.map(({ id, kind, label, needs }) => ({ id, kind, label, needs }))
  const flows = all.filter(({ kind }) => kind === 'flow')
  const step = flows.find(({ id }) => id === wanted) ?? flows[0]
  if (!step) {
    const within = () => {
      throw new Fault('the job has no flow step', { hint: 'Add one in the file, and reload.' })
    }
    return { ...bare([]), steps, within }
  }
  // While a parameter has no value, the flow can still be drawn and edited.
  const flow = await planJob(job, params)
    .then((plan) => {
      const planned = plan.steps[all.indexOf(step)]
      const own = flowOfStep({ job: plan, step: planned, params: paramsOf(plan, planned, () => undefined) })
      const spec = { ...own.described.spec, flow: listOf(step.options.flow) }
      return { ...own.described, spec, job: unlinked, params: own.params }
    })
    .catch(() => bare(step.options.flow))
  return { ...flow, steps, step: step.id, within: (stages) => withStages(job.spec, step, stages) }
}

export function checkWhole(job: DescribedJob, options: RunOptions): Promise<unknown> {
  const flow = plainFlowOf(job)
  return flow ? checkFlow(flow, options) : checkSteps(job, options)
}

export function runWhole(job: DescribedJob, { onStep, flowOptions, ...options }: JobOptions): Promise<unknown> {
  const flow = plainFlowOf(job)
  return flow
    ? runFlow(flow, { ...options, ...flowOptions?.('flow') })
    : runSteps(job, { ...options, onStep, flowOptions })
}
