import { Fault } from '../../component/errors.js'
import { formatValue } from '../../data/convert.js'
import { formatJson } from '../../data/json.js'
import { isSealed } from '../../plan/known-secrets.js'
import type { Params } from '../../plan/params.js'
import { withoutSecrets } from '../../plan/secrets.js'
import type { Step } from '../graph.js'
import type { JobPlan } from '../job-plan.js'
import { valuesIn } from '../outputs.js'
import { fileFormOf } from '../spec.js'
import { digestOf, hasEnded, type RunRecord, type StepRecord } from '../state/records.js'

const START_OVER = 'or run without resuming, which starts from the first step.'

/** Of what a step does, so not of how patiently it is tried. */
export function digestOfStep({ options: { retry: _, timeout: __, ...options } }: Step): string {
  return digestOf(fileFormOf(options))
}

export const shownParams = ({ params, secrets }: JobPlan): Record<string, unknown> =>
  secrets.hide(withoutSecrets(valuesIn(params)) as Record<string, unknown>)

/** The steps that a new run takes over from an unfinished one. It refuses where the two would not make one whole. */
export function stepsToKeep(job: JobPlan, last: RunRecord, records: readonly StepRecord[]): StepRecord[] {
  const ended = job.secrets.unseal(records.filter(hasEnded))
  const now = shownParams(job)
  const changed = Object.entries(last.params).find(
    ([name, value]) => name in now && formatJson(now[name]) !== formatJson(value),
  )
  if (changed) {
    const [name, value] = changed
    const hint = `Give it the same value, ${START_OVER}`
    throw new Fault(`run ${last.id} cannot be resumed, since its ${name} was ${formatValue(value, 'json')}`, { hint })
  }
  return job.steps.flatMap((step) => {
    const record = ended.find(({ id }) => id === step.id)
    if (record && record.digest !== digestOfStep(step)) {
      const hint = `Put it back as it was, ${START_OVER}`
      throw new Fault(`it has changed since run ${last.id} did it`, { hint, step: step.id, path: step.path })
    }
    // A secret that a step gave was not stored, so only the step can give it again.
    return record && (record.hasWritten || !isSealed(record.outputs)) ? [{ ...record, resumed: true }] : []
  })
}

/** A step that has written is not run again, not even for a secret that it gave. */
export function refuseLostSecrets(params: Params): void {
  const [name] = [...params].find(([, { value }]) => isSealed(value)) ?? []
  if (name === undefined) return
  const hint = `Its step has written to a database, so it is not run again. Give secrets from a step that only reads, ${START_OVER}`
  throw new Fault(`${name} is a secret, so the run that is resumed has not stored it`, { hint })
}
