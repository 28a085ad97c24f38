// `jsReader` for many undecoded cells at once, which is much of what it costs to give rows to JavaScript.

import { Cell } from './cell.js'
import { parseJson } from './json.js'
import type { Rows, Spans } from './vector.js'

const MINUS = 0x2d
const POINT = 0x2e
const ZERO = 0x30

/** This many digits, and any power of ten that they need, are exact as floats, so one division rounds rightly. */
const LONGEST_EXACT = 15

/** A JSON value other than a string. */
function bareValueOf(cell: Cell): unknown {
  const { bytes, start, end } = cell
  const isNegative = bytes[start] === MINUS
  let units = 0
  let scale = 1
  let step = 1
  for (let at = isNegative ? start + 1 : start; at < end; at++) {
    const digit = bytes[at] - ZERO
    if (bytes[at] === POINT) step = 10
    else if (digit < 0 || digit > 9 || end - start > LONGEST_EXACT) return parseJson(cell.text())
    else {
      units = 10 * units + digit
      scale *= step
    }
  }
  return (isNegative ? -units : units) / scale
}

function readCsv(cell: Cell, rows: Rows, cells: unknown[]): void {
  for (let i = 0; i < rows.length; i++) cells[i] = cell.seek(rows[i]) ? cell.text() : null
}

function readJson(cell: Cell, rows: Rows, cells: unknown[]): void {
  for (let i = 0; i < rows.length; i++) {
    if (cell.seek(rows[i])) cells[i] = cell.quoted ? cell.text() : bareValueOf(cell)
    else cells[i] = cell.start >= cell.end ? undefined : null
  }
}

/** Puts the JavaScript view of some rows' cells into an array, in the order of `rows`. */
export function readSpanCells(spans: Spans, rows: Rows, cells: unknown[]): void {
  const read = spans.syntax === 'csv' ? readCsv : readJson
  read(new Cell(spans), rows, cells)
}
