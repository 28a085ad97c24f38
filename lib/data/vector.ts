import type { Decimal } from './decimal.js'
import { allocate } from './scratch.js'
import { isNumeric, isScaled, type Notation, type NumericType, type Type } from './types.js'
import type { Whole } from './whole.js'

/**
 * One column of a batch, as plain data that can cross threads. A vector is indexed by row number, and only the rows
 * that it was computed for hold a value. It is never changed once a stage has emitted it.
 */
export type Vector = Spans | Numbers | Values | Choice

/** Row numbers, ascending. */
export type Rows = Int32Array

/** Cells that are not yet decoded. With `at = row * stride + offset`, one lies between `bounds[at]` and the next. */
export interface Spans {
  kind: 'spans'
  type: 'untyped' | 'text' | 'json'
  /** How a cell is quoted and escaped. A `csv` cell with a quote in it always starts with one. */
  syntax: 'csv' | 'json'
  bytes: Uint8Array
  /** The position before a cell's first byte, then the position after its last. */
  bounds: Int32Array
  stride: number
  offset: number
  /** The byte that parted CSV cells, and that no unquoted cell therefore holds. */
  delimiter: number
  /** Marks the cells that a null marker matched. */
  nulls: Uint8Array | undefined
  notation: Notation | undefined
  /** For a top-level field of JSON records: its key there, by which a writer knows that no stage has touched it. */
  field?: { key: string; of: JsonShape }
  /** For a rare field: the only rows that have it. `slotOf` then stands in for the row number in `at`. */
  sparse?: Rows
}

/** What the JSON records of one batch have in common. */
export interface JsonShape {
  /** How many different keys they have. */
  keys: number
  /** None holds a line feed. */
  oneLine: boolean
}

export interface Numbers {
  kind: 'numbers'
  type: NumericType
  nulls: Uint8Array
  /** A decimal's units; 0 or 1 for a bool. For every type but float, NaN means that the value is in `wide`. */
  values: Float64Array
  /** A decimal's scale. Empty for other types. */
  scales: Uint16Array
  wide: bigint[]
  /** The cells that these were read from, when every one is spelled as it would be written. */
  spelled: Spans | undefined
}

export interface Values {
  kind: 'values'
  type: 'untyped' | 'text' | 'json' | 'bytes'
  /** `undefined` reads as null, and marks a field that its record did not have. */
  values: unknown[]
  notation: Notation | undefined
}

/** Each row's cell comes from `options[picks[row]]`, which keeps its own type and spelling. */
export interface Choice {
  kind: 'choice'
  type: Type
  picks: Uint16Array
  options: Vector[]
}

const noScales = new Uint16Array(0)

/** A vector of `size` rows to be filled in. Rows that are not filled in hold arbitrary values. */
export function newNumbers(type: NumericType, size: number): Numbers {
  return {
    kind: 'numbers',
    type,
    nulls: allocate(Uint8Array, size).fill(0),
    values: allocate(Float64Array, size),
    scales: isScaled(type) ? allocate(Uint16Array, size) : noScales,
    wide: [],
    spelled: undefined,
  }
}

export function valuesOf(type: Values['type'], values: unknown[]): Values {
  return { kind: 'values', type, values, notation: undefined }
}

export const newVector = (type: Type, size: number): Numbers | Values =>
  isNumeric(type) ? newNumbers(type, size) : valuesOf(type, new Array(size))

export function wholeAt(vector: Numbers, row: number): Whole {
  const value = vector.values[row]
  return Number.isNaN(value) ? vector.wide[row] : value
}

export function setWhole(vector: Numbers, row: number, value: Whole): void {
  if (typeof value === 'number') vector.values[row] = value
  else {
    vector.values[row] = Number.NaN
    vector.wide[row] = value
  }
}

export const decimalAt = (vector: Numbers, row: number): Decimal => ({
  units: wholeAt(vector, row),
  scale: vector.scales[row],
})

export function setDecimal(vector: Numbers, row: number, value: Decimal): void {
  setWhole(vector, row, value.units)
  vector.scales[row] = value.scale
}

/** The scalar in a row of a decoded vector, or null. */
export function valueAt(vector: Numbers | Values, row: number): unknown {
  if (vector.kind === 'values') return vector.values[row] ?? null
  if (vector.nulls[row]) return null
  if (isScaled(vector.type)) return decimalAt(vector, row)
  if (vector.type === 'bool') return vector.values[row] === 1
  return vector.type === 'float' ? vector.values[row] : wholeAt(vector, row)
}

/** Stores a scalar of the vector's type, or null. */
export function setValue(vector: Numbers | Values, row: number, value: unknown): void {
  if (vector.kind === 'values') vector.values[row] = value
  else if (value === null) vector.nulls[row] = 1
  else if (isScaled(vector.type)) setDecimal(vector, row, value as Decimal)
  else setWhole(vector, row, vector.type === 'bool' ? Number(value) : (value as Whole))
}

/** A vector with the same scalar, or null, in every row. */
export function repeated(type: Type, value: unknown, size: number): Numbers | Values {
  const vector = newVector(type, size)
  setValue(vector, 0, value)
  if (vector.kind === 'values') vector.values.fill(value)
  else {
    vector.nulls.fill(vector.nulls[0])
    vector.values.fill(vector.values[0])
    vector.scales.fill(vector.scales[0])
    if (vector.wide.length > 0) vector.wide = new Array(size).fill(vector.wide[0])
  }
  return vector
}
