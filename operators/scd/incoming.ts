import type { TableColumn } from '../../lib/component/table.js'
import { type Batch, columnOf } from '../../lib/data/batch.js'
import { MICROS_PER_DAY } from '../../lib/data/calendar.js'
import { jsonCells } from '../../lib/data/json-cells.js'
import { encodeKeys, type Keys, keyBytesOf } from '../../lib/data/keys/key.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { repeated, type Vector, valuesOf } from '../../lib/data/vector.js'
import type { Shape } from './shape.js'
import type { Wanted } from './wanted.js'

/** Gives the cells of some rows as a table's column would hold them. Text and JSON stay undecoded where they can. */
export function readAs({ type }: TableColumn, vector: Vector, { rows, size }: Batch, fail: Fail): Vector {
  if (vector.type === type && vector.kind !== 'choice') return vector
  if (type === 'json') return jsonCells(vector, rows, size, fail)
  if (type !== 'text') return read(vector, type, rows, size, fail)
  // A blank is null in a table.
  const { nulls } = keyBytesOf([vector], rows, size)
  if (vector.kind === 'spans' && vector.syntax === 'csv') return { ...vector, type, nulls }
  return valuesOf(
    type,
    read(vector, type, rows, size, fail).values.map((text, row) => (nulls[row] ? null : text)),
  )
}

export const only = (batch: Batch, columns: readonly TableColumn[]): Batch => ({
  ...batch,
  columns: new Map(columns.map(({ name }) => [name, columnOf(batch, name)])),
})

export const keysIn = (batch: Batch, columns: readonly TableColumn[]): Keys =>
  encodeKeys(
    columns.map(({ name }) => columnOf(batch, name)),
    batch.rows,
    batch.size,
  )

const isDaily = ({ validFrom, validTo }: Shape) => validFrom?.type === 'date' || validTo?.type === 'date'

/** The time of a row that brings none, in microseconds. */
export const startOfLoad = (shape: Shape, now: number): number => (isDaily(shape) ? now - (now % MICROS_PER_DAY) : now)

/**
 * A batch with the table's names and types, in which `validFrom` says when each row came true. `now` is in microseconds.
 * A row with no key or no time fails.
 */
export function incomingOf(batch: Batch, { effectiveAt }: Wanted, shape: Shape, now: number, fail: Fail): Batch {
  const { rows, size } = batch
  const failIn =
    (name: string): Fail =>
    (row, problem) =>
      fail(row, problem.in(name))
  const columns = new Map<string, Vector>()
  function demand(cells: Vector, name: string, problem: Problem): void {
    const nulls = cells.kind === 'numbers' ? cells.nulls : keyBytesOf([cells], rows, size).nulls
    for (let i = 0; i < rows.length; i++) if (nulls[rows[i]]) fail(rows[i], problem.in(name))
  }

  for (const { ours, theirs } of shape.pairs) {
    const cells = readAs(theirs, ours.vector(batch), batch, failIn(ours.name))
    if (shape.key.includes(theirs)) demand(cells, ours.name, new Problem('null_key', 'the key is null or blank'))
    columns.set(theirs.name, cells)
  }
  const { validFrom } = shape
  if (validFrom && effectiveAt) {
    const times = read(
      effectiveAt.vector(batch),
      isDaily(shape) ? 'date' : 'timestamp',
      rows,
      size,
      failIn(effectiveAt.name),
    )
    demand(times, effectiveAt.name, new Problem('null_time', 'the time of the change is null or blank'))
    columns.set(validFrom.name, times)
  } else if (validFrom) {
    columns.set(validFrom.name, repeated('timestamp', startOfLoad(shape, now), size))
  }
  return { ...batch, columns }
}
