import type { Batch } from '../batch.js'
import { convert } from '../convert.js'
import { jsonCells } from '../json-cells.js'
import { type Fail, Problem } from '../problem.js'
import { read } from '../read.js'
import { allocate } from '../scratch.js'
import { isNumeric, type NumericType, plainNotation } from '../types.js'
import { type Numbers, newNumbers, type Rows, setValue, type Vector } from '../vector.js'
import { type Declared, isMasked } from './declared.js'
import { MaskedReader, type Spelling } from './read-masked.js'
import { tidier } from './tidy.js'

export type ColumnReader = (vector: Vector, batch: Batch, fail: Fail) => Vector

/** The default of a column with a type, or a `Problem`. It is spelled as the cells are, or else plainly. */
export function defaultOf(declared: Declared, source: Spelling): unknown {
  const { type = 'text', default: given, decimal = source.decimal === ',' ? ',' : 'plain' } = declared
  if (given === undefined) return null
  const plain = convert(String(given), 'untyped', type)
  if (typeof given !== 'string') return plain
  const asCells = isMasked(declared)
    ? new MaskedReader(declared, { decimal: source.decimal }).parse(given)
    : convert(given, 'untyped', type, { ...plainNotation, decimal, dateOrder: declared.dateOrder ?? source.dateOrder })
  return asCells instanceof Problem && !(plain instanceof Problem) ? plain : asCells
}

/** `vector` itself may have been emitted already. */
export function withDefault(vector: Numbers, value: unknown, rows: Rows): Numbers {
  if (value === null || !vector.nulls.includes(1)) return vector
  const { values, scales, wide } = vector
  const nulls = allocate(Uint8Array, values.length).fill(0)
  const filled = {
    ...vector,
    nulls,
    values: values.slice(),
    scales: scales.slice(),
    wide: [...wide],
    spelled: undefined,
  }
  for (const row of rows) if (vector.nulls[row]) setValue(filled, row, value)
  return filled
}

function typedReader(declared: Declared, type: NumericType, source: Spelling): ColumnReader {
  const masked = isMasked(declared) ? new MaskedReader(declared, source) : undefined
  const fallback = defaultOf(declared, source)
  const tidy = tidier(declared, undefined)
  return (cells, { rows, size }, fail) => {
    const vector = tidy(cells, rows, size)
    const result = masked ? newNumbers(type, size) : read(vector, type, rows, size, fail)
    masked?.readInto(result, vector, rows, fail)
    if (masked) result.spelled = undefined
    return withDefault(result, fallback, rows)
  }
}

/** Compiles all that is declared of a column, for a source to apply to each batch. */
export function columnReader(declared: Declared, source: Spelling): ColumnReader {
  const { type } = declared
  if (type && isNumeric(type)) return typedReader(declared, type, source)
  const tidy = tidier(declared, declared.default?.toString())
  return (cells, { rows, size }, fail) => {
    // Text needs no decoding to be checked.
    if (type === 'text' && cells.kind === 'spans' && cells.syntax === 'csv') return tidy({ ...cells, type }, rows, size)
    const vector = tidy(cells, rows, size)
    if (type === undefined) return vector
    return type === 'json' ? jsonCells(vector, rows, size, fail) : read(vector, type, rows, size, fail)
  }
}
