import { abortError, Fault } from '../component/errors.js'
import { FlowError, faultsIn } from '../plan/flow-error.js'
import type { Step } from './graph.js'
import type { DescribedJob } from './spec.js'

/** The one step of a job that has `flow`, which messages and reports do not speak of. */
export const isLone = (step: Step): boolean => step.path.length === 0

/** The faults found in one part of a job, with paths that start from the whole. */
export const faultsUnder = (path: readonly PropertyKey[], thrown: unknown): Fault[] =>
  faultsIn(thrown).map(
    ({ message, details }) => new Fault(message, { ...details, path: [...path, ...(details.path ?? [])] }),
  )

/** Gives a fault its step and its place in the file. Its path is one into the step, or else into the job. */
export function placed({ spec, file }: DescribedJob, fault: Fault, step?: Step): Fault {
  const { path, expression, excerpt } = fault.details
  const [first] = path ?? []
  const isJobs = !step || (first !== undefined && !(first in step.options) && first in spec)
  const whole = isJobs ? path : [...step.path, ...(path ?? [step.kind])]
  return new Fault(fault.message, {
    ...fault.details,
    excerpt: excerpt ?? (whole && file?.locate(whole, expression)),
    ...(step && !isLone(step) && { step: fault.details.step ?? step.id }),
  })
}

export const refusal = (job: DescribedJob, thrown: unknown): FlowError =>
  new FlowError(faultsIn(thrown).map((fault) => placed(job, fault)))

/** Whether a fault stands whatever the outputs of earlier steps turn out to be. */
export const isCertain = ({ message }: Fault): boolean => /^unknown (parameter|option)|cannot be used in/.test(message)

export const jobAborted = (signal: AbortSignal): Error => abortError('the job was aborted', signal.reason)
