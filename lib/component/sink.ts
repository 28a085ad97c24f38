import type { ZodObject } from 'zod'
import type { Batch } from '../data/batch.js'
import type { Fail } from '../data/problem.js'
import type { Writing } from './format.js'
import type { Host } from './host.js'
import type { Input } from './operator.js'
import type { OptionsOf, Parsed } from './options.js'
import type { Schema } from './schema.js'
import type { Splitting } from './split.js'

interface SinkOf<Carries, Shape extends ZodObject, Data> {
  kind: 'sink'
  /** A location is this sink's if it is the name, alone or before a colon. */
  name: string
  summary: string
  /** A sink of bytes knows no format, and works with all of them. */
  carries: Carries
  /** The location is the option `to`. */
  options: OptionsOf<Shape>
  /** The options that a location spells out in itself, the location without them included. */
  optionsIn?(location: string): Record<string, unknown>
  /** The options that hold expressions, where a job file's `${…}` is refused. */
  expressions?: readonly string[]
  /** It can commit its rows together with the source's position. */
  exactlyOnce?: boolean
  /** Runs once before binding, and changes nothing at the location. Its result goes to the format and to `open`. */
  prepare?(options: Parsed<Shape>, host: Host): Promise<unknown>
  /** Checks the location without touching it. Gives the same text for two names of one thing. */
  identify?(options: Parsed<Shape>, host: Host): Promise<string | undefined>
  /** For a sink of bytes: where the flow is endless or resumes, it adds to what earlier runs have written. */
  appends?: boolean
  /** For a sink of bytes that can write an output for each value of some columns. */
  splitting?: Splitting<Shape>
  open(options: Parsed<Shape>, host: SinkHost): Writer<Data> | Promise<Writer<Data>>
}

export interface SinkHost extends Host {
  schema: Schema
  /** What `prepare` gave. */
  prepared: unknown
  /** An endless flow commits many times, so its sinks add to what is there. */
  endless: boolean
}

export type RowSink<Shape extends ZodObject = ZodObject> = SinkOf<'rows', Shape, Batch>
/** With `records`, the bytes are those of a `RecordFormat`. */
export type ByteSink<Shape extends ZodObject = ZodObject> = SinkOf<'bytes' | 'records', Shape, Uint8Array[]>
/** Its rows are only counted, so they never leave the thread that made them. */
export type CountingSink<Shape extends ZodObject = ZodObject> = SinkOf<'nothing', Shape, never>
/** It writes rows through one of the host's databases, which commits them, and which may refuse some. */
export interface LoadingSink<Shape extends ZodObject = ZodObject> extends Omit<SinkOf<'loads', Shape, never>, 'open'> {
  loading: Pick<Writing<Shape>, 'fixedColumns' | 'storedTypes'> & {
    /** Whether it gets deletions, which are otherwise counted as dropped. */
    tombstones(options: Parsed<Shape>): boolean
    /** Refuses what needs no rows, with no I/O. Where `stored` types take a sample, it is called again with them. */
    bind(options: Parsed<Shape>, input: Input, prepared: unknown): Loader
  }
}
export type Sink<Shape extends ZodObject = ZodObject> =
  RowSink<Shape> | ByteSink<Shape> | CountingSink<Shape> | LoadingSink<Shape>

export interface Loader {
  /** Called before any rows but deletions, once every `stored` type that was asked for is known. */
  start(host: SinkHost): Promise<void>
  /** The next call may come before this one has finished, and must take effect after it. */
  load(batch: Batch, fail: Fail): Promise<void>
}

export const defineSink = <Shape extends ZodObject>(
  sink: Omit<RowSink<Shape>, 'kind'> | Omit<ByteSink<Shape>, 'kind'> | Omit<CountingSink<Shape>, 'kind'>,
): Sink<Shape> => ({ kind: 'sink', ...sink })

export interface Checkpoint {
  /** No rows follow. A finite run has only this one. */
  last: boolean
}

/** An open sink. At a checkpoint every writer prepares, then every writer commits, then the sources do. */
export interface Writer<Data> {
  /** Someone sees each write at once, as with a pipe, so rows are not held back for long. */
  live?: boolean
  /** It sees to a name that ends in .gz itself. */
  compresses?: boolean
  /** For a writer that adds to what is there, or starts anew: it puts the format's head where one is needed. */
  takeHead?(head: Uint8Array): void
  /** Called once at a time. The flow waits for it, which is its backpressure. Bytes are reused afterwards. */
  write(data: Data): void | Promise<void>
  /** Does all that can fail, short of publishing. */
  prepare?(at: Checkpoint): Promise<void>
  commit?(at: Checkpoint): Promise<void>
  /** Drops what was not committed. It may come while a write is pending. */
  abort?(reason: unknown): void | Promise<void>
}
