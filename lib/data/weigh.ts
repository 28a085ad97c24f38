import type { Batch } from './batch.js'
import type { Vector } from './vector.js'

const DEEPEST = 4

/** Roughly the bytes that a JavaScript value holds: enough to tell 100 B from 1 MB, which is what buffers need. */
export function weighValue(value: unknown, depth = 0): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length + 16
  if (typeof value !== 'object' || value === null || depth === DEEPEST) return 16
  let weight = 16
  if (Array.isArray(value)) for (const item of value) weight += weighValue(item, depth + 1)
  else for (const key in value) weight += weighValue(value[key as never], depth + 1)
  return weight
}

function weighVector(vector: Vector): number {
  if (vector.kind === 'spans') return vector.bytes.length
  if (vector.kind === 'numbers') return vector.values.byteLength
  return vector.kind === 'values' ? weighValue(vector.values) : weighVectors(vector.options)
}

const weighVectors = (vectors: Vector[]) => vectors.reduce((sum, vector) => sum + weighVector(vector), 0)

/** Roughly the bytes in a batch that `take` has made. */
export const weighBatch = (batch: Batch): number => weighVectors([...batch.columns.values()])
