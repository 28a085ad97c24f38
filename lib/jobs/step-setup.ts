// From a step as it is written to what it runs with.

import { Fault } from '../component/errors.js'
import { foldName } from '../data/names.js'
import { batchOfObjects } from '../data/objects.js'
import { allText } from '../data/texts.js'
import { compileCondition, ExpressionError } from '../expression/index.js'
import { fill, type Params } from '../plan/params.js'
import { Parts } from '../plan/parts.js'
import { schemaFor, validate } from '../plan/validate.js'
import type { Step } from './graph.js'
import type { JobPlan } from './job-plan.js'
import { type AttemptOptions, attemptOptions } from './options.js'
import { asParameter, type Outputs } from './outputs.js'
import { flowParts } from './spec.js'
import { stepKinds } from './step-kinds.js'

export interface OutputReference {
  from: Step
  name: string
  /** It is written `${step.name}`, and not `:step.name`. */
  isFilled: boolean
}

const outputReference = /(:|\$\{)([\p{L}\p{N}_-]+)\.([\p{L}\p{N}_]+)/gu

/** What looks like another step's output in some options. A text such as `sqlite:load.db` may be among them. */
export function referencesIn(written: unknown, steps: Iterable<Step>): OutputReference[] {
  return [...allText(written).matchAll(outputReference)].flatMap(([, mark, id, name]) => {
    const from = [...steps].find((step) => foldName(step.id) === foldName(id))
    return from ? [{ from, name, isFilled: mark !== ':' }] : []
  })
}

/**
 * The parameters of a step: the job's, and the outputs of the steps before it. For one that has given none, as it was
 * skipped or has yet to run, `standIn` gives a value to those that are asked for.
 */
export function paramsOf(
  job: JobPlan,
  step: Step,
  outputsOf: (step: Step) => Outputs | undefined,
  standIn: (reference: OutputReference) => unknown = () => null,
): Params {
  const params = new Map(job.params)
  const earlier = job.ancestry.get(step.id) as ReadonlySet<Step>
  for (const each of earlier) {
    for (const [name, output] of Object.entries(outputsOf(each) ?? {})) {
      params.set(`${each.id}.${name}`, asParameter(output))
    }
  }
  const { connections, errors, tasks } = job.spec
  for (const reference of referencesIn([step.when, step.options, connections, errors, tasks], earlier)) {
    const { from, name } = reference
    const mayExist = !outputsOf(from) && (stepKinds[from.kind].outputs?.includes(name) ?? true)
    const key = `${from.id}.${name}`
    if (mayExist) params.set(key, { value: params.get(key)?.value ?? standIn(reference) })
  }
  return params
}

/** Fills in and validates a step's options. */
export function optionsOf({ z }: JobPlan, step: Step, params: Params): AttemptOptions & Record<string, unknown> {
  const kind = stepKinds[step.kind]
  const schema = schemaFor(kind, () => kind.options(z).extend(attemptOptions(z).shape))
  const fillable = Object.entries(step.options).filter(([key]) => !kind.unfilled?.includes(key))
  const filled = fill(Object.fromEntries(fillable), params, kind.expressions)
  return validate(schema, { ...step.options, ...filled }) as AttemptOptions
}

/** Compiles a step's `when`, and gives the function that tells whether it holds. */
export function conditionOf(job: JobPlan, { when }: Step, params: Params): () => boolean {
  if (when === undefined) return () => true
  const path = ['when']
  const now = 1000 * Date.now()
  try {
    const test = compileCondition(when, {
      column(name, place) {
        throw new ExpressionError(`a step has no column ${name}`, place, `Write a parameter or an output as :${name}.`)
      },
      hasColumn: () => false,
      params,
      functions: new Parts(flowParts(job)).functions,
      now: () => now,
    })
    const fail = (_: number, { message }: { message: string }) => {
      throw new Fault(`when: ${message}`, { path })
    }
    return () => test(batchOfObjects([{}], 'when'), fail).met.length === 1
  } catch (thrown) {
    if (!(thrown instanceof ExpressionError)) throw thrown
    throw new Fault(thrown.message, { hint: thrown.hint, path, expression: { text: when, place: thrown.place } })
  }
}
