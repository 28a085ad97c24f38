import type { Output } from '../../lib/component/operator.js'
import type { Keys } from '../../lib/data/keys/key.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import type { RowIndex } from './row-index.js'

/** The keys of one batch. */
export interface Wanted {
  keys: Keys
  /** The key's columns, read as they are matched. */
  vectors: Vector[]
  /** Those that have not failed. */
  rows: Rows
}

/** A reference that only the main thread can consult, since it changes or is fetched as the rows come. */
export interface Supply {
  /** An index that has every current row with one of the wanted keys. */
  indexFor(wanted: Wanted, out: Output): RowIndex | Promise<RowIndex>
  /** Called at each checkpoint and at the end. It throws what has gone wrong meanwhile. */
  check?(why: 'checkpoint' | 'end'): void | Promise<void>
}
