import { cellsOfObjects, isRow } from './objects.js'
import { type Fail, Problem } from './problem.js'
import { jsReader } from './read.js'
import { type Rows, type Vector, valuesOf } from './vector.js'

const notAnObject = new Problem('wrong_type', 'only the fields of an object can be lifted with .*')

/** A vector for each field of a json vector's objects. A null has no fields, and any other value fails its row. */
export function fieldsOf(vector: Vector, rows: Rows, size: number, fail: Fail): Map<string, Vector> {
  const readCell = jsReader(vector)
  const objects = new Array<object>(size).fill({})
  for (const row of rows) {
    const cell = readCell(row) ?? {}
    if (isRow(cell)) objects[row] = cell
    else fail(row, notAnObject)
  }
  return new Map(Array.from(cellsOfObjects(objects), ([name, cells]) => [name, valuesOf('json', cells)]))
}
