// While rows are sorted they are bytes, so that merging and spilling only copy. A packed row is a header, its key,
// its record if that is text, its message if it is from a topic, and its cells. What the cells are is said once, by
// the row's shape.

import type { ByteWriter } from '../../lib/data/byte-writer.js'
import type { Messages } from '../../lib/data/messages.js'
import type { Notation, NumericType, Type } from '../../lib/data/types.js'
import type { Spans, Values } from '../../lib/data/vector.js'

/** Where the fields of the header are. The line is a float, and the others are 32-bit integers. */
export const Header = { length: 0, keyLength: 4, shape: 8, line: 12, key: 20 } as const

/** Keys are padded with zeros to whole words, and to at least two of them. */
export const paddedLength = (keyLength: number): number => Math.max(8, (keyLength + 3) & ~3)

export interface CellForm extends Pick<Spans, 'type' | 'syntax' | 'delimiter' | 'notation'> {
  hasNulls: boolean
  /** Its key in the row's JSON record, if it is still that field. */
  key?: string
}

/** How one vector is packed, or several that lie side by side in the same bytes. */
export type Form =
  | { kind: 'spans'; wholeRecord: boolean; cells: CellForm[] }
  | { kind: 'numbers'; type: NumericType }
  | { kind: 'values'; type: Values['type']; notation: Notation | undefined }
  | { kind: 'choice'; type: Type; options: Form[] }

/** The maps of vectors that a batch has. */
export type Place = 'columns' | 'hidden' | 'records'

export interface Part {
  form: Form
  /** What the form's vectors are called. */
  uses: { place: Place; name: string; vector: number }[]
}

/** What the rows from one batch have in common. */
export interface Shape {
  source: string
  records: 'bytes' | 'json' | 'columns'
  /** For JSON records: whether every one of their keys is still a column, and whether each is on one line. */
  json?: { whole: boolean; oneLine: boolean }
  /** For rows from a topic, the partitions that they can be from. */
  places?: Messages['places']
  /** In their order in the batch. */
  columns: string[]
  parts: Part[]
  /** Values that would not come back from bytes as they were, such as instances of a class. */
  kept: unknown[]
}

/** Packed rows of one shape, in order. */
export interface Block {
  shape: Shape
  bytes: Uint8Array
}

export const ValueTag = { missing: 0, null: 1, text: 2, number: 3, true: 4, false: 5, cloned: 6, kept: 7 } as const
export const NumberTag = { null: 0, plain: 1, wide: 2 } as const

/** A count is one byte, or else this byte and four more. */
export const LONG_COUNT = 255

export function writeCount(out: ByteWriter, count: number): void {
  if (count < LONG_COUNT) out.byte(count)
  else {
    out.byte(LONG_COUNT)
    out.view.setInt32(out.length, count, true)
    out.length += 4
  }
}

export function writeFloat(out: ByteWriter, value: number): void {
  out.view.setFloat64(out.length, value, true)
  out.length += 8
}
