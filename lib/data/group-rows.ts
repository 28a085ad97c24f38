import { allocate } from './scratch.js'
import type { Rows } from './vector.js'

function countGroups(rows: Rows, groups: Int32Array, counts: Int32Array): void {
  for (let i = 0; i < rows.length; i++) counts[groups[rows[i]] + 1]++
}

function placeRows(rows: Rows, groups: Int32Array, next: Int32Array, placed: Rows): void {
  for (let i = 0; i < rows.length; i++) placed[next[groups[rows[i]]]++] = rows[i]
}

/** The rows of each of `count` groups, still in order. `groups` gives a row's group by its number. */
export function groupRows(rows: Rows, groups: Int32Array, count: number): Rows[] {
  const starts = allocate(Int32Array, count + 1).fill(0)
  const placed = allocate(Int32Array, rows.length)
  countGroups(rows, groups, starts)
  for (let group = 0; group < count; group++) starts[group + 1] += starts[group]
  const grouped = Array.from({ length: count }, (_, group) => placed.subarray(starts[group], starts[group + 1]))
  placeRows(rows, groups, starts, placed)
  return grouped
}
