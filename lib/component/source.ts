import type { ZodObject } from 'zod'
import type { ByteReader } from './byte-reader.js'
import type { Chunk, Decoded } from './format.js'
import type { Host } from './host.js'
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
  open(options: Parsed<Shape>, host: Host): Opened | Promise<Opened>
}

export type RowSource<Shape extends ZodObject = ZodObject> = SourceOf<'rows', Shape, Feed>
export type ByteSource<Shape extends ZodObject = ZodObject> = SourceOf<'bytes', Shape, ByteInput[]>
export type Source<Shape extends ZodObject = ZodObject> = RowSource<Shape> | ByteSource<Shape>

export const defineSource = <Shape extends ZodObject>(
  source: Omit<RowSource<Shape>, 'kind'> | Omit<ByteSource<Shape>, 'kind'>,
): Source<Shape> => ({ kind: 'source', ...source })

/** An open source. */
export interface Feed {
  /** Leave it out where the rows themselves bring the columns. */
  schema?: Schema
  /** An endless feed is checkpointed every second, and a stop signal drains it instead of failing the run. */
  endless?: boolean
  /** `read` may be called again, and starts over. */
  rereadable?: boolean
  /** The bytes that a whole read takes, if that is known. */
  size?: number
  /** The signal ends a wait for more. */
  read(signal: AbortSignal): AsyncIterable<Piece> | Iterable<Piece>
  /** Gets the last piece's `position` once every sink has committed its rows. */
  commit?(position: unknown): Promise<void>
  close?(): void | Promise<void>
}

export type Piece = ({ objects: readonly unknown[] } | Decoded | { chunk: Chunk }) & {
  position?: unknown
  /** The bytes that were read for it, for progress and metrics. */
  bytesRead?: number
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
