import type { ZodObject } from 'zod'
import type { Batch } from '../data/batch.js'
import type { Fail } from '../data/problem.js'
import type { ByteReader } from './byte-reader.js'
import type { Chunk, Decoded } from './format.js'
import type { Host } from './host.js'
import type { Piled } from './object-pile.js'
import type { OptionsOf, Parsed } from './options.js'
import type { Schema } from './schema.js'

interface SourceOf<Carries, Shape extends ZodObject, Opened> {
  kind: 'source'
  /** A location is this source's if it is the name, alone or before a colon. */
  name: string
  summary: string
  /** A source of bytes knows no format, and works with all of them. */
  carries: Carries
  /** The location is the option `from`. */
  options: OptionsOf<Shape>
  /** The options that a location spells out in itself, the location without them included. */
  optionsIn?(location: string): Record<string, unknown>
  /** For a source of bytes: a name whose extension gives the format, where the location's does not. */
  fileName?(options: Record<string, unknown>): string
  /** The options that hold expressions or SQL, where a job file's `${…}` is refused. */
  expressions?: readonly string[]
  /** It can commit its position together with the sinks' rows. */
  exactlyOnce?: boolean
  open(options: Parsed<Shape>, host: Host): Opened | Promise<Opened>
}

export type RowSource<Shape extends ZodObject = ZodObject> = SourceOf<'rows', Shape, Feed>
export type ByteSource<Shape extends ZodObject = ZodObject> = SourceOf<'bytes', Shape, ByteInput[]>
/** Its chunks are framed records, for a `RecordFormat` to decode. */
export type RecordSource<Shape extends ZodObject = ZodObject> = SourceOf<'records', Shape, Feed>
export type Source<Shape extends ZodObject = ZodObject> = RowSource<Shape> | ByteSource<Shape> | RecordSource<Shape>

export const defineSource = <Shape extends ZodObject>(
  source: Omit<RowSource<Shape>, 'kind'> | Omit<ByteSource<Shape>, 'kind'> | Omit<RecordSource<Shape>, 'kind'>,
): Source<Shape> => ({ kind: 'source', ...source })

/** An open source. */
export interface Feed {
  /** Leave it out where the rows themselves bring the columns. */
  schema?: Schema
  /** An endless feed is checkpointed every second, and a stop signal drains it instead of failing the run. */
  endless?: boolean
  /** Readable by name, but not part of the row. */
  hidden?: Schema['hidden']
  /** Rows may have more columns than the schema. */
  open?: boolean
  /** The next run goes on from the last commit, so even a finite one is checkpointed, and adds to its files. */
  resumes?: boolean
  /** It resumes, but only from its end, so the run has no checkpoint before that. */
  commitsOnce?: boolean
  /** `read` may be called again, and starts over. */
  rereadable?: boolean
  /** The bytes that a whole read takes, if that is known. */
  size?: number
  /** The signal ends a wait for more. */
  read(signal: AbortSignal): AsyncIterable<Piece> | Iterable<Piece>
  /** For a table: as `Selection.fetch`. */
  fetch?(keys: Batch, fail: Fail): Promise<Batch[]>
  /** Rows for binding to look at in place of the first ones. A field that none has is refused, unless it is `proven`. */
  sample?(): Promise<Piece[]>
  /** Fields that earlier runs have named. */
  proven?(): Promise<string[]>
  /** Called before `read`, once the flow is bound and its sinks are open, with the fields that it names. */
  start?(fields: string[], signal: AbortSignal): Promise<void>
  /** False if a piece can no longer be committed and will be read again, so that it need not go through. */
  holds?(position: unknown): boolean
  /** Gets the last piece's `position` once every sink has committed its rows. */
  commit?(position: unknown): Promise<void>
  /** For an endless reference: resolves once the pieces given so far reach the end that it had at its opening. */
  caughtUp?: Promise<void>
  /** False while it cannot get rows, as between two memberships of a group. */
  readonly isReady?: boolean
  /** Aborts if it dies while nothing is reading it, as behind a stalled sink. */
  readonly failed?: AbortSignal
  /** How far each partition's committed position is behind its end. */
  lag?(): { topic: string; partition: number; lag: number }[]
  close?(): void | Promise<void>
}

export type Piece = ({ objects: readonly unknown[] } | { piled: Piled } | Decoded | { chunk: Chunk }) & Marks

/** What a piece says besides its rows. */
export interface Marks {
  position?: unknown
  /** The position just after one of its records, counted from 0, for a flow that needs none beyond it. */
  positionAfter?(record: number): unknown
  /** The bytes that were read for it, for progress and metrics. */
  bytesRead?: number
  /** Asks for a checkpoint straight after it. `urgent` says that what is not committed then never can be. */
  checkpoint?: 'urgent' | 'last'
  /** Called once it has gone through, and through that checkpoint, with how long its rows took. */
  onDone?(milliseconds: number): void
}

/** A file, a pipe or the like. */
export interface ByteInput {
  /** For messages. One that ends in `.gz` is decompressed. */
  name: string
  /** Its length in bytes. An input that has one can be opened again. */
  size?: number
  /** The same for two names of one thing, so that a flow cannot write what it reads. */
  identity?: string
  open(): ByteReader | Promise<ByteReader>
}
