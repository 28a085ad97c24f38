import type { Batch } from '../data/batch.js'
import { allocate } from '../data/scratch.js'
import { take } from '../data/take.js'
import type { Type } from '../data/types.js'
import { newVector, type Rows, repeated } from '../data/vector.js'
import { linkType } from '../plan/bind.js'

const linkValue = (link: string, type: Type) => (type === 'int' ? Number(link) : link)

/** A batch that goes down one link, with that link as its `_link`. */
export function onLink(batch: Batch, link: string, links: readonly string[]): Batch {
  const type = linkType(links)
  const vector = repeated(type, linkValue(link, type), batch.size)
  return { ...batch, hidden: new Map(batch.hidden).set('_link', vector) }
}

function countRows(rows: Rows, counts: Int32Array): void {
  for (let i = 0; i < rows.length; i++) counts[rows[i] + 1]++
}

/** Turns counts into running totals, and tells whether any was above one. */
function accumulate(counts: Int32Array): boolean {
  let bits = 0
  for (let at = 1; at < counts.length; at++) {
    bits |= counts[at]
    counts[at] += counts[at - 1]
  }
  return bits > 1
}

/** Puts one link's rows at their places in `merged`, and its value at those places or at the rows' own numbers. */
function place(
  rows: Rows,
  next: Int32Array,
  merged: Rows,
  values: unknown[] | Float64Array,
  value: unknown,
  byPlace: boolean,
): void {
  for (let i = 0; i < rows.length; i++) {
    const at = next[rows[i]]++
    merged[at] = rows[i]
    values[byPlace ? at : rows[i]] = value
  }
}

/** The rows of one batch that went down any link: in their own order, and once for each link that they took. */
export function allLinks(taken: readonly { port: string; batch: Batch }[], links: readonly string[]): Batch {
  const { batch } = taken[0]
  const starts = allocate(Int32Array, batch.size + 1).fill(0)
  for (const each of taken) countRows(each.batch.rows, starts)
  const repeats = accumulate(starts)

  const type = linkType(links)
  const rows = allocate(Int32Array, starts[batch.size])
  const vector = newVector(type, repeats ? rows.length : batch.size)
  for (const each of taken) place(each.batch.rows, starts, rows, vector.values, linkValue(each.port, type), repeats)
  // A row number can stand for only one link, so repeated rows need copies.
  const merged = repeats ? take(batch, rows) : { ...batch, rows }
  return { ...merged, hidden: new Map(merged.hidden).set('_link', vector) }
}
