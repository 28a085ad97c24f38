import type { Column } from '../../../../lib/component/schema.js'
import type { Batch } from '../../../../lib/data/batch.js'
import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { presenceOf } from '../../../../lib/data/presence.js'
import { type Fail, Problem } from '../../../../lib/data/problem.js'
import { allocate } from '../../../../lib/data/scratch.js'
import { type Rows, type Vector, valuesOf } from '../../../../lib/data/vector.js'
import { writeStored } from '../schema/avsc.js'
import { avroOriginOf } from '../schema/derive.js'
import { matchColumns } from '../schema/match.js'
import type { AvroSchema } from '../schema/schema.js'
import { defaultOf, Misfit } from '../schema/shape.js'
import { type AsRead, asReadFor } from './as-read.js'
import { strayField } from './fit.js'
import { cellWriterOf, copier, type WriteCell } from './write-cells.js'

/** One datum for each of `rows`, back to back. Datum `i` lies from `bounds[2 * i]` up to `bounds[2 * i + 1]`. */
export interface Datums {
  /** Valid only until the next batch is encoded. */
  bytes: Uint8Array
  bounds: Int32Array
  /** The batch's rows, less those that failed. */
  rows: Rows
}

export type EncodeDatums = (batch: Batch, fail: Fail) => Datums

/** Writes one field, or copies several that stand side by side as they were read. */
interface Writer {
  column: string
  write: WriteCell
  copies?: AsRead & { count: number }
}

const out = new ByteWriter()

/** Makes an encoder of batches. `columns` is what is known about them; a batch may lack some, or have more. */
export function datumEncoder(schema: AvroSchema, columns: readonly Column[]): EncodeDatums {
  const known = new Map(columns.map((column) => [column.name, column]))
  const defaults = schema.fields.map((_, i) => defaultOf(schema.shape, i))

  function fieldWriter(i: number, vector: Vector, column: Column, { rows, size }: Batch, fail: Fail): WriteCell {
    const field = schema.fields[i]
    const write = cellWriterOf(vector, {
      field,
      rows,
      size,
      fail: (row, problem) => fail(row, problem.in(column.name)),
      loose: column.type === 'json',
      stored: avroOriginOf(column) ? undefined : column.stored,
    })
    if (defaults[i] === undefined) return write
    // A default stands in where a row lacks the column, but never for a null.
    const isPresent = presenceOf(vector)
    return (out, row) => (isPresent(row) ? write(out, row) : writeStored(out, field.shape, defaults[i]))
  }

  function writersOf(batch: Batch, fail: Fail): Writer[] {
    const matched = matchColumns(schema, [...batch.columns.keys()])
    const placed = new Set(matched)
    for (const [name, vector] of batch.columns) {
      if (!placed.has(name)) for (const row of batch.rows.filter(presenceOf(vector))) fail(row, strayField(name))
    }
    const writers: Writer[] = []
    for (const [i, field] of schema.fields.entries()) {
      const name = matched[i] ?? field.column
      const column = known.get(name) ?? { name, type: 'json' }
      const vector = batch.columns.get(matched[i] as string) ?? valuesOf('json', [])
      // User code may have changed a nested value in place.
      const isUntouched = vector.type !== 'json' || avroOriginOf(column)
      const found = isUntouched ? asReadFor(vector, field.shape) : undefined
      const run = writers.at(-1)?.copies
      if (found && run?.records === found.records && run.field + run.count === found.field) {
        writers[writers.length - 1].write = copier(run, ++run.count)
      } else if (found) writers.push({ column: name, write: copier(found, 1), copies: { ...found, count: 1 } })
      else writers.push({ column: name, write: fieldWriter(i, vector, column, batch, fail) })
    }
    return writers
  }

  return (batch, report) => {
    const failed = allocate(Uint8Array, batch.size).fill(0)
    const fail: Fail = (row, problem) => {
      if (failed[row] === 0) report(row, problem)
      failed[row] = 1
    }
    const writers = writersOf(batch, fail)
    const rows = allocate(Int32Array, batch.rows.length)
    const bounds = allocate(Int32Array, 2 * batch.rows.length)
    let count = 0
    out.length = 0
    for (let i = 0; i < batch.rows.length; i++) {
      const row = batch.rows[i]
      if (failed[row] === 1) continue
      const start = out.length
      let next = 0
      try {
        for (; next < writers.length; next++) writers[next].write(out, row)
        bounds[2 * count] = start
        bounds[2 * count + 1] = out.length
        rows[count++] = row
      } catch (thrown) {
        out.length = start
        const misfit = thrown instanceof Misfit ? thrown : new Misfit(new Problem('unwritable', String(thrown)))
        fail(row, misfit.in(writers[next].column))
      }
    }
    return {
      bytes: out.bytes.subarray(0, out.length),
      bounds: bounds.subarray(0, 2 * count),
      rows: rows.subarray(0, count),
    }
  }
}
