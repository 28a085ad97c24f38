import type { Keys } from '../../lib/data/key.js'
import { KeyTable } from '../../lib/data/key-table.js'
import { allocate } from '../../lib/data/scratch.js'
import type { Rows } from '../../lib/data/vector.js'

const SAMPLE_ROWS = 1024
/** With a larger share of different keys in the sample, finding the repeats costs more than it saves. */
const MOST_DIFFERENT = 0.9

export interface Repeats {
  /** The first row with each key. */
  firsts: Rows
  /** For each of the rows, in their order, its key's place in `firsts`. */
  ids: Int32Array
}

function gather(byRow: Int32Array, rows: Rows, { firsts, ids }: Repeats): void {
  for (let i = 0, next = 0; i < rows.length; i++) {
    ids[i] = byRow[rows[i]]
    if (ids[i] === next) firsts[next++] = rows[i]
  }
}

/** Finds the rows of a batch that share keys, so that the main thread sees each key once. Gives nothing if few do. */
export function repeatsIn(keys: Keys, rows: Rows): Repeats | undefined {
  const table = new KeyTable()
  table.add(keys, rows.subarray(0, SAMPLE_ROWS))
  if (table.size > MOST_DIFFERENT * SAMPLE_ROWS) return undefined
  const byRow = table.add(keys, rows)
  const repeats = { firsts: allocate(Int32Array, table.size), ids: new Int32Array(rows.length) }
  gather(byRow, rows, repeats)
  return repeats
}
