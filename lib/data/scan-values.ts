// `readInto` for the usual values that JavaScript supplies, without a conversion's choices for each row.

import { floatPowers, shortScaleOf } from './decimal.js'
import { allocate } from './scratch.js'
import { isScaled } from './types.js'
import type { Numbers, Rows, Values } from './vector.js'

type Scanner<Into> = (values: unknown[], rows: Rows, into: Into, left: Rows) => number

const scanTexts: Scanner<Values> = (values, rows, { values: texts }, left) => {
  let count = 0
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]]
    if (typeof value === 'string') texts[rows[i]] = value
    else left[count++] = rows[i]
  }
  return count
}

const scanDecimals: Scanner<Numbers> = (values, rows, { values: units, scales }, left) => {
  let count = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const value = values[row]
    const scale = typeof value === 'number' ? shortScaleOf(value) : -1
    if (scale >= 0) {
      units[row] = Math.round((value as number) * floatPowers[scale]) + 0
      scales[row] = scale
    } else left[count++] = row
  }
  return count
}

const scanNumbers: Scanner<Numbers> = (values, rows, { type, values: numbers }, left) => {
  const isFloat = type === 'float'
  let count = 0
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]]
    if (typeof value === 'number' && isFloat) numbers[rows[i]] = value
    else if (Number.isSafeInteger(value)) numbers[rows[i]] = (value as number) + 0
    else left[count++] = rows[i]
  }
  return count
}

function scannerFor({ type }: Numbers | Values): Scanner<never> | undefined {
  if (type === 'text' || type === 'untyped') return scanTexts
  if (type === 'int' || type === 'float') return scanNumbers
  return isScaled(type) ? scanDecimals : undefined
}

/** Stores the cells of a `json` vector that are of the wanted kind already, and gives the other rows. */
export function scanValues({ values }: Values, rows: Rows, into: Numbers | Values): Rows {
  const scanner = scannerFor(into)
  if (!scanner) return rows
  const left = allocate(Int32Array, rows.length)
  return left.subarray(0, scanner(values, rows, into as never, left))
}
