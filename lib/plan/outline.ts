import { Fault } from '../component/errors.js'
import { suggestName } from '../data/names.js'
import { isRow } from '../data/objects.js'
import { Faults } from './flow-error.js'
import type { FlowSpec, StageSpec } from './spec.js'
import { defaultId, ERRORS_STAGE } from './stage-id.js'

export interface Link {
  stage: string
  port: string
}

/** A stage before its verb is loaded. */
export interface Outlined {
  id: string
  verb: string
  inputs: Link[]
  /** The main argument is among them, under the verb. */
  options: Record<string, unknown>
  /** Where the stage stands in the spec. */
  path: readonly PropertyKey[]
}

export const isErrorsSink = ({ path }: Outlined): boolean => path[0] === 'errors'

const MOST_STAGES = 5000

/** What SQL and other tools call the verbs. */
const otherWords = new Map([
  ['where', 'filter'],
  ['join', 'lookup'],
  ['groupby', 'aggregate'],
  ['orderby', 'sort'],
  ['unique', 'distinct'],
  ['source', 'from'],
  ['sink', 'to'],
  ['output', 'to'],
])

export const validId = /^[\p{L}\p{N}_-]+$/u

/** Gives each stage its verb, its id and its inputs. */
export function outline(spec: FlowSpec, operatorVerbs: string[]): Outlined[] {
  if (spec.flow.length > MOST_STAGES) {
    const hint = 'One route or {column} output can stand for many branches.'
    throw new Fault(`the flow has more than ${MOST_STAGES} stages`, { hint, path: ['flow', MOST_STAGES] })
  }
  const verbs = ['from', 'to', ...operatorVerbs]
  const given = new Set(spec.flow.map((item) => item.id))
  const stages: Outlined[] = []
  const faults: Fault[] = []
  const isTaken = (id: string) => stages.some((stage) => stage.id === id)

  for (const [index, item] of spec.flow.entries()) {
    const path = ['flow', index]
    try {
      const { id: givenId, input, label: _label, position: _position, ...options } = item
      const verb = verbOf(options, verbs, path)
      const id = String(givenId ?? defaultId(verb, options, (id) => given.has(id) || isTaken(id)))
      const at = { path: [...path, 'id'] }
      if (!validId.test(id)) throw new Fault(`the id "${id}" may have only letters, digits, _ and -`, at)
      if (isTaken(id) || (id === ERRORS_STAGE && spec.errors !== undefined)) {
        throw new Fault(`the id "${id}" is taken`, { ...at, hint: 'Give each stage an id of its own.' })
      }
      // Below a stage that is at fault, one would only seem to have nothing to read.
      if (faults.length > 0 && stages.length === 0) continue
      stages.push({ id, verb, options, path, inputs: inputsOf(verb, input, stages.at(-1), path) })
    } catch (thrown) {
      faults.push(Fault.of(thrown))
    }
  }
  Faults.throwAny(faults)

  if (spec.errors !== undefined) {
    const options = isRow(spec.errors) && 'to' in spec.errors ? spec.errors : { to: spec.errors }
    stages.push({ id: ERRORS_STAGE, verb: 'to', options, path: ['errors'], inputs: [] })
  }
  return stages
}

function verbOf(options: StageSpec, verbs: string[], path: PropertyKey[]): string {
  const keys = Object.keys(options)
  const [verb, second] = keys.filter((key) => verbs.includes(key))
  if (second) {
    const hint = `Start a new list item for ${second}.`
    throw new Fault(`one stage has both ${verb} and ${second}`, { hint, path: [...path, second] })
  }
  if (verb) return verb
  const [given = ''] = keys
  const hint = suggestName(otherWords.get(given.toLowerCase().replace(/[ _-]/, '')) ?? given, verbs, 'verbs')
  throw new Fault(given ? `unknown verb ${given}` : 'a stage has no verb', { hint, path: [...path, keys[0]] })
}

function inputsOf(verb: string, input: unknown, above: Outlined | undefined, path: PropertyKey[]): Link[] {
  if (verb === 'from') {
    if (input !== undefined) throw new Fault('a source takes no input', { path: [...path, 'input'] })
    return []
  }
  const named = [input ?? []].flat()
  if (named.length > 0) {
    return named.map((link) => {
      const [stage, ...port] = String(link).split('.')
      return { stage, port: port.join('.') || 'out' }
    })
  }
  if (!above) throw new Fault(`${verb} has nothing to read`, { hint: 'Start the flow with from.', path })
  // A sink has no rows to give, so the stage below it gets the ones that the sink gets.
  return above.verb === 'to' ? above.inputs : [{ stage: above.id, port: 'out' }]
}
