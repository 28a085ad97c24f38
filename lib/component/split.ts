import type { ZodObject } from 'zod'
import type { Parsed } from './options.js'
import type { SinkHost, Writer } from './sink.js'

/** What makes a sink of bytes write one output for each value of some columns. */
export interface Splitting<Shape extends ZodObject = ZodObject> {
  /** With none, the sink is opened in the usual way. */
  columns(options: Parsed<Shape>): string[]
  /** Each output gets the format's head, rows and tail. The writer sees to compression. */
  open(options: Parsed<Shape>, host: SinkHost, split: Split): Promise<Writer<Piece[]>>
}

/** The key text of each of the columns, as bytes. */
export type SplitValues = readonly (Uint8Array | null)[]

/** What is known of a split before any row has moved. */
export interface Split {
  columns: readonly string[]
  /** The values that get an output even if no row has them. */
  certain: readonly SplitValues[]
  /** The flow's other stages, each with its main argument, so that no output takes the place of what they name. */
  neighbours: readonly { stage: string; kind: 'source' | 'operator' | 'sink'; location: string }[]
}

/** Some bytes of one output. They are reused once they have been written. */
export interface Piece {
  /** Outputs are numbered from 0, as they begin. */
  output: number
  /** Only on an output's first piece, whose bytes are the format's head. Any other has whole rows, or what parts them. */
  begins?: SplitValues
  bytes: Uint8Array
}
