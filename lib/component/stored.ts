// For encoders that store types: reading a column as its `stored` type, with nothing lost.

import { formatValue } from '../data/convert.js'
import { COMMAS, type Evidence, isOnly, MOMENTS, NUMBERS, POINTS, Seen } from '../data/judge/evidence.js'
import { judge } from '../data/judge/judge.js'
import { type Fail, Problem, quoted } from '../data/problem.js'
import { jsReader, read, readInto } from '../data/read.js'
import { branchesOf } from '../data/rows.js'
import { scan } from '../data/scan.js'
import type { DeclarableType } from '../data/types.js'
import { type Numbers, newVector, type Rows, setValue, type Values, type Vector } from '../data/vector.js'
import type { Stored } from './schema.js'

const EVERY_KIND = -1

const kindsHeld: Record<DeclarableType, number> = {
  text: Seen.text,
  int: Seen.int | Seen.long,
  decimal: NUMBERS,
  float: NUMBERS & ~Seen.long,
  bool: Seen.bool,
  date: MOMENTS & ~Seen.timestamp,
  timestamp: MOMENTS,
  bytes: Seen.bytes,
  json: EVERY_KIND,
}

/** Whether untyped cells are stored as the text that they are. */
export const keepsText = ({ type }: Stored): boolean => type === 'text' || type === 'json'

function holds(stored: Stored, vector: Vector, rows: Rows): boolean {
  const { type, digits = Number.POSITIVE_INFINITY, scale = Number.POSITIVE_INFINITY } = stored
  const fits = (evidence: Evidence, kinds: number) =>
    isOnly(evidence, kinds) && evidence.digits <= digits && evidence.scale <= scale
  const { typed, untyped } = judge(vector, rows)
  const otherMark = 'notation' in vector && vector.notation?.decimal === ',' ? POINTS : COMMAS
  return fits(typed, kindsHeld[type]) && fits(untyped, kindsHeld[type] & ~otherMark)
}

function misfit({ type, digits, scale }: Stored, vector: Vector, row: number): Problem {
  const value = formatValue(jsReader(vector)(row), 'json')
  const room = digits === undefined ? '' : ` (${digits} digits before the point and ${scale} after it)`
  const advice =
    vector.type === 'untyped'
      ? "declare its type under the source's columns, or set types: text"
      : 'CAST or ROUND it, or give the output a schema'
  return new Problem('wrong_type', `${quoted(value)} does not fit the ${type}${room} of the rows before it; ${advice}`)
}

/** Fails the rows that would lose something as `stored`, and gives the others. `vector` is not a choice. */
export function rowsThatFit(vector: Vector, stored: Stored, rows: Rows, fail: Fail): Rows {
  const isSafe = vector.type === 'untyped' ? keepsText(stored) : vector.type === stored.type && !stored.digits
  if (isSafe || stored.type === 'json' || holds(stored, vector, rows)) return rows
  return rows.filter((row, i) => {
    const fits = holds(stored, vector, rows.subarray(i, i + 1))
    if (!fits) fail(row, misfit(stored, vector, row))
    return fits
  })
}

function storeInto(result: Numbers | Values, vector: Vector, stored: Stored, rows: Rows, fail: Fail): void {
  if (vector.kind === 'choice') {
    for (const branch of branchesOf(vector, rows)) storeInto(result, branch.vector, stored, branch.rows, fail)
  } else if (vector.type === 'untyped' && result.kind === 'values' && keepsText(stored)) {
    const textAt = jsReader(vector)
    for (let i = 0; i < rows.length; i++) result.values[rows[i]] = textAt(rows[i]) || null
  } else {
    const fitting = rowsThatFit(vector, stored, rows, (row, problem) => {
      fail(row, problem)
      setValue(result, row, null)
    })
    readInto(result, vector, fitting, fail)
  }
}

/**
 * As `read`, for a column's stored type. A blank is null. A value that the type would change, such as `01234` after a
 * sample of integers, fails its row and reads as null. Decimals keep their own scales, none above `stored.scale`.
 */
export function readStored(vector: Vector, stored: Stored, rows: Rows, size: number, fail: Fail): Numbers | Values {
  if (vector.kind !== 'choice' && vector.type === stored.type && !stored.digits) {
    return read(vector, stored.type, rows, size, fail)
  }
  const result = newVector(stored.type, size)
  if (vector.kind === 'spans' && vector.type === 'untyped' && result.kind === 'numbers' && !stored.digits) {
    // Cells that are spelled as they would be written have nothing to lose.
    scan(vector, rows, result)
    if (result.spelled) return result
  }
  storeInto(result, vector, stored, rows, fail)
  if (result.kind === 'numbers' && vector.kind === 'choice') result.spelled = undefined
  return result
}
