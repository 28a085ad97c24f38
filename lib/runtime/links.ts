import type { Batch } from '../data/batch.js'
import { take } from '../data/take.js'
import { newVector, repeated, setValue } from '../data/vector.js'
import { linkType } from '../plan/bind.js'

const linkValue = (link: string, links: readonly string[]) => (linkType(links) === 'int' ? Number(link) : link)

/** A batch that goes down one link, with that link as its `_link`. */
export function onLink(batch: Batch, link: string, links: readonly string[]): Batch {
  const vector = repeated(linkType(links), linkValue(link, links), batch.size)
  return { ...batch, hidden: new Map(batch.hidden).set('_link', vector) }
}

/** The rows of one batch that went down any link: in their own order, and once for each link that they took. */
export function allLinks(taken: readonly { port: string; batch: Batch }[], links: readonly string[]): Batch {
  const { batch } = taken[0]
  const starts = new Int32Array(batch.size + 1)
  for (const each of taken) for (const row of each.batch.rows) starts[row + 1]++
  const repeats = starts.some((count) => count > 1)
  for (let row = 0; row < batch.size; row++) starts[row + 1] += starts[row]

  const rows = new Int32Array(starts[batch.size])
  const vector = newVector(linkType(links), repeats ? rows.length : batch.size)
  for (const each of taken) {
    const value = linkValue(each.port, links)
    for (const row of each.batch.rows) {
      setValue(vector, repeats ? starts[row] : row, value)
      rows[starts[row]++] = row
    }
  }
  // A row number can stand for only one link, so repeated rows need copies.
  const merged = repeats ? take(batch, rows) : { ...batch, rows }
  return { ...merged, hidden: new Map(merged.hidden).set('_link', vector) }
}
