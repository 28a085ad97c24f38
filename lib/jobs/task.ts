import type { ZodObject } from 'zod'
import type { OptionsOf, Parsed } from '../component/options.js'
import type { Session } from '../component/table.js'

export interface TaskContext<Settings = Record<string, unknown>> {
  settings: Settings
  /** The job's parameters, and the outputs of the steps that this one needs, as `<step>.<name>`. */
  params: Readonly<Record<string, unknown>>
  /** The job file's folder, or else the current one. */
  directory: string
  /** Aborted when the step times out, or the job is stopped. */
  signal: AbortSignal
  /** From 1. */
  attempt: number
  log(message: string, fields?: Record<string, unknown>): void
  /** The step's `connection`, in a transaction that commits when the task returns. */
  readonly database: Pick<Session, 'execute' | 'query'>
}

/** An object that it gives becomes the step's outputs. */
export type TaskFunction<Settings = Record<string, unknown>> = (context: TaskContext<Settings>) => unknown

/** The user's own kind of step. */
export interface Task<Shape extends ZodObject = ZodObject> {
  kind: 'task'
  name: string
  summary?: string
  /** With a schema, settings are checked before the job starts, and `millrace list` shows them. */
  settings?: OptionsOf<Shape>
  run(context: TaskContext<Parsed<Shape>>): unknown
}

export const defineTask = <Shape extends ZodObject>(task: Omit<Task<Shape>, 'kind'>): Task<Shape> => ({
  kind: 'task',
  ...task,
})
