import { type Batch, noColumns } from '../../lib/data/batch.js'
import { allocate } from '../../lib/data/scratch.js'
import { take, takeVector } from '../../lib/data/take.js'
import type { Rows, Spans, Vector } from '../../lib/data/vector.js'

function boundsAt({ bounds, stride, offset }: Spans, rows: Rows): Int32Array {
  const picked = allocate(Int32Array, 2 * rows.length)
  for (let i = 0; i < rows.length; i++) {
    picked[2 * i] = bounds[rows[i] * stride + offset]
    picked[2 * i + 1] = bounds[rows[i] * stride + offset + 1]
  }
  return picked
}

function repeatCells(vector: Vector, rows: Rows): Vector {
  if (vector.kind !== 'spans' || vector.sparse || vector.nulls) return takeVector(vector, rows)
  return { ...vector, bounds: boundsAt(vector, rows), stride: 2, offset: 0 }
}

/** Like `take`, but the copies of a cell share its bytes, since each row is repeated many times and most are then dropped. */
export function repeatRows(batch: Batch, rows: Rows): Batch {
  const columns = new Map(Array.from(batch.columns, ([name, vector]) => [name, repeatCells(vector, rows)]))
  return { ...take({ ...batch, columns: noColumns }, rows), columns }
}
