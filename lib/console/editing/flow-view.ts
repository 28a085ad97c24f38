import { describeFunctions } from '../../expression/index.js'
import { outline } from '../../plan/outline.js'
import { Parts } from '../../plan/parts.js'
import type { Editing, Form, Options } from '../protocol.js'
import type { Secrets } from '../secrets.js'
import { type Forms, SETTINGS } from './forms.js'
import type { OpenFlow } from './job-flows.js'

export const verbsOf = ({ use }: OpenFlow): string[] => new Parts(use).names('operator')

/** Each stage of a flow as it is written, with its id and verb. */
export const stagesOf = (flow: OpenFlow) =>
  outline({ flow: flow.spec.flow }, verbsOf(flow)).map(({ id, verb }, at) => ({
    id,
    verb,
    written: flow.spec.flow[at],
  }))

/** What the page sees of some options: no secret, and long integers as text, since it would round them. */
export const shownOptions = (options: Options, secrets: Secrets): Options =>
  JSON.parse(
    JSON.stringify(secrets.inOptions(options), (_, value) => (typeof value === 'bigint' ? String(value) : value)),
  )

/** All that the page needs to make the forms of a flow. Stages that have one form share it. */
export async function formsView(flow: OpenFlow, job: Options, forms: Forms, secrets: Secrets) {
  const indexes = new Map<string, number>()
  function indexOf(form: Form): number {
    const text = JSON.stringify(form)
    indexes.set(text, indexes.get(text) ?? indexes.size)
    return indexes.get(text) as number
  }
  const stages: Editing['stages'] = []
  for (const { id, verb, written } of stagesOf(flow)) {
    stages.push({ id, options: shownOptions(written, secrets), form: indexOf(await forms.formOf(verb, written, flow)) })
  }
  const settings = Object.fromEntries(Object.entries(job).filter(([name]) => SETTINGS.includes(name)))
  const ownFunctions = new Parts(flow.use).functions.map(({ name }) => ({ name, signature: `${name}(…)` }))
  return {
    stages,
    settings: { options: shownOptions(settings, secrets), form: indexOf(forms.settings) },
    forms: Array.from(indexes.keys(), (text): Form => JSON.parse(text)),
    verbs: forms.verbs,
    functions: [...ownFunctions, ...describeFunctions().map(({ name, signature }) => ({ name, signature }))],
  }
}
