import { realpathSync } from 'node:fs'
import { basename, relative } from 'node:path'
import type { Options } from '../api/run-flow.js'
import { Fault } from '../component/errors.js'
import { textsIn } from '../data/texts.js'
import { FlowError, faultsIn } from '../plan/flow-error.js'
import type { Params } from '../plan/params.js'
import { isCertain, isLone, placed } from './faults.js'
import { foresight } from './foresight.js'
import type { Step } from './graph.js'
import { graphOf, type JobPlan, planJob } from './job-plan.js'
import { scheduleOf } from './schedule.js'
import { stateLocation } from './state/location.js'
import type { Checking } from './step-kind.js'
import { stepKinds } from './step-kinds.js'
import { conditionOf, type OutputReference, optionsOf, paramsOf, referencesIn } from './step-setup.js'

/** Fills a `${step.output}` during the check. What comes of it is not held against the job. */
const STAND_IN = 'not-known-yet'

const standIn = ({ isFilled }: OutputReference) => (isFilled ? STAND_IN : null)

export interface CheckSettings {
  signal: AbortSignal
  flowOptions(step: Step): Options
  /** The job is about to run, so a flow that starts it need not be bound twice. */
  runs?: boolean
  /** Steps that will not run, as an earlier run has done them. */
  done?: ReadonlySet<string>
  /** The steps by which this job has come to be queued. */
  queuers?: readonly Queuer[]
}

interface Findings {
  notes: string[]
  asked: Map<string, Promise<unknown>>
}

interface Queuer {
  job: JobPlan
  step: Step
}

/** An unknown parameter may be the output of a step that this one does not wait for. */
function withOutputsHint(job: JobPlan, step: Step, fault: Fault): Fault {
  const [{ from } = { from: undefined }] = referencesIn(fault.message.replace(/^unknown parameter :?/, ':'), job.steps)
  if (!from || !fault.message.startsWith('unknown parameter')) return fault
  const hint = job.ancestry.get(step.id)?.has(from)
    ? `Its outputs are ${stepKinds[from.kind].outputs?.join(', ') || 'none'}.`
    : `Step "${from.id}" may not have ended by then. Put it under needs.`
  return new Fault(fault.message, { ...fault.details, hint })
}

/** Under `params` and `settings` a value is no expression, so `:name` would be passed on as that very text. */
function refuseColons({ options }: Step, params: Params): void {
  for (const [text, path] of textsIn({ params: options.params, settings: options.settings })) {
    if (!text.startsWith(':') || !params.has(text.slice(1))) continue
    throw new Fault(`${text} would be taken as text here`, { hint: `Write \${${text.slice(1)}}.`, path })
  }
}

async function checkQueued(
  path: string,
  params: Record<string, unknown> | undefined,
  queuers: readonly Queuer[],
  { signal }: CheckSettings,
): Promise<void> {
  const start = queuers.findIndex(({ job }) => job.path && realpathSync(job.path) === realpathSync(path))
  if (start >= 0) {
    const ring = queuers.slice(start)
    if (ring.some(({ step }) => step.when !== undefined)) return
    const names = [...ring, ring[0]].map(({ job }) => basename(job.path as string)).join(' queues ')
    throw new Fault(`it would never end: ${names}`, { hint: 'Give one of these steps a when that ends the cycle.' })
  }
  const job = await (await import('./job-file.js')).readJobFile(relative('.', path))
  if (params) await checkJob(await planJob(job, params), { signal, flowOptions: () => ({}), queuers })
  else await graphOf(job)
}

async function faultsOf(
  job: JobPlan,
  step: Step,
  settings: CheckSettings,
  { notes, asked }: Findings,
): Promise<Fault[]> {
  const before = job.ancestry.get(step.id) as ReadonlySet<Step>
  const params = paramsOf(job, step, () => undefined, standIn)
  const awaitsOutputs = (written: unknown) => referencesIn(written, before).some(({ isFilled }) => isFilled)
  function isEarly(fault: Fault): boolean {
    if (fault.message.includes(STAND_IN)) return true
    return !isCertain(fault) && step.kind !== 'flow' && awaitsOutputs(step.options[fault.details.path?.[0] as string])
  }

  const faults: Fault[] = []
  const gather = <T>(work: () => T) =>
    Promise.resolve()
      .then(work)
      .catch((thrown) => void faults.push(...faultsIn(thrown).filter((fault) => !isEarly(fault))))
  const withNullOutputs = paramsOf(job, step, () => undefined)
  const isWanted = await gather(() => conditionOf(job, step, withNullOutputs))
  const mayBeSkipped = referencesIn(step.when, before).length > 0 || (await gather(() => isWanted?.())) === false
  const checking: Checking = {
    job,
    step,
    params,
    signal: settings.signal,
    flowOptions: settings.flowOptions(step),
    ...foresight([...(settings.queuers ?? []).flatMap((each) => each.job.steps), ...before], mayBeSkipped),
    checkQueued: (path, given) => checkQueued(path, given, [...(settings.queuers ?? []), { job, step }], settings),
    awaitsOutputs,
    once<T>(key: string, work: () => Promise<T>) {
      if (asked.has(key)) return asked.get(key) as Promise<T>
      const answer = work()
      const forOthers = answer.catch(() => undefined)
      asked.set(key, forOthers)
      return answer
    },
    note: (message) => notes.push(isLone(step) ? message : `step "${step.id}": ${message}`),
  }
  await gather(() => refuseColons(step, params))
  await gather(() => stepKinds[step.kind].check(optionsOf(job, step, params), checking))
  return faults.map((fault) => placed(job, withOutputsHint(job, step, fault), step))
}

/** Throws a `FlowError` with the faults of every step, or gives the notes. It writes nothing. */
export async function checkJob(job: JobPlan, settings: CheckSettings): Promise<string[]> {
  const findings: Findings = { notes: [], asked: new Map() }
  const ofJob: Fault[] = []
  for (const check of [stateLocation, scheduleOf]) {
    await check(job).catch((thrown) => ofJob.push(...faultsIn(thrown).map((fault) => placed(job, fault))))
  }
  const [first, second] = job.steps.filter(({ needs }) => needs.length === 0)
  const checksItself = settings.runs && !second && first.kind === 'flow' && first.when === undefined
  const found = new Map<Step, Fault[]>()
  for (const step of job.steps) {
    if (settings.done?.has(step.id) || (checksItself && step === first)) continue
    found.set(step, await faultsOf(job, step, settings, findings))
  }
  settings.signal.throwIfAborted()
  if (ofJob.length + [...found.values()].flat().length === 0) return job.secrets.hide(findings.notes)
  if (checksItself && !settings.done?.has(first.id)) found.set(first, await faultsOf(job, first, settings, findings))
  const faults = [...ofJob, ...job.steps.flatMap((step) => found.get(step) ?? [])]
  throw new FlowError(faults.map((fault) => job.secrets.hideIn(fault)))
}
