import { allocate } from './scratch.js'
import type { Choice, Rows } from './vector.js'

export function allRows(size: number): Rows {
  const rows = allocate(Int32Array, size)
  for (let row = 0; row < size; row++) rows[row] = row
  return rows
}

/** The rows whose entry in `marks` is `wanted`. */
export function rowsMarked(rows: Rows, marks: Uint8Array | Uint16Array, wanted: number): Rows {
  const found = allocate(Int32Array, rows.length)
  let count = 0
  for (let i = 0; i < rows.length; i++) {
    // Storing every row and counting some avoids a branch that the processor cannot predict.
    found[count] = rows[i]
    count += +(marks[rows[i]] === wanted)
  }
  return found.subarray(0, count)
}

/** The options of a choice that some of `rows` pick, each with those rows. */
export function branchesOf({ options, picks }: Choice, rows: Rows) {
  return options
    .map((vector, pick) => ({ vector, rows: rowsMarked(rows, picks, pick) }))
    .filter((branch) => branch.rows.length > 0)
}
