import { Cell } from './cell.js'
import { bufferOf } from './convert.js'
import { MemberCursor } from './json-members.js'
import { OPEN_BRACE, stringAt } from './json-scan.js'
import { cellsOfObjects } from './object-cells.js'
import { isRow } from './objects.js'
import { type Fail, Problem } from './problem.js'
import { jsReader } from './read.js'
import { type Rows, type Spans, type Vector, valuesOf } from './vector.js'

const notAnObject = new Problem('wrong_type', 'only the fields of an object can be lifted with .*')

/** A vector for each field of a json vector's objects. A null has no fields, and any other value fails its row. */
export function fieldsOf(vector: Vector, rows: Rows, size: number, fail: Fail): Map<string, Vector> {
  if (vector.kind === 'spans' && vector.syntax === 'json') return fieldsOfSpans(vector, rows, size, fail)
  const readCell = jsReader(vector)
  const objects = new Array<object>(size).fill({})
  for (const row of rows) {
    const cell = readCell(row) ?? {}
    if (isRow(cell)) objects[row] = cell
    else fail(row, notAnObject)
  }
  return new Map(Array.from(cellsOfObjects(objects), ([name, cells]) => [name, valuesOf('json', cells)]))
}

/** Finds where the fields lie in JSON that is known to be valid, so that they keep their spelling. */
function fieldsOfSpans(spans: Spans, rows: Rows, size: number, fail: Fail): Map<string, Vector> {
  const cell = new Cell(spans)
  const { bytes, view } = cell
  const buffer = bufferOf(bytes)
  const member = new MemberCursor(bytes, view)
  const found = new Map<string, Int32Array>()
  for (const row of rows) {
    if (!cell.seek(row)) continue
    const isObject = !cell.quoted && bytes[cell.start] === OPEN_BRACE
    if (!isObject) fail(row, notAnObject)
    for (let has = isObject && member.first(cell.start); has; has = member.next()) {
      const key = stringAt(buffer, member.keyStart, member.keyEnd)
      const bounds = found.get(key) ?? new Int32Array(2 * size)
      bounds[2 * row] = member.start - 1
      bounds[2 * row + 1] = member.end
      found.set(key, bounds)
    }
  }
  const layout = { ...spans, stride: 2, offset: 0, field: undefined, sparse: undefined }
  return new Map(Array.from(found, ([key, bounds]) => [key, { ...layout, bounds }]))
}
