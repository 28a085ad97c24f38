import { Fault } from '../../../../lib/component/errors.js'
import type { Column } from '../../../../lib/component/schema.js'
import { type Batch, columnOf } from '../../../../lib/data/batch.js'
import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { namesMatching, suggestName } from '../../../../lib/data/names.js'
import { presenceOf } from '../../../../lib/data/presence.js'
import { type Fail, Problem } from '../../../../lib/data/problem.js'
import { allocate } from '../../../../lib/data/scratch.js'
import type { Rows } from '../../../../lib/data/vector.js'
import { writeStored } from '../schema/avsc.js'
import { avroName } from '../schema/derive.js'
import type { AvroSchema, Field } from '../schema/schema.js'
import { Misfit } from '../schema/shape.js'
import { type AsRead, asReadFor } from './as-read.js'
import { cellWriterOf, copier, type WriteCell } from './cell-writers.js'
import { allowsNull, defaultOf, strayField } from './fit.js'

/** One datum for each of `rows`, back to back. Datum `i` lies from `bounds[2 * i]` up to `bounds[2 * i + 1]`. */
export interface Datums {
  /** Valid only until the next batch is encoded. */
  bytes: Uint8Array
  bounds: Int32Array
  /** The batch's rows, less those that failed. */
  rows: Rows
}

export type EncodeDatums = (batch: Batch, fail: Fail) => Datums

/** The column for each field: by its name, in any letter case or as Avro would spell it, or else by an alias. */
function matchColumns({ fields, shape }: AvroSchema, names: readonly string[]): (string | undefined)[] {
  if (shape.kind !== 'record' && names.length === 1) return [names[0]]
  const free = new Set(names)
  const exact = fields.map(({ column }) => (free.delete(column) ? column : undefined))
  return fields.map(({ column, name, json }, i) => {
    if (exact[i] !== undefined) return exact[i]
    const wanted = [column, name, ...((json.aliases ?? []) as string[])]
    const match = [...free].find((own) => [own, avroName(own)].some((each) => namesMatching(each, wanted).length > 0))
    free.delete(match as string)
    return match
  })
}

/** Refuses columns that no row could be written from. Those of JSON and objects vary, so their rows fail one by one. */
export function checkColumns(schema: AvroSchema, columns: readonly Column[]): void {
  const names = columns.map(({ name }) => name)
  const matched = matchColumns(schema, names)
  const stray = columns.find(({ name, type, avro }) => (type !== 'json' || avro) && !matched.includes(name))
  if (stray) {
    const fields = schema.fields.map(({ name }) => name)
    const hint = `${suggestName(stray.name, fields, 'fields')} Rename or drop the column, or add the field.`
    throw new Fault(`the schema has no field for the column ${stray.name}`, { hint, path: ['schema'] })
  }
  const unfilled = schema.fields.find(
    ({ shape }, i) => matched[i] === undefined && defaultOf(schema.shape, i) === undefined && !allowsNull(shape),
  )
  if (unfilled && names.length > 0) {
    const hint = `${suggestName(unfilled.name, names, 'columns')} Derive the column, or give the field a default.`
    throw new Fault(`no column fills the schema's field ${unfilled.name}`, { hint, path: ['schema'] })
  }
}

/** A field's default stands in where a row lacks the column, but never for a null. */
function withDefault(
  write: WriteCell,
  isPresent: (row: number) => boolean,
  field: Field,
  fallback: unknown,
): WriteCell {
  return (out, row) => (isPresent(row) ? write(out, row) : writeStored(out, field.shape, fallback))
}

const out = new ByteWriter()

/** Makes an encoder of batches. `columns` is what is known about them; a batch may lack some, or have more. */
export function datumEncoder(schema: AvroSchema, columns: readonly Column[]): EncodeDatums {
  const known = new Map(columns.map((column) => [column.name, column]))
  const defaults = schema.fields.map((_, i) => defaultOf(schema.shape, i))

  function writersOf(batch: Batch, fail: Fail): { name: string; write: WriteCell }[] {
    const { rows, size } = batch
    const matched = matchColumns(schema, [...batch.columns.keys()])
    const placed = new Set(matched)
    for (const [name, vector] of batch.columns) {
      if (!placed.has(name)) for (const row of rows.filter(presenceOf(vector))) fail(row, strayField(name))
    }
    const writers: { name: string; write: WriteCell; copies?: AsRead; count: number }[] = []
    for (const [i, field] of schema.fields.entries()) {
      const name = matched[i] ?? field.column
      const vector = columnOf(matched[i] === undefined ? { ...batch, columns: new Map() } : batch, name)
      const column = known.get(name)
      // User code may have changed a nested value in place.
      const copies = column?.formerType === 'json' ? undefined : asReadFor(vector, field.shape)
      const last = writers.at(-1)
      if (copies && last?.copies?.records === copies.records && last.copies.field + last.count === copies.field) {
        last.write = copier(last.copies, ++last.count)
      } else if (copies) writers.push({ name, write: copier(copies, 1), copies, count: 1 })
      else {
        const loose = (column?.type ?? 'json') === 'json'
        const write = cellWriterOf(vector, { field, rows, size, loose, fail: (row, why) => fail(row, why.in(name)) })
        const hasDefault = defaults[i] !== undefined
        writers.push({
          name,
          write: hasDefault ? withDefault(write, presenceOf(vector), field, defaults[i]) : write,
          count: 1,
        })
      }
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
        fail(row, misfit.in(writers[next].name))
      }
    }
    return {
      bytes: out.bytes.subarray(0, out.length),
      bounds: bounds.subarray(0, 2 * count),
      rows: rows.subarray(0, count),
    }
  }
}
