import { Fault } from '../component/errors.js'
import type { Zod } from '../component/options.js'
import { suggestName } from '../data/names.js'
import { Faults } from '../plan/flow-error.js'
import { defaultId } from '../plan/stage-id.js'
import { validate } from '../plan/validate.js'
import { faultsUnder } from './faults.js'
import { outlineOptions } from './options.js'
import type { JobSpec } from './spec.js'
import { type KindName, stepKinds } from './step-kinds.js'

/** A step as plain data, with no parameter filled in. */
export interface Step {
  id: string
  kind: KindName
  label?: string
  position?: { x: number; y: number }
  /** The steps that it waits for, with the default worked out. */
  needs: string[]
  wait: boolean
  when?: string
  makes: string[]
  /** The rest, as written. The main argument is among them, under the kind. */
  options: Record<string, unknown>
  /** Where it stands in the spec. It is empty for the one step of a job that has `flow`. */
  path: readonly PropertyKey[]
}

const kindNames = Object.keys(stepKinds)

function kindOf(keys: string[]): KindName {
  const [kind, second] = keys.filter((key) => kindNames.includes(key))
  if (second) {
    throw new Fault(`one step has both ${kind} and ${second}`, {
      hint: `Start a new list item for ${second}.`,
      path: [second],
    })
  }
  if (kind) return kind as KindName
  const hint = keys[0] === 'from' ? 'Put stages under "flow:".' : suggestName(keys[0] ?? '', kindNames, 'kinds')
  throw new Fault(keys[0] ? `unknown kind of step ${keys[0]}` : 'a step has no kind', { hint, path: keys.slice(0, 1) })
}

/** The steps of a job, in the order written. It opens nothing, and throws `Faults` with paths into the spec. */
export function stepsOf(spec: JobSpec, z: Zod): Step[] {
  if (!spec.steps) {
    return [{ id: 'flow', kind: 'flow', needs: [], wait: true, makes: [], options: { flow: spec.flow }, path: [] }]
  }
  const schema = outlineOptions(z)
  const given = new Set(spec.steps.map(({ id }) => String(id)))
  const steps = new Map<string, Step>()
  const faults: Fault[] = []
  let above: Step | undefined
  for (const [index, item] of spec.steps.entries()) {
    const path = ['steps', index]
    const part = (isOwn: boolean) =>
      Object.fromEntries(Object.entries(item).filter(([key]) => Object.hasOwn(schema.shape, key) === isOwn))
    try {
      const options = part(false)
      const kind = kindOf(Object.keys(options))
      const { id: told, needs, ...outline } = validate(schema, part(true))
      const words = stepKinds[kind].words(options[kind])
      const id = told ?? defaultId(kind, { [kind]: words }, (each) => given.has(each) || steps.has(each))
      if (steps.has(id) || id === 'env') {
        throw new Fault(`the id "${id}" is taken`, { hint: 'Give each step an id of its own.', path: ['id'] })
      }
      const standard = !above ? [] : above.wait ? [above.id] : above.needs
      above = { id, kind, ...outline, needs: needs === undefined ? standard : [needs].flat(), options, path }
      steps.set(id, above)
    } catch (thrown) {
      faults.push(...faultsUnder(path, thrown))
    }
  }
  Faults.throwAny(faults)
  Faults.throwAny([...steps.values()].flatMap((step) => unknownNeeds(step, steps)))
  return [...steps.values()]
}

const needsFault = (step: Step, message: string, hint: string) =>
  new Fault(message, { hint, step: step.id, path: [...step.path, 'needs'] })

const unknownNeeds = (step: Step, steps: ReadonlyMap<string, Step>) =>
  step.needs
    .filter((id) => !steps.has(id))
    .map((id) => needsFault(step, `no step has the id "${id}"`, suggestName(id, steps.keys(), 'ids')))

/** By id, all the steps that end before it starts. Steps that wait for each other are refused. */
export function ancestryOf(steps: readonly Step[]): Map<string, ReadonlySet<Step>> {
  const byId = new Map(steps.map((step) => [step.id, step]))
  const ancestry = new Map<string, ReadonlySet<Step>>()
  function visit(step: Step, trail: string[]): ReadonlySet<Step> {
    if (trail.includes(step.id)) {
      const ring = [...trail.slice(trail.indexOf(step.id)), step.id].join(' needs ')
      throw needsFault(step, `it waits for itself: ${ring}`, 'A step with no needs waits for the step above.')
    }
    const needed = step.needs.map((id) => byId.get(id) as Step)
    const all = ancestry.get(step.id) ?? new Set(needed.flatMap((each) => [...visit(each, [...trail, step.id]), each]))
    ancestry.set(step.id, all)
    return all
  }
  for (const step of steps) visit(step, [])
  return ancestry
}
