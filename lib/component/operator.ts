import type { ZodObject } from 'zod'
import type { Batch } from '../data/batch.js'
import type { Fail } from '../data/problem.js'
import type { Rows, Vector } from '../data/vector.js'
import type { BoundColumn } from '../expression/scope.js'
import type { Host } from './host.js'
import type { OptionsOf, Parsed } from './options.js'
import type { Column, Schema } from './schema.js'

/** A verb. Its main argument is the option that has the verb's name. */
export interface Operator<Shape extends ZodObject = ZodObject, Shared = unknown> {
  kind: 'operator'
  verb: string
  summary: string
  options: OptionsOf<Shape>
  /** The options that hold expressions, where a job file's `${…}` is refused. */
  expressions?: readonly string[]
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
  /** Finds a column in any letter case, or refuses the flow. */
  column(name: string): BoundColumn
  compileCondition(text: string, options?: { nullOrder?: 'first' | 'last' }): Condition
  compileColumn(name: string, text: string): { column: Column; run(batch: Batch, fail: Fail): Vector }
  /** The same input after the stage's own changes. */
  with(schema: Schema): Input
}

export interface Step {
  /** The ports whose columns differ from the input's. */
  schemas?: Record<string, Schema>
  /** The step is synchronous and keeps nothing between batches, so any thread may run it on any batch. */
  parallel?: boolean
  /** Gets batches one at a time and in order, unless it is parallel. They are never empty. */
  push(batch: Batch, out: Output): void | Promise<void>
  /** Emits what the step holds. A checkpoint covers every row pushed before it. */
  flush?(why: 'checkpoint' | 'end', out: Output): void | Promise<void>
  /** Frees what the step holds, however the run ended. */
  close?(): void | Promise<void>
}

export interface Output {
  /** Sends rows down a port, less those that have failed. */
  emit(port: string, batch: Batch): void
  /** Sends a row of the pushed batch to `error`. Call it before emitting that row's batch. */
  fail: Fail
  /** Hands on what was emitted, and resolves when the stages below have room. Not for parallel steps. */
  ready(): Promise<void>
  /** Aborted when the run is torn down. */
  signal: AbortSignal
}
