// From the values that SQLite stores to those of a column's declared type.

import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { decimalOfFloat, unitsAt } from '../../../lib/data/decimal.js'
import { jsonCells } from '../../../lib/data/json-cells.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { read, readInto } from '../../../lib/data/read.js'
import { allRows } from '../../../lib/data/rows.js'
import type { Type } from '../../../lib/data/types.js'
import {
  decimalAt,
  type Numbers,
  newNumbers,
  type Spans,
  setDecimal,
  type Values,
  type Vector,
} from '../../../lib/data/vector.js'
import { holdsJson, placesOf } from './types.js'

const notBytes = new Problem('wrong_type', 'the value is not a blob; CAST it in the query')
const notText = new Problem('wrong_type', 'the value is a blob; CAST it in the query')
const isoLike = /^[\d :.TZ-]*$/

const out = new ByteWriter()

/** Dates are read several times faster from bytes than from strings. Gives nothing if a cell is no such text. */
function asSpans({ values }: Values): Spans | undefined {
  const bounds = new Int32Array(2 * values.length)
  out.length = 0
  for (let row = 0; row < values.length; row++) {
    const text = values[row] ?? ''
    if (typeof text !== 'string' || !isoLike.test(text)) return undefined
    bounds[2 * row] = out.length - 1
    out.text(text)
    bounds[2 * row + 1] = out.length
  }
  const layout = {
    bytes: out.take(),
    bounds,
    stride: 2,
    offset: 0,
    delimiter: 0,
    nulls: undefined,
    notation: undefined,
  }
  return { kind: 'spans', type: 'untyped', syntax: 'csv', ...layout }
}

/** As `read`, with a short way for the cells that are such numbers already. */
function numbersOf(cells: Values, type: 'int' | 'float' | 'decimal', fail: Fail): Numbers {
  const { values } = cells
  const numbers = newNumbers(type, values.length)
  const others: number[] = []
  for (let row = 0; row < values.length; row++) {
    const value = values[row]
    const decimal = type === 'decimal' && typeof value === 'number' && decimalOfFloat(value)
    if (decimal) setDecimal(numbers, row, decimal)
    else if (type === 'float' ? typeof value === 'number' : Number.isSafeInteger(value))
      numbers.values[row] = value as number
    else others.push(row)
  }
  readInto(numbers, cells, Int32Array.from(others), fail)
  return numbers
}

/** `read` would spell a blob in base64. */
function textsOf(cells: Values, fail: Fail): Values {
  const { values } = cells
  if (values.every((cell) => cell === null || typeof cell === 'string')) return { ...cells, type: 'text' }
  for (const [row, cell] of values.entries()) if (cell instanceof Uint8Array) fail(row, notText)
  return read(cells, 'text', allRows(values.length), values.length, fail)
}

function withPlaces(vector: Numbers, scale: number): Numbers {
  for (let row = 0; row < vector.nulls.length; row++) {
    if (vector.nulls[row] || vector.scales[row] >= scale) continue
    setDecimal(vector, row, { units: unitsAt(decimalAt(vector, row), scale), scale })
  }
  return vector
}

export function typed(cells: Spans | Values, size: number, type: Type, declared: string, fail: Fail): Vector {
  const rows = allRows(size)
  if (cells.kind === 'spans') return type === 'text' ? cells : read(cells, type, rows, size, fail)
  if (type === 'int' || type === 'float') return numbersOf(cells, type, fail)
  if (type === 'decimal') return withPlaces(numbersOf(cells, type, fail), placesOf(declared))
  if (type === 'date' || type === 'timestamp') return read(asSpans(cells) ?? cells, type, rows, size, fail)
  if (type === 'text') return textsOf(cells, fail)
  if (holdsJson(declared)) return jsonCells(textsOf(cells, fail), rows, size, fail)
  if (type === 'bytes') for (const row of rows) if (typeof cells.values[row] === 'string') fail(row, notBytes)
  return read(cells, type, rows, size, fail)
}
