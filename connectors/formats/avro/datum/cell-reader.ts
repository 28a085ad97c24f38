import type { Numbers, Spans, Values } from '../../../../lib/data/vector.js'
import type { Field } from '../schema/schema.js'
import type { Cursor } from './binary.js'

export type Filling = Numbers | Values | Spans

export type ReadCell<V> = (cursor: Cursor, vector: V, row: number, field: Field) => void

/** How one field goes into its vector. */
export interface CellReader {
  create(field: Field, size: number): Filling
  read: ReadCell<never>
  readNull: ReadCell<never>
}
