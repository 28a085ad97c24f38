import type { ZodObject } from 'zod'
import type { Batch } from '../data/batch.js'
import type { Fail, Problem } from '../data/problem.js'
import type { Rows, Vector } from '../data/vector.js'
import type { BoundColumn } from '../expression/scope.js'
import type { FaultDetails } from './errors.js'
import type { Host } from './host.js'
import type { OptionsOf, Parsed } from './options.js'
import type { Column, Schema, Stored } from './schema.js'

/** A verb. Its main argument is the option that has the verb's name. */
export interface Operator<Shape extends ZodObject = ZodObject, Shared = unknown> {
  kind: 'operator'
  verb: string
  summary: string
  options: OptionsOf<Shape>
  /** The options that hold expressions, as `name` or `name.part`, where a job file's `${…}` is refused. */
  expressions?: readonly string[]
  /** Its main argument may be a name from `connections`, whose location and options it then gets. */
  takesLocation?: boolean
  /** It counts as a sink, so a flow may end in it. It must write nothing where `host.rehearsal` is set. */
  writes?: boolean
  /** Its rows leave with the columns that they came with, so a fault in it need not hide those below. */
  keepsColumns?: boolean
  /** Every stage also has `error`. The default is `out` alone. */
  ports?(options: Parsed<Shape>): string[]
  /** Ports that must each reach something. The engine sends their rows down `out` as well, told apart by `_link`. */
  links?(options: Parsed<Shape>): string[]
  /** Runs once, on the main thread, before any row moves. Its result goes to every `bind`. */
  prepare?(options: Parsed<Shape>, host: Host): Promise<Shared>
  /** Resolves everything that needs no rows. It may run several times and on any thread, so it does no I/O. */
  bind(options: Parsed<Shape>, input: Input, shared: Shared): Step
}

export const defineOperator = <Shape extends ZodObject, Shared = undefined>(
  operator: Omit<Operator<Shape, Shared>, 'kind'>,
): Operator<Shape, Shared> => ({ kind: 'operator', ...operator })

export type Condition = (batch: Batch, fail: Fail) => { met: Rows; unmet: Rows }

/** The rows that a stage will get. */
export interface Input {
  stage: string
  schema: Schema
  endless: boolean
  /** Some source above it leaves out the rows that earlier runs have read. */
  resumes: boolean
  /** Finds a column in any letter case, or refuses the flow. */
  column(name: string): BoundColumn
  compileCondition(text: string, options?: { nullOrder?: 'first' | 'last' }): Condition
  compileColumn(name: string, text: string): { column: Column; run(batch: Batch, fail: Fail): Vector }
  /** Has the fields of files and arrays found, so that `schema` is no longer open when binding is repeated. */
  needAllColumns(): void
  /** The type that holds a column's values. Where only rows can tell, it goes by `sample`, which is for the run. */
  stored(name: string, sample?: Batch): Stored
  /** The same input after the stage's own changes. */
  with(schema: Schema): Input
  /** The same input, for expressions that are not the stage's options. `locate` says where one of them stands. */
  locating(locate: (expression: FaultDetails['expression']) => FaultDetails): Input
  /** Whether any stage reads a port. One that is costly to fill can be left empty if none does. */
  isAttached(port: string): boolean
}

export interface Step<Digest = unknown> {
  /** The ports whose columns differ from the input's. */
  schemas?: Record<string, Schema>
  /** `push` is synchronous and keeps nothing between batches, so any thread may run it on any batch. */
  parallel?: boolean
  /** It emits nothing until its input has ended, so no checkpoint can come before that. */
  holdsRows?: boolean
  /** Its output ends even if its input does not. */
  bounded?: boolean
  /** Gets batches one at a time and in order, unless it is parallel. They are never empty. */
  push(batch: Batch, out: Output<Digest>): void | Promise<void>
  /**
   * The half of a parallel step that has state. It runs on the main thread, and gets each `out.digest` in the order of
   * the rows. `firstLine` is to be added to the `firstLine` of any batch that the digest was made from.
   */
  absorb?(digest: Digest, out: Output, firstLine: number): void | Promise<void>
  /** Emits what the step holds. A checkpoint covers every row pushed before it. */
  flush?(why: 'checkpoint' | 'end', out: Output): void | Promise<void>
  /** Under exactly-once, the rows since the last commit were lost with their transaction, and will come again. */
  forget?(): void
  /** Figures to add to the stage's entry in the report. */
  report?(): Record<string, unknown>
  /** Frees what the step holds, however the run ended. */
  close?(): void | Promise<void>
}

export interface Output<Digest = unknown> {
  /** Sends rows down a port, less those that have failed. */
  emit(port: string, batch: Batch): void
  /** Sends a row of the pushed batch to `error`. Call it before emitting that row's batch. */
  fail: Fail
  /** Sends a row that the step has made itself to `error`. The step must leave it out of what it emits. */
  failOwn(batch: Batch, row: number, problem: Problem): void
  /**
   * Sends plain data to the step's `absorb`. The pushed batch and arrays from `allocate` are reused, so it may refer
   * only to those that `lasts` vouches for. They reach the main thread with no copy, and last until `absorb` ends.
   */
  digest(digest: Digest): void
  /** Adds to `counts` in the report, and to the series `millrace_<name>_total{result}`. */
  count(name: string, result: string, amount: number): void
  /** Says that the step needs no row after this one of the pushed batch. A source stops once no stage needs more. */
  satisfiedAt(row: number | undefined): void
  /** Hands on what was emitted, and resolves when the stages below have room. Not for parallel steps. */
  ready(): Promise<void>
  /** Aborted when the run is torn down. */
  signal: AbortSignal
}
