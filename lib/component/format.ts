import type { ZodObject } from 'zod'
import type { Batch } from '../data/batch.js'
import type { Fail, Problem } from '../data/problem.js'
import type { DiskFile } from './byte-reader.js'
import { Fault } from './errors.js'
import type { Host } from './host.js'
import type { Lookahead } from './lookahead.js'
import type { Input } from './operator.js'
import type { OptionsOf, Parsed } from './options.js'
import type { Schema } from './schema.js'

/** Turns bytes into batches and back, over any transport. */
export interface Format<Read extends ZodObject = ZodObject, Write extends ZodObject = ZodObject, Layout = unknown> {
  kind: 'format'
  /** Also its file extension. */
  name: string
  summary: string
  /** A text format takes `encoding`, and gets UTF-8 with no byte order mark. */
  text: boolean
  reading: Reading<Read, Layout>
  writing: Writing<Write>
}

export const defineFormat = <Read extends ZodObject, Write extends ZodObject, Layout>(
  format: Omit<Format<Read, Write, Layout>, 'kind'>,
): Format<Read, Write, Layout> => ({ kind: 'format', ...format })

/** How the values of a topic are read and written. The transport frames the records, so no chunk cuts one. */
export interface RecordFormat<Read extends ZodObject = ZodObject, Write extends ZodObject = ZodObject> {
  kind: 'recordFormat'
  name: string
  summary: string
  reading: Pick<Reading<Read>, 'options' | 'decode'>
  writing: Writing<Write>
}

export interface Reading<Shape extends ZodObject = ZodObject, Layout = unknown> {
  options: OptionsOf<Shape>
  /** Reads as far as the first record, and skips that much of `input`. */
  open(input: Lookahead, options: Parsed<Shape>, host: ReadingHost): Promise<Opened<Layout>>
  /** Guesses where the last whole record ends, or gives 0. A wrong guess costs only time: `consumed` exposes it. */
  cut(bytes: Uint8Array, layout: Layout): number
  /** Runs on any thread, has no side effects, and may be handed bytes that start in the middle of a record. */
  decode(chunk: Chunk<Layout>): DecodedChunk
  /**
   * Decodes records that their transport has framed, between pairs of `bounds`, with anything between them. Row and
   * line `i` are record `i`, and bad ones are left out of `rows`. The caller names the origin's source.
   */
  decodeRecords?(bytes: Uint8Array, bounds: Int32Array, layout: Layout): Decoded
}

export interface ReadingHost extends Host {
  /** The input's name, for messages. */
  source: string
  /** The names under the source's `columns`, in order. */
  declared: readonly string[]
  maxRecordBytes: number
  /** All of the input, in place of reading it in order. A pipe or a gzip file is first copied to a temporary file. */
  file(): Promise<DiskFile>
  /** Room for one of `chunks`, which goes to another thread with no copy, as does what it is encoded to. */
  chunkBuffer(size: number): Uint8Array
}

export type Opened<Layout> = {
  /** Left out where the records themselves bring the columns. */
  schema?: Schema
} & (
  | { /** Plain data that `decode` needs. */ layout: Layout; firstLine: number }
  | {
      /** For input whose index tells its chunks. Each is whole, and has a layout of its own. */ chunks: Iterable<
        Pick<Chunk<Layout>, 'bytes' | 'layout'>
      >
    }
  | { /** For input that cannot be decoded a chunk at a time. */ batches: AsyncIterable<Decoded> }
)

export interface Chunk<Layout = unknown> {
  bytes: Uint8Array
  layout: Layout
  source: string
  /** Only an input's first chunk knows its line. */
  firstLine?: number
  /** Nothing follows in this input. */
  last: boolean
  maxRecordBytes: number
}

export interface Decoded {
  batch: Batch
  /** Records that could not become rows. */
  bad?: BadRecord[]
  /** Records that held nothing, such as blank lines. */
  blank?: number
}

export interface DecodedChunk extends Decoded {
  /** The length of the whole records. The rest is decoded again, ahead of the next chunk. */
  consumed: number
  /** The lines in those bytes. The batch and the bad records number them from 0. */
  lines: number
  /** The rest of the chunk, where it does not fit one batch. Each is decoded once the one before has gone through. */
  following?: Iterable<Decoded>
}

/** A chunk's first batch and those that follow it. */
export function* allDecoded(first: Decoded & Pick<DecodedChunk, 'following'>): Generator<Decoded> {
  yield first
  yield* first.following ?? []
}

/** The rest of a `Reading` whose input is never cut by guessing. */
export const noChunks: Pick<Reading, 'cut' | 'decode'> = {
  cut: () => 0,
  decode() {
    throw new Error('this format is not read in chunks')
  },
}

export const cannotBeAddedTo = (what: string): Fault =>
  new Fault(`an endless flow adds to its files, and ${what} cannot be added to`, {
    hint: 'Write JSON Lines or CSV, or give the source an end.',
  })

export const recordTooLong = (maxRecordBytes: number, line: number): Fault =>
  new Fault(`a record is longer than ${maxRecordBytes} bytes`, {
    hint: 'Look there for a quote or bracket that never closes. If the record is real, raise maxRecordBytes.',
    line,
  })

export interface BadRecord {
  /** Counted from the batch's `firstLine`. */
  line: number
  record: string
  problem: Problem
}

export interface Writing<Shape extends ZodObject = ZodObject> {
  options: OptionsOf<Shape>
  /** The format needs every column before its first row. The engine sees to it that `bind` gets them all. */
  fixedColumns: boolean | ((options: Parsed<Shape>, prepared: unknown) => boolean)
  /**
   * The columns whose `stored` type `bind` needs: those that untyped text can reach, or for a format with a schema, all.
   * A file is judged on all its rows, and anything else on its sample.
   */
  storedTypes?(options: Parsed<Shape>, prepared: unknown): 'untyped' | 'all' | undefined
  /** It writes deletions. Any other sink counts them as dropped. */
  tombstones?: boolean
  bind(options: Parsed<Shape>, input: Input, prepared?: unknown): Encoder
}

export interface Encoder {
  /** Goes before the rows, even if there are none. */
  head?(): Uint8Array | Promise<Uint8Array>
  /** Goes between any two results of `encode` that are not empty. */
  separator?: Uint8Array
  /** Goes after the rows, even if there are none. An endless flow would never write it, and so is refused. */
  tail?(): Uint8Array | Promise<Uint8Array>
  /** `encode` is synchronous and keeps nothing between batches. */
  parallel: boolean
  /** Leaves out the rows that it fails. */
  encode(batch: Batch, fail: Fail): Uint8Array | Promise<Uint8Array>
  /**
   * The half of a parallel encoder that keeps things. It runs on the main thread, gets each result of `encode` in order,
   * and gives the bytes to write. It must copy what it keeps, and `tail` writes what is left.
   */
  assemble?(encoded: Uint8Array): Uint8Array
  /** Where `encode` gives nothing but rows, each of which can stand anywhere: the end of the one at `start`. */
  endOfRow?(encoded: Uint8Array, start: number): number
  /** One record a row, with no head, tail or line ends, for a transport that frames records itself. */
  encodeRecords?(batch: Batch, fail: Fail): EncodedRecords
}

/** The record of a row that has not failed runs from `bounds[2 * row]` up to `bounds[2 * row + 1]`. */
export interface EncodedRecords {
  /** These may be the input's own. */
  bytes: Uint8Array
  /** Inside a segment, these last only as long as the batch's arrays. */
  bounds: Int32Array
}
