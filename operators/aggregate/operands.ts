// What aggregates need from each row. It is worked out on any thread, and copied so that it can outlive the batch.

import type { Batch } from '../../lib/data/batch.js'
import { ByteWriter, joinBytes } from '../../lib/data/byte-writer.js'
import { encodeKeys, type Keys, packKeys } from '../../lib/data/keys/key.js'
import type { Fail } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { allocate } from '../../lib/data/scratch.js'
import type { NumericType } from '../../lib/data/types.js'
import type { Numbers, Rows, Vector } from '../../lib/data/vector.js'
import { markNulls } from '../../lib/expression/compiler/decode.js'
import { lastingVector } from '../summary/lasting.js'
import { type Ordering, orderPrinterOf } from '../summary/order-key.js'
import type { Unify } from '../summary/united.js'

/**
 * Decodes a vector, which may fail rows, and gives what copies out the rows that are left once every operand has done
 * so. In the copy, `rows[i]` is at `i`. `by` holds the group's columns.
 */
export type Operand<Copy = unknown> = (vector: Vector, batch: Batch, fail: Fail) => (rows: Rows, by: Vector[]) => Copy

export const cells: Operand<Vector> = (vector) => (rows) => lastingVector(vector, rows)

export const numbers =
  (type: NumericType, failIn: (fail: Fail) => Fail): Operand<Numbers> =>
  (vector, { rows, size }, fail) => {
    const decoded = read(vector, type, rows, size, failIn(fail))
    return (sound) => lastingVector(decoded, sound) as Numbers
  }

export const nulls: Operand<Uint8Array> =
  (vector, { size }) =>
  (rows) => {
    const marks = markNulls(vector, rows, allocate(Uint8Array, size))
    const copy = new Uint8Array(rows.length)
    for (let i = 0; i < rows.length; i++) copy[i] = marks[rows[i]]
    return copy
  }

/** Keys of the group and the value together, with the nulls of the value alone. */
export const pairs =
  (unify: Unify): Operand<Keys> =>
  (vector, batch, fail) => {
    const compared = unify(vector, batch, fail)
    return (rows, by) => ({
      ...packKeys(encodeKeys([...by, compared], rows, batch.size), rows),
      nulls: nulls(compared, batch, fail)(rows, by),
    })
  }

/** Cells, and bytes that compare as they do. A null has none. */
export interface Ranked {
  cells: Vector
  bytes: Uint8Array
  bounds: Int32Array
}

const out = new ByteWriter()

export const ranked =
  (how: Pick<Ordering, 'untypedAs' | 'mixed'>, unify: Unify, failIn: (fail: Fail) => Fail): Operand<Ranked> =>
  (vector, batch, fail) => {
    const compared = unify(vector, batch, fail)
    const print = orderPrinterOf(compared, { ...how, rows: batch.rows, size: batch.size, fail: failIn(fail) })
    return (rows) => {
      const bounds = new Int32Array(rows.length + 1)
      out.length = 0
      for (let i = 0; i < rows.length; i++) {
        print(out, rows[i])
        bounds[i + 1] = out.length
      }
      return { cells: lastingVector(vector, rows), bytes: joinBytes([out.bytes.subarray(0, out.length)]), bounds }
    }
  }
