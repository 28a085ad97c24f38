import { Cell } from './cell.js'
import { convert, toJs } from './convert.js'
import { parseJson } from './json.js'
import { scanUsual } from './mask/usual.js'
import { type Fail, Problem } from './problem.js'
import { branchesOf } from './rows.js'
import { scan } from './scan.js'
import { scanValues } from './scan-values.js'
import { allocate } from './scratch.js'
import { isScaled, type NumericType, type Type } from './types.js'
import {
  type Choice,
  type Numbers,
  newVector,
  type Rows,
  type Spans,
  setValue,
  type Values,
  type Vector,
  valueAt,
} from './vector.js'

/**
 * Decodes some rows of any vector as a type. Every conversion between vectors happens here. A cell that is not of
 * that type fails its row and reads as null.
 */
export function read(vector: Vector, as: NumericType, rows: Rows, size: number, fail: Fail): Numbers
export function read(vector: Vector, as: Values['type'], rows: Rows, size: number, fail: Fail): Values
export function read(vector: Vector, as: Type, rows: Rows, size: number, fail: Fail): Numbers | Values
export function read(vector: Vector, as: Type, rows: Rows, size: number, fail: Fail): Numbers | Values {
  if (vector.kind === 'values' && vector.type === as) return vector
  if (vector.kind === 'numbers') {
    if (vector.type === as) return vector
    if (isScaled(as) && isScaled(vector.type)) return { ...vector, type: as }
    if (isScaled(as) && vector.type === 'int')
      return { ...vector, type: as, scales: allocate(Uint16Array, size).fill(0) }
  }
  const result = newVector(as, size)
  readInto(result, vector, rows, fail)
  if (result.kind === 'numbers' && vector.kind === 'choice') result.spelled = undefined
  return result
}

/** As `read`, but into some rows of a vector that is still being filled. */
export function readInto(result: Numbers | Values, vector: Vector, rows: Rows, fail: Fail): void {
  if (vector.kind === 'choice') {
    for (const branch of branchesOf(vector, rows)) readInto(result, branch.vector, branch.rows, fail)
    return
  }
  if (vector.kind === 'numbers' && result.kind === 'numbers' && vector.type === result.type) {
    copyNumbers(vector, rows, result)
    return
  }
  if (vector.kind === 'spans' && result.kind === 'values' && (result.type === 'text' || result.type === 'untyped')) {
    readTexts(new Cell(vector), rows, result.values)
    return
  }
  const left = readUsual(result, vector, rows)
  if (left.length === 0) return
  const readRow = vector.kind === 'spans' ? spanReader(vector, result.type) : scalarReader(vector, result.type)
  for (let i = 0; i < left.length; i++) {
    const value = readRow(left[i])
    if (value instanceof Problem) fail(left[i], value)
    setValue(result, left[i], value instanceof Problem ? null : value)
  }
}

/** Reads the cells that need no general conversion, and gives the other rows. */
function readUsual(result: Numbers | Values, vector: Exclude<Vector, Choice>, rows: Rows): Rows {
  if (vector.kind === 'values' && vector.type === 'json') return scanValues(vector, rows, result)
  const isScanned = vector.kind === 'spans' && result.kind === 'numbers'
  return isScanned ? scanUsual(vector, scan(vector, rows, result), result) : rows
}

function readTexts(cell: Cell, rows: Rows, texts: unknown[]): void {
  for (let i = 0; i < rows.length; i++) texts[rows[i]] = cell.seek(rows[i]) ? cell.text() : null
}

function copyNumbers(from: Numbers, rows: Rows, into: Numbers): void {
  const scaled = isScaled(from.type)
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    into.nulls[row] = from.nulls[row]
    into.values[row] = from.values[row]
    if (scaled) into.scales[row] = from.scales[row]
    if (from.wide.length > 0) into.wide[row] = from.wide[row]
  }
}

function scalarReader(vector: Numbers | Values, as: Type): (row: number) => unknown {
  const notation = vector.kind === 'values' ? vector.notation : undefined
  return (row) => {
    const value = valueAt(vector, row)
    return value === null ? null : convert(value, vector.type, as, notation)
  }
}

function spanReader(spans: Spans, as: Type): (row: number) => unknown {
  const cell = new Cell(spans)
  if (spans.syntax === 'json' && as === 'json') return (row) => (cell.seek(row) ? jsonIn(cell) : null)
  // Going by a JSON value's source keeps every digit of a long number.
  const from = spans.type === 'text' ? 'text' : 'untyped'
  return (row) => (cell.seek(row) ? convert(cell.text(), from, as, spans.notation) : null)
}

const jsonIn = (cell: Cell): unknown => (cell.quoted ? cell.text() : parseJson(cell.text()))

/** Gives each row's cell as JavaScript sees it, or `undefined` for a field that the row's record did not have. */
export function jsReader(vector: Vector): (row: number) => unknown {
  switch (vector.kind) {
    case 'choice': {
      const readers = vector.options.map(jsReader)
      return (row) => readers[vector.picks[row]](row)
    }
    case 'spans': {
      const cell = new Cell(vector)
      if (vector.syntax === 'csv') return (row) => (cell.seek(row) ? cell.text() : null)
      return (row) => (cell.seek(row) ? jsonIn(cell) : cell.start >= cell.end ? undefined : null)
    }
    case 'values':
      if (vector.type !== 'bytes') return (row) => vector.values[row]
      break
  }
  return (row) => {
    const value = valueAt(vector, row)
    return value === null ? null : toJs(value, vector.type)
  }
}
