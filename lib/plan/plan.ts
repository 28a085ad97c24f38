import { Fault } from '../component/errors.js'
import type { Delivery } from '../component/host.js'
import { suggestName } from '../data/names.js'
import type { UserFunction } from '../expression/scope.js'
import { Connections } from './connections.js'
import { Faults, FlowError, faultsIn } from './flow-error.js'
import { connect } from './graph.js'
import { type Outlined, outline } from './outline.js'
import { type Params, resolveParams } from './params.js'
import { Parts } from './parts.js'
import type { Described } from './spec.js'
import { loadStage, type Stage } from './stage.js'
import { flowOptions } from './stage-options.js'
import { schemaFor, validate } from './validate.js'

/** A flow whose parts are loaded, whose options are valid, and whose links all lead somewhere. */
export interface Plan {
  name: string | undefined
  /** Each after those that it reads. */
  stages: readonly Stage[]
  delivery: Delivery
  params: Params
  connections: Connections
  functions: readonly UserFunction[]
  parts: Parts
  directory: string
  job: Described['job']
  /** Turns what was thrown while binding into the error that users see. */
  refuse(thrown: unknown): FlowError
}

export interface PlanOptions {
  params?: Record<string, unknown>
  /** Other locations for sources, references and sinks, by stage id. */
  replace?: Record<string, unknown>
}

export async function makePlan({ spec, use, prune, file, job }: Described, options: PlanOptions): Promise<Plan> {
  let outlined: Outlined[] = []
  const locate = ({ details }: Fault) => {
    const stage = details.path?.[0] !== 'connections' && outlined.find(({ id }) => id === details.stage)
    const path = stage ? [...stage.path, ...(details.path ?? [stage.verb])] : details.path
    return path && file?.locate(path, details.expression)
  }
  const refuse = (thrown: unknown) => new FlowError(faultsIn(thrown), locate)

  try {
    const { z } = await import('zod')
    const schema = schemaFor(flowOptions, () => flowOptions(z))
    validate(schema, spec)
    const directory = file?.directory ?? process.cwd()
    const parts = new Parts(use)
    const params = resolveParams(spec.params ?? {}, options.params ?? {}, file !== undefined)
    const connections = new Connections(spec.connections, file && params)
    outlined = outline(spec, parts.names('operator'))
    for (const [id, location] of Object.entries(options.replace ?? {})) replace(outlined, id, location)

    const faults: Fault[] = []
    const stages: Stage[] = []
    for (const stage of outlined) {
      const templateParams = Object.hasOwn(options.replace ?? {}, stage.id) ? undefined : file && params
      await loadStage(stage, { z, parts, directory, templateParams, connections }).then(
        (loaded) => stages.push(loaded),
        (thrown) => faults.push(...faultsIn(thrown, stage.id)),
      )
    }
    Faults.throwAny(faults)
    return {
      name: spec.name,
      // A test that swaps the ends of a flow has no transaction to share.
      delivery: (!options.replace && spec.delivery) || 'at-least-once',
      stages: connect(stages, prune ?? false),
      params,
      connections,
      functions: parts.functions,
      parts,
      directory,
      job,
      refuse,
    }
  } catch (thrown) {
    throw refuse(thrown)
  }
}

/** By verb, the options that do not belong to the old connector or its format. */
const keptOnReplacing: Record<string, readonly string[] | undefined> = {
  from: ['columns'],
  to: ['max'],
  rules: ['asOf'],
  lookup: ['columns', 'match', 'return', 'between', 'upperBound', 'onMiss', 'onDuplicate'],
}

function replace(stages: Outlined[], id: string, location: unknown): void {
  const ends = stages.filter(({ verb }) => Object.hasOwn(keptOnReplacing, verb))
  const stage = ends.find((end) => end.id === id)
  if (!stage) {
    const ids = ends.map((end) => end.id)
    throw new Fault(`replace: no source, reference or sink has the id "${id}"`, { hint: suggestName(id, ids, 'ids') })
  }
  const kept = Object.entries(stage.options).filter(([key]) => keptOnReplacing[stage.verb]?.includes(key))
  stage.options = { ...Object.fromEntries(kept), [stage.verb]: location }
}
