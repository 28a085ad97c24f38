import type { Keys } from '../../lib/data/key.js'
import { grown } from '../../lib/data/key-arrays.js'
import { ABSENT, KeyTable } from '../../lib/data/key-table.js'
import { murmur2 } from '../../lib/data/murmur2.js'
import { allRows } from '../../lib/data/rows.js'
import { DistinctEstimate } from './distinct-estimate.js'

/** A column's values are all counted while there are no more than this, and their table takes no more bytes. */
const MOST_VALUES = 50_000
const MOST_BYTES = 32 << 20
/** After that only the first so many are, which still finds those that are common throughout. */
const FOLLOWED_VALUES = 2000

function addCounts(totals: Float64Array, ids: Int32Array, counts: Float64Array): void {
  for (let row = 0; row < counts.length; row++) if (ids[row] !== ABSENT) totals[ids[row]] += counts[row]
}

/** How often a column's values occur, in bounded memory. */
export class Frequencies {
  private table = new KeyTable()
  private counts = new Float64Array(0)
  private estimate?: DistinctEstimate

  get isEstimate(): boolean {
    return this.estimate !== undefined
  }

  get distinctCount(): number {
    return this.estimate?.count ?? this.table.size
  }

  add(values: Keys, counts: Float64Array): void {
    const rows = allRows(counts.length)
    const ids = this.estimate ? this.table.find(values, rows) : this.table.add(values, rows)
    this.counts = grown(this.counts, this.table.size)
    addCounts(this.counts, ids, counts)
    if (this.estimate) this.estimate.add(values.hashes)
    else if (this.table.size > MOST_VALUES || this.table.byteLength > MOST_BYTES) this.startEstimating()
  }

  /** Of values that are as common as each other, the earlier comes first. */
  commonest(wanted: number): { bytes: Uint8Array; count: number }[] {
    const { counts } = this
    const best: number[] = []
    for (let id = 0; id < this.table.size; id++) {
      if (best.length === wanted && counts[id] <= counts[best[wanted - 1]]) continue
      best.splice(best.findLastIndex((other) => counts[other] >= counts[id]) + 1, 0, id)
      best.length = Math.min(best.length, wanted)
    }
    const { bytes, bounds } = this.table.share()
    return best.map((id) => ({ bytes: bytes.slice(bounds[id], bounds[id + 1]), count: counts[id] }))
  }

  /** What is kept does not depend on how far past its limit the last batch took the table. */
  private startEstimating(): void {
    const { size, bytes, bounds } = this.table.share()
    const hashes = Int32Array.from(allRows(size), (id) => murmur2(bytes, bounds[id], bounds[id + 1]))
    this.estimate = new DistinctEstimate()
    this.estimate.add(hashes)
    const followed = allRows(Math.min(size, FOLLOWED_VALUES)).filter((id) => bounds[id + 1] <= MOST_BYTES / 4)
    this.table = new KeyTable()
    this.table.add({ bytes, starts: bounds, ends: bounds.subarray(1), hashes, nulls: new Uint8Array(size) }, followed)
    this.counts = this.counts.slice(0, followed.length)
  }
}
