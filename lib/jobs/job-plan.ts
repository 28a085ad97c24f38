import { basename, extname } from 'node:path'
import { Fault } from '../component/errors.js'
import type { Zod } from '../component/options.js'
import { Secrets } from '../plan/known-secrets.js'
import { type Params, resolveParams } from '../plan/params.js'
import { validate } from '../plan/validate.js'
import { refusal } from './faults.js'
import { ancestryOf, type Step, stepsOf } from './graph.js'
import { jobOptions } from './options.js'
import type { DescribedJob } from './spec.js'

/** A job whose top level is valid, whose parameters have values, and whose steps form a graph. */
export interface JobPlan extends DescribedJob {
  /** What its state is kept under: its name, or else that of its file. */
  name: string | undefined
  directory: string
  steps: readonly Step[]
  ancestry: ReadonlyMap<string, ReadonlySet<Step>>
  params: Params
  secrets: Secrets
  z: Zod
}

/** Checks the top level, and gives the steps as plain data. It needs no parameter, and opens nothing. */
export async function graphOf(job: DescribedJob): Promise<Pick<JobPlan, 'name' | 'steps' | 'ancestry' | 'z'>> {
  const { z } = await import('zod')
  const { spec, path } = job
  try {
    validate(jobOptions(z), spec)
    if (Boolean(spec.flow) === Boolean(spec.steps)) {
      const hint = 'A flow can be one of the steps.'
      throw new Fault(`a job has either flow or steps${spec.flow ? ', and not both' : ''}`, { hint, path: ['flow'] })
    }
    if (spec.state !== undefined && spec.name === undefined) {
      const hint = 'Give the job a name, which keeps its marks apart from those of others there.'
      throw new Fault('a job with state needs a name', { hint, path: ['state'] })
    }
    const steps = stepsOf(spec, z)
    return { name: spec.name ?? (path && basename(path, extname(path))), steps, ancestry: ancestryOf(steps), z }
  } catch (thrown) {
    throw refusal(job, thrown)
  }
}

export async function planJob(job: DescribedJob, given: Record<string, unknown> = {}): Promise<JobPlan> {
  const graph = await graphOf(job)
  try {
    const params = resolveParams(job.spec.params ?? {}, given, job.file !== undefined)
    const directory = job.file?.directory ?? process.cwd()
    return { ...job, ...graph, directory, params, secrets: new Secrets(job.spec, params) }
  } catch (thrown) {
    throw refusal(job, thrown)
  }
}
