import type { Excerpt, FaultDetails } from '../component/errors.js'
import type { Format, RecordFormat } from '../component/format.js'
import type { Delivery } from '../component/host.js'
import type { JobLink } from '../component/job-link.js'
import type { Operator } from '../component/operator.js'
import type { Sink } from '../component/sink.js'
import type { Source } from '../component/source.js'
import type { DeclarableType } from '../data/types.js'
import type { UserFunction } from '../expression/scope.js'

/** The version of the job file format. A file that states none is version 1. */
export const JOB_FILE_VERSION = 1

/** A flow in its file form, which the builder, job files and the command line all produce. */
export interface FlowSpec {
  version?: number
  name?: string
  params?: Record<string, ParameterSpec>
  connections?: Record<string, ConnectionSpec>
  /** Where rows go that cannot be processed: a location, or `{ to, max }` with a sink's options. */
  errors?: unknown
  delivery?: Delivery
  /** In a job file: modules whose exports are the user's own parts. */
  use?: string | string[]
  flow: StageSpec[]
}

/** A location, or one with the options that every stage on it shares. */
export type ConnectionSpec = string | { url: string; [option: string]: unknown }

export type ParameterValue = string | number | bigint | boolean | Date | null | readonly (string | number | bigint)[]

export type ParameterSpec = ParameterValue | { type: DeclarableType; default?: ParameterValue }

/** A verb with its main argument, the verb's options, and any of `id`, `label`, `position` and `input`. */
export type StageSpec = Record<string, unknown>

export type Component = Operator | Source | Sink | Format | RecordFormat

/** A flow, with what it needs that is not plain data. */
export interface Described {
  spec: FlowSpec
  /** The user's own parts. They run on the main thread. */
  use?: readonly (Component | UserFunction)[]
  /** Stages that lead to no sink are left out instead of refused, as when rows are asked of one port. */
  prune?: boolean
  file?: JobFile
  /** Given where it runs as a step of a job. */
  job?: JobLink
}

export interface JobFile {
  directory: string
  /** Finds a path into the spec, and a place within the expression there. */
  locate(path: readonly PropertyKey[], expression: FaultDetails['expression']): Excerpt | undefined
}
