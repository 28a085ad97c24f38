import { sharedInts } from '../../lib/data/arrays.js'
import { newKeys, withWords } from '../../lib/data/keys/key.js'
import { KeyTable } from '../../lib/data/keys/key-table.js'
import { allRows } from '../../lib/data/rows.js'
import { allocate } from '../../lib/data/scratch.js'
import type { Rows } from '../../lib/data/vector.js'
import { PAGE_ROWS, type Slice, type StoredRows } from './stored-rows.js'

/** With more different rows than this, they would not stay in the processor's cache anyway. */
const MOST_DISTINCT = 2048

/**
 * Gives, for each stored row, the first one with the same cells in a slice, or nothing if too few are alike. Returned
 * columns are often a handful of categories, and reading those from a handful of rows spares trips to memory.
 */
export function twinsOf({ whole, types, count }: StoredRows, slice: Slice): Int32Array | undefined {
  if (!whole || count <= MOST_DISTINCT) return undefined
  const [table, twins] = [new KeyTable(), sharedInts(count)]
  const firsts: number[] = []
  const keys = newKeys(whole.bytes, PAGE_ROWS)
  keys.nulls.fill(0)
  for (let from = 0; from < count && table.size <= MOST_DISTINCT; from += PAGE_ROWS) {
    const rows = allRows(Math.min(PAGE_ROWS, count - from))
    for (let row = 0; row < rows.length; row++) {
      const first = (from + row) * types.length + slice.from
      keys.starts[row] = whole.starts[first]
      keys.ends[row] = whole.starts[first + slice.count]
    }
    const ids = table.add(withWords(keys, rows), rows)
    for (let row = 0; row < rows.length; row++) twins[from + row] = firsts[ids[row]] ??= from + row
  }
  return table.size <= MOST_DISTINCT ? twins : undefined
}

/** `picked`, with each stored row's twin in its place. */
export function pickTwins(picked: Int32Array, rows: Rows, twins: Int32Array): Int32Array {
  const result = allocate(Int32Array, picked.length)
  for (let i = 0; i < rows.length; i++) result[rows[i]] = twins[picked[rows[i]]]
  return result
}
