// From the engine's values to those that SQLite stores.

import type { TableColumn } from '../../../lib/component/table.js'
import { formatTimestamp } from '../../../lib/data/calendar.js'
import { bufferOf, formatValue, scalarOfJs, typeOfJs } from '../../../lib/data/convert.js'
import {
  type Decimal,
  decimalOfFloat,
  floatOf,
  floatPowers,
  formatDecimal,
  unitsAt,
  wholeOf,
} from '../../../lib/data/decimal.js'
import { formatJson } from '../../../lib/data/json.js'
import { dateText } from '../../../lib/data/print.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { jsReader, read } from '../../../lib/data/read.js'
import type { NumericType } from '../../../lib/data/types.js'
import { decimalAt, type Numbers, type Rows, type Vector, valueAt, wholeAt } from '../../../lib/data/vector.js'
import { fitsInt64, type Whole } from '../../../lib/data/whole.js'
import { byBranch, jsonReader, type TextAt, textReader, wouldChange } from '../cells.js'
import type { Scalar } from '../connection.js'
import { halfSurrogate } from '../failures.js'
import type { Bindable } from './file.js'
import { affinityOf, FLOAT_DIGITS, holdsJson } from './types.js'

const TOO_LONG = `; SQLite keeps ${FLOAT_DIGITS} digits of a number, so ROUND it, or load it into a column of type DECIMAL TEXT`

type CellAt = (row: number) => Bindable | Problem

const notANumber = new Problem('does_not_fit', 'SQLite has no NaN, and would store null')
const numberLike = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i

/** As SQLite's own functions write it, which also sorts rightly as text. */
const timestampText = (micros: Whole) => formatTimestamp(micros).replace('T', ' ').slice(0, -1)

/** The integer or the float that reads back as this decimal, if there is one. */
function exactNumber(value: Decimal): bigint | number | undefined {
  const whole = wholeOf(value)
  if (whole !== undefined && fitsInt64(whole)) return BigInt(whole)
  const float = floatOf(value)
  const back = decimalOfFloat(float)
  const scale = Math.max(value.scale, back?.scale ?? 0)
  return back && unitsAt(back, scale) === unitsAt(value, scale) ? float : undefined
}

export function bindable({ type, value }: Scalar): Bindable {
  if (value === null) return null
  switch (type) {
    case 'int':
    case 'bool':
      return BigInt(value as Whole)
    case 'decimal':
    case 'number':
      return exactNumber(value as Decimal) ?? formatDecimal(value as Decimal)
    case 'float':
      return value as number
    case 'timestamp':
      return timestampText(value as Whole)
    case 'bytes':
      return bufferOf(value as Uint8Array)
    case 'json':
      return formatJson(value)
    default:
      return formatValue(value, type)
  }
}

function numberCells(vector: Numbers, column: TableColumn): CellAt {
  const { values, scales, type } = vector
  // The column's affinity makes an integer of a whole float, which is quicker to bind than a bigint.
  if (type === 'int' || type === 'bool') return (row) => wholeAt(vector, row)
  if (type === 'float') return (row) => (Number.isNaN(values[row]) ? notANumber : values[row])
  if (type === 'date') return (row) => dateText(values[row])
  if (type === 'timestamp') return (row) => timestampText(wholeAt(vector, row))
  if (affinityOf(column.declared) === 'text') return (row) => formatDecimal(decimalAt(vector, row))
  return (row) => {
    const isShort = Math.abs(values[row]) < floatPowers[FLOAT_DIGITS] && scales[row] <= FLOAT_DIGITS
    if (isShort) return values[row] / floatPowers[scales[row]]
    const value = decimalAt(vector, row)
    return exactNumber(value) ?? wouldChange(formatDecimal(value), 'rounded', column, TOO_LONG)
  }
}

const wellFormed =
  (textAt: TextAt): CellAt =>
  (row) => {
    const text = textAt(row)
    return text === null || text.isWellFormed() ? text : halfSurrogate
  }

/** For a column that takes each value as what it is. */
function ownCells(vector: Vector, rows: Rows, size: number, fail: Fail): CellAt {
  return byBranch(vector, rows, (branch, own): CellAt => {
    if (branch.type === 'text' || branch.type === 'untyped') return wellFormed(textReader(branch, own, size, fail))
    const checked = (scalar: Scalar) => (Number.isNaN(scalar.value) ? notANumber : bindable(scalar))
    if (branch.kind === 'numbers') return (row) => checked({ type: branch.type, value: valueAt(branch, row) })
    const jsAt = jsReader(branch)
    return (row) => checked({ type: typeOfJs(jsAt(row)), value: scalarOfJs(jsAt(row) ?? null) })
  })
}

/** A column of a type that SQLite does not know makes a number of any text that looks like one, such as 007. */
const keepingText =
  (cellAt: CellAt, column: TableColumn): CellAt =>
  (row) => {
    const cell = cellAt(row)
    const changes = typeof cell === 'string' && numberLike.test(cell) && String(Number(cell)) !== cell
    return changes ? wouldChange(cell, 'made a number', column) : cell
  }

/** Gives what is to be bound for each row, or why nothing can be. */
export function cellsFor(column: TableColumn, vector: Vector, rows: Rows, size: number, fail: Fail): CellAt {
  const { type, declared } = column
  if (type === 'text') {
    const textAt = textReader(vector, rows, size, fail)
    return vector.kind === 'spans' && vector.syntax === 'csv' ? textAt : wellFormed(textAt)
  }
  if (type === 'json') {
    const cellAt = (holdsJson(declared) ? jsonReader : ownCells)(vector, rows, size, fail)
    return ['none', 'text'].includes(affinityOf(declared)) ? cellAt : keepingText(cellAt, column)
  }
  if (type === 'bytes') {
    const bytes = read(vector, type, rows, size, fail)
    return (row) => bindable({ type, value: valueAt(bytes, row) })
  }
  const numbers = read(vector, type as NumericType, rows, size, fail)
  const cellAt = numberCells(numbers, column)
  return (row) => (numbers.nulls[row] ? null : cellAt(row))
}
