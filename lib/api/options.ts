import type { Writable } from 'node:stream'
import type { Delivery } from '../component/host.js'
import type { Duration } from '../component/options.js'
import type { Declared } from '../data/declared/declared.js'
import type { DeclarableType } from '../data/types.js'
import type { Seen } from '../expression/index.js'
import type { ConnectionSpec, Described, ParameterSpec } from '../plan/spec.js'
import type { SinkOptions } from './end-options.js'

export type Declaration = DeclarableType | (Omit<Declared, 'index' | 'where'> & { type: DeclarableType })

type JsTypeOf<D extends Declaration> = Seen[D extends { type: DeclarableType } ? D['type'] : D & DeclarableType]

export type DeclaredRow<Columns extends Record<string, Declaration>> = {
  -readonly [Name in keyof Columns]: JsTypeOf<Columns[Name]> | null
} & Record<string, unknown>

export interface FlowOptions<Own = AnyOptions> {
  /** Where rows go that cannot be processed. Without it, one such row fails the run. */
  errors?: Target<ErrorRow> | ({ to: Target<ErrorRow>; max?: number } & SinkOptions & Own)
  /** `exactly-once` needs a Kafka source with a group, and every sink on its cluster or in one database. */
  delivery?: Delivery
  /** Defaults, or `{ type, default }`. */
  params?: Record<string, ParameterSpec>
  /** Locations by name, for stages to use in their place. */
  connections?: Record<string, ConnectionSpec>
  /** Your own operators, sources, sinks, formats and functions. */
  use?: Described['use']
}

export type OwnParts = Required<Pick<FlowOptions, 'use'>>

export interface StageOptions {
  /** Names the stage in reports, metrics and `replace`. */
  id?: string
  label?: string
  position?: { x: number; y: number }
}

/**
 * A flow that has parts of your own takes any option for them. All are checked before the run. A record admits any name
 * in a literal, and `object` admits a value whose type is an interface.
 */
export type AnyOptions = Record<string, unknown> | object

interface CallOptions extends StageOptions {
  /** How long an outage is retried: 10 s by default, and 5 minutes in an endless flow. */
  retryFor?: Duration
}

export interface MapOptions extends CallOptions {
  /** The most calls under way at once on each thread: 1 by default, or one for each lane. */
  concurrency?: number
  /** False lets rows go on as their calls finish. */
  ordered?: boolean
  /** False lets the rows of one link of a `partition` or `route` overlap. */
  lanes?: boolean
  /** How many more times a row is tried before a throw is a row error. */
  retry?: number
  /** How long a call may take before it counts as an outage. */
  timeout?: Duration
  /** Runs a module on this many worker threads. */
  threads?: number
}

export interface HighlandOptions extends StageOptions {
  /** Ends the stream at each checkpoint, and makes a new one. An endless flow needs it. */
  perCheckpoint?: boolean
}

interface ConditionOptions extends StageOptions {
  /** Ranks null below or above every value, so that no comparison is unknown. */
  nullOrder?: 'first' | 'last'
}

export interface FilterOptions extends ConditionOptions, CallOptions {
  /** False turns the filter round: matches go to `reject`, and all others pass. */
  keep?: boolean
}

export interface RouteOptions extends ConditionOptions {
  /** Sends a row only down the link of the first condition that it meets. */
  once?: boolean
}

export type RouteClause = string | { where: string; link?: number | string }

/** A location, a stream, or a function that gets rows in arrays. They count as delivered when it resolves. */
export type Target<Row = never> = string | Writable | ((rows: Row[]) => unknown)

export interface ErrorRow {
  stage: string
  code: string
  message: string
  source: string
  /** The line in a file, or the place among objects, from 1. On a topic, `partition:offset`. */
  position: number | string
  /** As it came; base64 if it is binary. */
  record: string
}
