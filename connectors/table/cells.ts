// Reads cells as a table's types, so that the database is left nothing to guess, round or cut.

import type { TableColumn } from '../../lib/component/table.js'
import { Cell } from '../../lib/data/cell.js'
import { formatValue } from '../../lib/data/convert.js'
import { formatJson } from '../../lib/data/json.js'
import { jsonCells } from '../../lib/data/json-cells.js'
import { type Fail, Problem, quoted } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { branchesOf } from '../../lib/data/rows.js'
import { type Numbers, type Rows, type Vector, valueAt, wholeAt } from '../../lib/data/vector.js'
import { powerOfTen, remainder } from '../../lib/data/whole.js'

/** A timestamp's own digits after the seconds. */
const MICROSECOND_DIGITS = 6

export type TextAt = (row: number) => string | null

/** Applies `reader` to each branch of a choice, since each keeps its own type. */
export function byBranch<T>(vector: Vector, rows: Rows, reader: (vector: Vector, rows: Rows) => (row: number) => T) {
  if (vector.kind !== 'choice') return reader(vector, rows)
  const readers = new Map<Vector, (row: number) => T>()
  for (const branch of branchesOf(vector, rows)) {
    readers.set(branch.vector, byBranch(branch.vector, branch.rows, reader))
  }
  return (row: number): T => (readers.get(vector.options[vector.picks[row]]) as (row: number) => T)(row)
}

/** A blank is null, while an empty text stays one. */
export function textReader(vector: Vector, rows: Rows, size: number, fail: Fail): TextAt {
  return byBranch(vector, rows, (branch, own): TextAt => {
    const empty = branch.type === 'untyped' ? null : ''
    if (branch.kind === 'spans') {
      const cell = new Cell(branch)
      return (row) => (cell.seek(row) ? cell.text() || empty : null)
    }
    const { values } = read(branch, 'text', own, size, fail)
    return (row) => (values[row] === '' ? empty : ((values[row] ?? null) as string | null))
  })
}

/** Gives each cell as the source of a JSON value. Text has to be such a source already. */
export function jsonReader(vector: Vector, rows: Rows, size: number, fail: Fail): TextAt {
  return byBranch(jsonCells(vector, rows, size, fail), rows, (branch): TextAt => {
    if (branch.kind === 'values') return (row) => (branch.values[row] == null ? null : formatJson(branch.values[row]))
    const cell = new Cell(branch as Extract<Vector, { kind: 'spans' }>)
    return (row) => (cell.seek(row) ? (cell.quoted ? JSON.stringify(cell.text()) : cell.text()) : null)
  })
}

export const wouldChange = (text: string, change: string, { declared }: TableColumn, advice = ''): Problem =>
  new Problem('does_not_fit', `${quoted(text)} would be ${change} to fit ${declared}${advice}`)

/** Fails the rows with more digits after the point, or after the seconds, than the column keeps. */
export function checkScale(vector: Numbers, column: TableColumn, rows: Rows, fail: Fail): void {
  const { scale: kept } = column
  if (kept === undefined) return
  const { nulls, scales, type } = vector
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const spare = (type === 'timestamp' ? MICROSECOND_DIGITS : scales[row]) - kept
    if (spare <= 0 || nulls[row] || remainder(wholeAt(vector, row), powerOfTen(spare)) === 0) continue
    fail(row, wouldChange(formatValue(valueAt(vector, row), type), 'rounded', column))
  }
}
