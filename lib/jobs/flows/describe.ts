import { extname } from 'node:path'
import { Flow } from '../../api/flow.js'
import { connectorFor } from '../../catalog.js'
import { Fault } from '../../component/errors.js'
import { unlinked } from '../../component/job-link.js'
import { isRow } from '../../data/objects.js'
import { mapTexts } from '../../data/texts.js'
import { Connections } from '../../plan/connections.js'
import { fill } from '../../plan/params.js'
import { Parts } from '../../plan/parts.js'
import { makePlan, type Plan } from '../../plan/plan.js'
import type { Described, FlowSpec, JobFile, StageSpec } from '../../plan/spec.js'
import { isLone, placed } from '../faults.js'
import type { Step } from '../graph.js'
import { valuesIn } from '../outputs.js'
import { flowParts } from '../spec.js'
import type { StepContext } from '../step-kind.js'

/** A flow of a job, as the engine takes it. */
export interface StepsFlow {
  described: Described
  params: Record<string, unknown>
}

type Context = Pick<StepContext, 'job' | 'step' | 'params'>
type Path = readonly PropertyKey[]

/** Gives a flow the parameters, connections and parts of its job. `pathInStep` says where its options are written. */
export function asStepsFlow(
  own: Described,
  { job, step, params }: Context,
  pathInStep: (path: Path) => Path | undefined = () => undefined,
): StepsFlow {
  const locate: JobFile['locate'] = (path, expression) =>
    placed(job, new Fault('', { path: pathInStep(path) ?? path, expression }), step).details.excerpt
  const declared = Array.from(params, ([name, { type }]) => [name, type ? { type } : null])
  const { name } = job.spec
  const spec: FlowSpec = {
    name: isLone(step) ? name : name && `${name}.${step.id}`,
    ...own.spec,
    params: { ...own.spec.params, ...Object.fromEntries(declared) },
    connections: { ...job.spec.connections, ...own.spec.connections },
  }
  const use = [...(own.use ?? []), ...flowParts(job)]
  return {
    described: { spec, use, file: { directory: job.directory, locate }, job: unlinked },
    params: valuesIn(params),
  }
}

/** The builder fills in no `${…}`, so where one of its flows has such a text, it stays. */
const asWritten = <T>(data: T): T => mapTexts(data, (text) => text.replaceAll('${', () => '$${'))

export function stagesOf({ options }: Pick<Step, 'options'>): StageSpec[] {
  const stages = options.flow instanceof Flow ? options.flow.describe().spec.flow : options.flow
  return Array.isArray(stages) ? stages.filter(isRow) : []
}

/** One file cannot hold the error rows of several flows, so `errors.csv` becomes `errors.<step>.csv`. */
function errorsOfJob({ job, step, params }: Context): unknown {
  const { errors } = job.spec
  const users = job.steps.filter(({ kind, options }) => kind === 'flow' && options.errors === undefined)
  if (errors === undefined || users.length === 1) return errors
  const filled = fill({ errors }, params).errors
  const sink = new Connections(job.spec.connections, params).resolve(isRow(filled) ? filled : { to: filled }, 'to')
  const { to } = sink
  const isFile = connectorFor('sink', to, false, new Parts(flowParts(job)).names('sink')) === 'file'
  if (typeof to !== 'string' || !isFile || to.startsWith('/dev/')) return errors
  const ending = extname(to.replace(/\.gz$/i, '')).length + (/\.gz$/i.test(to) ? '.gz'.length : 0)
  return asWritten({ ...sink, to: `${to.slice(0, to.length - ending)}.${step.id}${to.slice(to.length - ending)}` })
}

/** The flow of a `flow` step. It is not linked to the job yet, so it reads no mark and writes no state. */
export function flowOfStep(context: Context): StepsFlow {
  const { flow, errors, delivery } = context.step.options
  const built = flow instanceof Flow ? flow.describe() : undefined
  const own = built ? { ...built.spec, flow: asWritten(built.spec.flow) } : { flow }
  const spec = {
    ...own,
    errors: errors ?? built?.spec.errors ?? errorsOfJob(context),
    delivery: delivery ?? built?.spec.delivery ?? context.job.spec.delivery,
  }
  return asStepsFlow({ spec: spec as FlowSpec, use: built?.use }, context)
}

export function planOfStep(context: Context): Promise<Plan> {
  const { described, params } = flowOfStep(context)
  return makePlan(described, { params })
}
