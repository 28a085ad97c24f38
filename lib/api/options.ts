import type { Writable } from 'node:stream'
import type { Delivery } from '../component/host.js'
import type { Duration } from '../component/options.js'
import type { Declared } from '../data/declared/declared.js'
import type { DateOrder, DeclarableType } from '../data/types.js'
import type { Seen } from '../expression/index.js'
import type { ConnectionSpec, Described, ParameterSpec } from '../plan/spec.js'
import type { HttpOptions } from './http-options.js'
import type { DatabaseOptions, TableSinkOptions } from './table-options.js'

export type Declaration = DeclarableType | (Omit<Declared, 'index' | 'where'> & { type: DeclarableType })

type JsTypeOf<D extends Declaration> = Seen[D extends { type: DeclarableType } ? D['type'] : D & DeclarableType]

export type DeclaredRow<Columns extends Record<string, Declaration>> = {
  -readonly [Name in keyof Columns]: JsTypeOf<Columns[Name]> | null
} & Record<string, unknown>

export interface FlowOptions {
  /** Where rows go that cannot be processed. Without it, one such row fails the run. */
  errors?: Target<ErrorRow> | ({ to: Target<ErrorRow>; max?: number } & SinkOptions)
  /** `exactly-once` needs a Kafka source with a group, and every sink on its cluster or in one database. */
  delivery?: Delivery
  /** Defaults, or `{ type, default }`. */
  params?: Record<string, ParameterSpec>
  /** Locations by name, for stages to use in their place. */
  connections?: Record<string, ConnectionSpec>
  /** Your own operators, sources, sinks, formats and functions. */
  use?: Described['use']
}

export interface StageOptions {
  /** Names the stage in reports, metrics and `replace`. */
  id?: string
  label?: string
  position?: { x: number; y: number }
}

/** Connectors and formats, your own too, bring options of their own. All are checked before the run. */
interface EndOptions extends StageOptions {
  format?: string
  /** A YAML, CSV or .xlsx file that describes the file's fields and options. */
  layout?: string
  decimal?: '.' | ','
  delimiter?: string
  header?: boolean
  quote?: string
  escape?: string
  [option: string]: unknown
}

export interface SourceOptions extends EndOptions, HttpOptions, DatabaseOptions {
  columns?: Record<string, Declaration>
  skip?: number
  encoding?: string
  nullValues?: readonly string[]
  dateOrder?: DateOrder
  comment?: string
  /** For a last row such as `Total,120`, which by default is a row error. */
  totals?: 'fail' | 'skip' | 'keep'
  /** For fixed-width text: `pad` reads a line that ends early as if spaces followed. */
  shortLines?: 'fail' | 'pad'
  /** For fixed-width text: what positions and lengths count. */
  lengthsIn?: 'characters' | 'bytes'
  /** The name or number of a workbook's sheet, where several have cells. */
  sheet?: string | number
  /** The cells of a sheet to read, header included, such as `A5:F15` or `A5:F`. */
  range?: string
  /** The columns of a Parquet file to read. The others are not decoded. */
  only?: string | readonly string[]
  maxRecordBytes?: number
}

export interface SinkOptions extends EndOptions, CallOptions, TableSinkOptions {
  /** Starts a new appended file at a size such as `100MB`, an age such as `1h`, or whichever comes first. */
  roll?: string | { size?: number | string; age?: Duration }
  /** For a file: the types and masks that columns are written with. */
  columns?: Record<string, Declaration>
  /** Fills `{instance}` in a path. */
  instance?: string | number
  /** The most files that a `{column}` in a path may make. */
  maxFiles?: number
  /** The name of a workbook's sheet. */
  sheet?: string
  /** How Avro or Parquet is compressed. */
  codec?: string | null
  /** The most rows in a Parquet row group. */
  rowGroupSize?: number
}

export interface CallOptions extends StageOptions {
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

export interface ConditionOptions extends StageOptions {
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
