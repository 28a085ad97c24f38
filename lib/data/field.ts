import { foldName } from './names.js'
import { jsReader } from './read.js'
import { type Rows, type Vector, valuesOf } from './vector.js'

/**
 * One field of each cell of a json vector, or one item if the cell is an array and `name` an index from 0. Names
 * match in any letter case, and an exact match wins. A cell with no such field gives null.
 */
export function fieldOf(vector: Vector, name: string, rows: Rows, size: number): Vector {
  const readCell = jsReader(vector)
  const folded = foldName(name)
  const field = valuesOf('json', new Array(size))
  for (let i = 0; i < rows.length; i++) field.values[rows[i]] = fieldIn(readCell(rows[i]), name, folded) ?? null
  return field
}

function fieldIn(cell: unknown, name: string, folded: string): unknown {
  if (typeof cell !== 'object' || cell === null) return null
  const fields = (cell instanceof Map ? Object.fromEntries(cell) : cell) as Record<string, unknown>
  if (Object.prototype.propertyIsEnumerable.call(fields, name)) return fields[name]
  const key = Object.keys(fields).find((key) => foldName(key) === folded)
  return key === undefined ? null : fields[key]
}
