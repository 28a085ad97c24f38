import { formatJson } from '../../../../lib/data/json.js'
import type { Vector } from '../../../../lib/data/vector.js'
import { memoized } from '../schema/schema.js'
import { SchemaText, type Shape } from '../schema/shape.js'

/** Where the fields of some records lie: one starts at `edges[row * stride + field]`, and ends where the next starts. */
export interface FieldEdges {
  bytes: Uint8Array
  edges: Int32Array
  stride: number
}

export interface AsRead {
  records: FieldEdges
  field: number
  shape: Shape
}

/** The bytes that each vector was decoded from. A stage that changes a column makes a new vector, which has none. */
export const asRead = new WeakMap<Vector, AsRead>()

const signatureOf = memoized((shape: Shape) => formatJson(new SchemaText().jsonOf(shape)))

/** The bytes of a vector, if they are just what a field of this shape would hold. */
export function asReadFor(vector: Vector, shape: Shape): AsRead | undefined {
  const found = asRead.get(vector)
  return found && (found.shape === shape || signatureOf(found.shape) === signatureOf(shape)) ? found : undefined
}
