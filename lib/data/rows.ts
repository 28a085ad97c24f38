import { allocate } from './scratch.js'
import type { Choice, Rows, Vector } from './vector.js'

type Marks = Uint8Array | Uint16Array

function countUp(rows: Rows): void {
  for (let row = 0; row < rows.length; row++) rows[row] = row
}

/** Selections are never changed, so all the full ones are views of one. */
let everyRow = new Int32Array(0)

export function allRows(size: number): Rows {
  if (size > everyRow.length) {
    everyRow = new Int32Array(size + (size >> 2))
    countUp(everyRow)
  }
  return everyRow.subarray(0, size)
}

// A hot loop is a function of its own: V8 optimises it while it first runs, and code after the loop, which has not
// run by then, would throw that work away.
function findMarked(rows: Rows, marks: Marks, mark: number, not: number, found: Rows): number {
  let count = 0
  for (let i = 0; i < rows.length; i++) {
    // Storing every row and counting some avoids a branch that the processor cannot predict.
    const row = rows[i]
    found[count] = row
    count = (count + ((((marks[row] ^ mark) - 1) >>> 31) ^ not)) | 0
  }
  return count
}

function select(rows: Rows, marks: Marks, mark: number, not: number): Rows {
  const found = allocate(Int32Array, rows.length)
  return found.subarray(0, findMarked(rows, marks, mark, not, found))
}

/** The rows whose entry in `marks` is `mark`. */
export const rowsMarked = (rows: Rows, marks: Marks, mark: number): Rows => select(rows, marks, mark, 0)

export const rowsNotMarked = (rows: Rows, marks: Marks, mark: number): Rows => select(rows, marks, mark, 1)

/** The options of a choice that some of `rows` pick, each with those rows. One that is there twice comes once. */
export function branchesOf({ options, picks }: Choice, rows: Rows) {
  function rowsOf(vector: Vector): Rows {
    const pick = options.indexOf(vector)
    if (pick === options.lastIndexOf(vector)) return rowsMarked(rows, picks, pick)
    return rows.filter((row) => options[picks[row]] === vector)
  }
  return [...new Set(options)]
    .map((vector) => ({ vector, rows: rowsOf(vector) }))
    .filter((branch) => branch.rows.length > 0)
}
