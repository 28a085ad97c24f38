import { basename, extname } from 'node:path'
import { Fault } from '../component/errors.js'
import { importModule, modulePath } from '../component/modules.js'
import type { Zod } from '../component/options.js'
import { suggestName } from '../data/names.js'
import { Faults } from '../plan/flow-error.js'
import { validate } from '../plan/validate.js'
import { faultsUnder } from './faults.js'
import { values } from './options.js'
import { type DescribedJob, isTask } from './spec.js'
import { commandOptions } from './steps/command.js'
import { defineTask, type Task, type TaskFunction } from './task.js'

/** A task as a job knows it: code, or a command as it is written, with the settings that it has unless told. */
export type Registered = { name: string; summary?: string; defaults: Record<string, unknown> } & (
  | { task: Task }
  | { program: Record<string, unknown> }
)

const common = (z: Zod) => ({
  summary: z.string().optional().describe('For millrace list.'),
  settings: values(z).default({}).describe('Defaults for the settings of its steps.'),
})

/** The forms of an entry under `tasks`, beside the path of a module. */
export const taskEntries = (z: Zod) => ({
  module: z.strictObject({ module: z.string().describe('Its path.'), ...common(z) }),
  command: commandOptions(z).extend(common(z)),
})

const asTask = (given: Task | TaskFunction, name: string): Task =>
  isTask(given) ? given : defineTask({ name, run: given })

async function taskIn(path: string, { file }: DescribedJob): Promise<Task> {
  const exports = await importModule(modulePath(path, file?.directory ?? process.cwd()))
  const tasks = Object.values(exports).filter(isTask)
  const found = exports.default ?? (tasks.length === 1 ? tasks[0] : undefined)
  if (isTask(found) || typeof found === 'function') return asTask(found as TaskFunction, basename(path, extname(path)))
  throw new Fault(`${path} exports no task`, { hint: 'Export a function, or what defineTask gives, as its default.' })
}

async function entryOf(name: string, entry: unknown, job: DescribedJob, z: Zod): Promise<Registered> {
  if (typeof entry === 'string') return { name, defaults: {}, task: await taskIn(entry, job) }
  if (isTask(entry) || typeof entry === 'function') return { name, defaults: {}, task: asTask(entry as Task, name) }
  const { summary, settings, ...program } = Object(entry)
  if ('command' in program) {
    return { name, summary, defaults: validate(taskEntries(z).command, entry).settings, program }
  }
  const { module, settings: defaults } = validate(taskEntries(z).module, entry)
  return { name, summary, defaults, task: await taskIn(module, job) }
}

export const taskNames = ({ spec, use = [] }: DescribedJob): string[] => [
  ...new Set([...Object.keys(spec.tasks ?? {}), ...use.filter(isTask).map(({ name }) => name)]),
]

/** Finds what a `task` step names: an entry under `tasks`, one that `use` has brought, or a module. */
export async function findTask(wanted: string | Task | TaskFunction, job: DescribedJob, z: Zod): Promise<Registered> {
  if (typeof wanted !== 'string') return entryOf(wanted.name, wanted, job, z)
  const { tasks = {} } = job.spec
  if (Object.hasOwn(tasks, wanted)) {
    return entryOf(wanted, tasks[wanted], job, z).catch((thrown) => {
      throw new Faults(faultsUnder(['tasks', wanted], thrown))
    })
  }
  const brought = job.use?.filter(isTask).find(({ name }) => name === wanted)
  if (brought || /[./]/.test(wanted)) return entryOf(wanted, brought ?? wanted, job, z)
  throw new Fault(`no task is called ${wanted}`, { hint: suggestName(wanted, taskNames(job), 'tasks') })
}
