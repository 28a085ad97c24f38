import { basename, extname } from 'node:path'
import { Fault } from '../../component/errors.js'
import type { Parsed, Zod } from '../../component/options.js'
import type { Database } from '../../component/table.js'
import { settlesWithin, unlessAborted } from '../../component/waiting.js'
import { isRow } from '../../data/objects.js'
import { Faults } from '../../plan/flow-error.js'
import { fill } from '../../plan/params.js'
import { validate } from '../../plan/validate.js'
import { checkProgram, runProgram } from '../children/program.js'
import { faultsUnder } from '../faults.js'
import { checkConnection, databasesOf, onConnection } from '../on-connection.js'
import { connection, values } from '../options.js'
import { type Outputs, outputsOf, valuesIn } from '../outputs.js'
import { isTask } from '../spec.js'
import { type Attempt, defineStepKind, type StepContext } from '../step-kind.js'
import type { Task, TaskContext, TaskFunction } from '../task.js'
import { findTask, type Registered } from '../tasks.js'
import { commandOptions } from './command.js'

/** How long a task has to heed its signal. */
const GRACE_MILLISECONDS = 1000

const taskOptions = (z: Zod) =>
  z.strictObject({
    task: z
      .union(
        [z.string(), z.custom<Task | TaskFunction>((value) => isTask(value) || typeof value === 'function')],
        'expected a name or a path',
      )
      .describe('A name from tasks, or the path of a module.'),
    settings: values(z).default({}).describe('Given to the task.'),
    connection: connection(z).optional().describe('A database that the task gets, in a transaction.'),
  })

type Options = Parsed<ReturnType<typeof taskOptions>>

function settingsOf(found: Registered, options: Options, { job, params }: StepContext): Record<string, unknown> {
  const { name, defaults } = found
  const filled = Object(fill({ tasks: { [name]: { settings: defaults } } }, params).tasks)[name].settings
  const settings = { ...filled, ...options.settings }
  try {
    return 'task' in found && found.task.settings
      ? validate(found.task.settings(job.z, job.directory), settings)
      : settings
  } catch (thrown) {
    throw new Faults(faultsUnder(['settings'], thrown))
  }
}

/** A command finds its settings as `${settings.name}`. */
function programOf(name: string, program: object, settings: object, { job, params }: StepContext) {
  const own = Object.entries(settings).map(([key, value]) => [`settings.${key}`, { value }] as const)
  const { tasks } = fill({ tasks: { [name]: program } }, new Map([...params, ...own]))
  return validate(commandOptions(job.z), Object(tasks)[name])
}

const givesUp = (running: Promise<unknown>): Promise<boolean> =>
  settlesWithin(running, GRACE_MILLISECONDS).then(
    () => false,
    () => true,
  )

async function call(
  task: Task,
  settings: Record<string, unknown>,
  attempt: Attempt,
  database?: Database,
): Promise<Outputs> {
  const { signal, job } = attempt
  const context: TaskContext = {
    settings,
    params: valuesIn(attempt.params),
    directory: job.directory,
    signal,
    attempt: attempt.number,
    log: (message, fields) => attempt.log('info', message, fields),
    database: {
      execute: (...statement) => (database ?? noConnection()).execute(...statement),
      query: (...statement) => (database ?? noConnection()).query(...statement),
    },
  }
  const running = (async () => task.run(context))()
  const result = await unlessAborted(running, signal).catch(async (thrown) => {
    // Code cannot be killed, and a second attempt must not run beside the first, or follow one that has succeeded.
    if (signal.aborted && !(await givesUp(running))) attempt.writing()
    throw thrown
  })
  return isRow(result) ? outputsOf(result) : {}
}

function noConnection(): never {
  throw new Fault('the task has no database', { hint: 'Give its step a connection.' })
}

export const task = defineStepKind({
  summary: "Runs the user's own module, or a task that is registered under tasks.",
  options: taskOptions,
  makes: 'anything',
  words: (given) => (typeof given === 'string' ? basename(given, extname(given)) : String(Object(given).name ?? '')),

  async check(options, checking) {
    const { task: wanted, connection: given } = options
    if (given !== undefined) await checkConnection(given, checking)
    const comesLater = typeof wanted === 'string' && checking.isDeclared(wanted)
    if (comesLater || checking.awaitsOutputs(checking.step.options.task)) return
    const found = await findTask(wanted, checking.job, checking.job.z)
    const settings = settingsOf(found, options, checking)
    if ('task' in found) return
    if (given !== undefined) throw new Fault('a command cannot be given a connection', { path: ['connection'] })
    const program = programOf(found.name, found.program, settings, checking)
    checkProgram(program.command[0], program, checking)
  },

  databases: databasesOf,

  async run(options, attempt) {
    const found = await findTask(options.task, attempt.job, attempt.job.z)
    const settings = settingsOf(found, options, attempt)
    if ('program' in found) {
      const program = programOf(found.name, found.program, settings, attempt)
      return runProgram(program.command, program, attempt)
    }
    if (options.connection === undefined) return call(found.task, settings, attempt)
    const inTransaction = { connection: options.connection, transaction: true }
    return onConnection(inTransaction, attempt, (database) => call(found.task, settings, attempt, database))
  },
})
