import type { ZodObject } from 'zod'
import type { Options } from '../api/run-flow.js'
import type { Fault } from '../component/errors.js'
import type { LogLevel } from '../component/host.js'
import type { Mark } from '../component/job-link.js'
import type { OptionsOf, Parsed } from '../component/options.js'
import type { Database } from '../component/table.js'
import type { Report } from '../metrics/report.js'
import type { Params } from '../plan/params.js'
import type { Children } from './children/children.js'
import type { Step } from './graph.js'
import type { JobPlan } from './job-plan.js'
import type { Outputs } from './outputs.js'

export interface StepKind<Shape extends ZodObject = ZodObject> {
  summary: string
  /** The main argument is among them, under the kind's name. */
  options: OptionsOf<Shape>
  /** The options that hold SQL, where `${…}` is refused. */
  expressions?: readonly string[]
  /** The options that it gets as they were written, with no `${…}` filled in. */
  unfilled?: readonly string[]
  /** Their names, where those are known before it runs. */
  outputs?: readonly string[]
  /** What it may bring about, besides what it names. */
  makes?: 'anything' | 'tables'
  /** The names of what it writes or reshapes. The default is all its text. */
  writes?(step: Step): unknown
  /** The words for a default id, which must hold no secret. */
  words(main: unknown): string
  /** Throws the faults that can be found before the job starts, and writes nothing. */
  check(options: Parsed<Shape>, context: Checking): Promise<void>
  run(options: Parsed<Shape>, attempt: Attempt): Promise<Outputs>
  /** Opens the databases that `run` may hand to `committing`. */
  databases?(options: Parsed<Shape>, context: StepContext): Promise<Database[]>
}

export const defineStepKind = <Shape extends ZodObject>(kind: StepKind<Shape>): StepKind<Shape> => kind

export interface StepContext {
  job: JobPlan
  step: Step
  /** The job's, and the outputs of the steps that it needs. */
  params: Params
  signal: AbortSignal
  /** For each flow that it checks or runs. */
  flowOptions: Options
}

export interface Checking extends StepContext {
  /** Whether an earlier step may make a file or a table that is not there now. */
  mayAppear(what: 'file' | 'table' | 'routine', name: string): boolean
  /** Whether an earlier step names it as something that it writes, so that it may change its columns. */
  mayChange(name: string): boolean
  /** Whether an earlier step has it under `makes`. */
  isDeclared(name: string): boolean
  /** Whether options, as written, are filled from an earlier step's outputs. */
  awaitsOutputs(written: unknown): boolean
  note(message: string): void
  /** Does some work for the first step that asks for `key`, and gives the others what came of it, or nothing. */
  once<T>(key: string, work: () => Promise<T>): Promise<T | undefined>
  /** Checks a job that this step queues. Without `params`, it can only be read. */
  checkQueued(path: string, params: Record<string, unknown> | undefined): Promise<void>
}

/** A job to start once this one has succeeded. */
export interface Queued {
  path: string
  params: Record<string, unknown>
  /** The job and the step that queued it, and how many times that step may in one series. */
  by: string
  max: number
}

export interface Attempt extends StepContext {
  /** From 1. */
  number: number
  children: Children
  /** Aborted once another step has failed. */
  jobFailed: AbortSignal
  log(level: LogLevel, message: string, fields?: Record<string, unknown>): void
  mark(about: object): Promise<Mark>
  queue(job: Queued): void
  /** Says that writes may take effect from now on, with no way to tell afterwards. That rules out a retry. */
  writing(): void
  /** Call it just before a commit, and no crash repeats the transaction. With `isPartial`, other writes follow it. */
  committing(database: Database, outputs: Outputs, isPartial?: boolean): Promise<void>
  /** By name, the databases in which an earlier attempt has made such a partial commit, with its outputs. */
  committed: ReadonlyMap<string, Outputs>
  /** For a flow: gives the job its report, whether or not it failed. */
  reported(report: Report): void
  /** Says that it ended well but early, so the steps that need it must not start. */
  stopped(): void
}

/** For a check that is put off until its step starts. */
export const putOff = (fault: Fault): string => `${fault.message}, which is checked again when the step starts`
