import { Fault } from '../component/errors.js'
import { suggestName } from '../data/names.js'
import { Faults } from './flow-error.js'
import { isErrorsSink } from './outline.js'
import { countsAsSink, type Stage } from './stage.js'

/** The stages that read each port of one stage. A port with none is left out. */
export type Consumers = ReadonlyMap<string, readonly string[]>

export function consumersOf(id: string, stages: readonly Stage[]): Consumers {
  const consumers = new Map<string, string[]>()
  for (const stage of stages) {
    for (const { port } of stage.inputs.filter((link) => link.stage === id)) {
      consumers.set(port, [...(consumers.get(port) ?? []), stage.id])
    }
  }
  return consumers
}

/** The ids of all the stages whose rows can reach one. Its own is among them if the links make a ring. */
export function stagesAbove(id: string | undefined, stages: readonly Pick<Stage, 'id' | 'inputs'>[]): string[] {
  const inputsOf = (reader: string | undefined) => stages.find((stage) => stage.id === reader)?.inputs ?? []
  const above = new Set(inputsOf(id).map(({ stage }) => stage))
  // A set also visits what is added to it on the way.
  for (const each of above) for (const { stage } of inputsOf(each)) above.add(stage)
  return [...above]
}

/** Checks the links, attaches the `errors` sink, and puts every stage after those that it reads. */
export function connect(given: readonly Stage[], prune: boolean): Stage[] {
  const errors = given.find(isErrorsSink)
  const others = given.filter((stage) => stage !== errors)
  Faults.throwAny(others.flatMap((stage) => unknownInputs(stage, others)))
  if (!others.some(countsAsSink)) {
    throw new Fault('the flow has no sink', { hint: 'End it with to, such as "to: out.csv" or "to: discard".' })
  }
  const stages = prune ? inOrder(others.filter(countsAsSink), others) : inOrder(others, others)
  Faults.throwAny(stages.flatMap((stage) => deadEnds(stage, consumersOf(stage.id, stages))))
  if (!errors) return stages
  const unattached = stages.filter((stage) => !consumersOf(stage.id, stages).has('error'))
  return [...stages, { ...errors, inputs: unattached.map(({ id }) => ({ stage: id, port: 'error' })) }]
}

/** A stage whose verb is not loaded has no `ports` to check. */
type Linked = Pick<Stage, 'id' | 'inputs'> & Partial<Pick<Stage, 'ports'>>

/** Refuses inputs that name nothing, rings, and lines that are too long. */
export function checkLinks(stages: readonly Linked[]): void {
  Faults.throwAny(stages.flatMap((stage) => unknownInputs(stage, stages)))
  inOrder(stages, stages)
}

function unknownInputs({ id, inputs }: Linked, stages: readonly Linked[]): Fault[] {
  return inputs.flatMap((link) => {
    const above = stages.find((stage) => stage.id === link.stage)
    if (above && (above.ports?.includes(link.port) ?? true)) return []
    const ids = stages.map((stage) => stage.id)
    const [message, hint] = above?.ports
      ? [`stage "${link.stage}" has no port ${link.port}`, suggestName(link.port, above.ports, 'ports')]
      : [`no stage has the id "${link.stage}"`, suggestName(link.stage, ids, 'ids')]
    return [new Fault(message, { stage: id, path: ['input'], hint })]
  })
}

/** Each stage calls the next, so a longer line would run out of stack. */
const LONGEST_LINE = 500

/** The `wanted` stages and all that they read, each after its inputs. */
function inOrder<S extends Linked>(wanted: readonly S[], stages: readonly S[]): S[] {
  const byId = new Map(stages.map((stage) => [stage.id, stage]))
  const depths = new Map<S, number>()
  function depthOf(stage: S, below: readonly S[]): number {
    if (below.includes(stage)) throw new Fault('the stage reads its own rows', { stage: stage.id, path: ['input'] })
    if ((depths.get(stage) ?? 1) + below.length > LONGEST_LINE) {
      const hint = 'Join conditions with AND, and derive several columns in one stage.'
      throw new Fault(`rows would pass more than ${LONGEST_LINE} stages in a line`, { stage: below[0].id, hint })
    }
    if (!depths.has(stage)) {
      const above = stage.inputs.map((link) => depthOf(byId.get(link.stage) as S, [...below, stage]))
      depths.set(stage, 1 + Math.max(0, ...above))
    }
    return depths.get(stage) as number
  }
  for (const stage of wanted) depthOf(stage, [])
  return [...depths.keys()]
}

function deadEnds(stage: Stage, consumers: Consumers): Fault[] {
  const { id, links } = stage
  if (countsAsSink(stage) || consumers.has('out')) return []
  const hint = (port: string) => `Attach a stage to ${port}, or send it to discard to drop its rows on purpose.`
  if (links.length > 0) {
    const dead = links.filter((link) => !consumers.has(link))
    return dead.map((link) => new Fault(`link ${link} reaches nothing`, { stage: id, hint: hint(`${id}.${link}`) }))
  }
  const reachesSomething = [...consumers.keys()].some((port) => port !== 'error')
  return reachesSomething ? [] : [new Fault('its rows reach nothing', { stage: id, hint: hint(id) })]
}
