import { type Batch, columnOf, withRows } from '../../lib/data/batch.js'
import { Cell } from '../../lib/data/cell.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import { jsReader } from '../../lib/data/read.js'
import type { Vector } from '../../lib/data/vector.js'
import { Failures } from './failures.js'

const SPACE = 0x20
const DELETE = 0x7f

const noKey = new Problem('null_key', 'a key cannot be null or blank')

function blanknessOf(vector: Vector): (row: number) => boolean {
  if (vector.kind === 'numbers') return (row) => vector.nulls[row] === 1
  const valueAt = jsReader(vector)
  const isBlank = (row: number) => {
    const value = valueAt(row) ?? ''
    return typeof value === 'string' && value.trim() === ''
  }
  if (vector.kind !== 'spans' || vector.syntax !== 'csv') return isBlank
  const cell = new Cell(vector)
  const startsVisibly = () => cell.start < cell.end && cell.bytes[cell.start] > SPACE && cell.bytes[cell.start] < DELETE
  return (row) => !(cell.seek(row) && startsVisibly()) && isBlank(row)
}

/** Fails the rows that have a null or blank cell in their key, and gives the others. */
export function withKeys(batch: Batch, key: readonly string[], fail: Fail): Batch {
  const failures = new Failures(fail)
  for (const name of key) {
    const isBlank = blanknessOf(columnOf(batch, name))
    for (const row of batch.rows) if (isBlank(row)) failures.in(name)(row, noKey)
  }
  return withRows(batch, failures.sound(batch.rows))
}
