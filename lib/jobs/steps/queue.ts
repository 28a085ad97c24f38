import { existsSync, realpathSync } from 'node:fs'
import { basename, extname, resolve } from 'node:path'
import { Fault } from '../../component/errors.js'
import { values } from '../options.js'
import { outputsOf, valuesIn } from '../outputs.js'
import { defineStepKind, putOff, type StepContext } from '../step-kind.js'

function pathOf(given: string, { job }: StepContext): string | Fault {
  const path = resolve(job.directory, given)
  if (existsSync(path)) return realpathSync(path)
  return new Fault(`there is no job file ${given}`, { hint: "Its path starts from this job's folder." })
}

export const queue = defineStepKind({
  summary: 'Has another job start once this one has succeeded, unless it is waiting already.',
  options: (z) =>
    z.strictObject({
      queue: z.string().min(1).describe('The path of a job file.'),
      params: values(z).default({}).describe('Values for its parameters.'),
      max: z.int().min(1).default(100).describe('How many times a cycle may come through this step.'),
    }),
  outputs: [],
  writes: () => [],
  words: (path) => basename(String(path), extname(String(path))),

  async check(options, checking) {
    const { queue: written, params } = checking.step.options
    if (checking.awaitsOutputs(written)) return
    const path = pathOf(options.queue, checking)
    const known = checking.awaitsOutputs(params) ? undefined : options.params
    if (typeof path === 'string') return checking.checkQueued(path, known)
    if (!checking.mayChange(options.queue)) throw path
    checking.note(putOff(path))
  },

  async run({ queue: given, params, max }, attempt) {
    const path = pathOf(given, attempt)
    if (typeof path !== 'string') throw path
    attempt.queue({ path, params: valuesIn(outputsOf(params)), by: `${attempt.job.name} ${attempt.step.id}`, max })
    return {}
  },
})
