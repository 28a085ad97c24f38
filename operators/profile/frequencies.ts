import { grown } from '../../lib/data/arrays.js'
import { type Keys, newKeys, withWords } from '../../lib/data/keys/key.js'
import { ABSENT, KeyTable } from '../../lib/data/keys/key-table.js'
import { hashOfWords, KEY_WORDS } from '../../lib/data/keys/key-words.js'
import { allRows } from '../../lib/data/rows.js'
import { allocate } from '../../lib/data/scratch.js'
import type { Rows } from '../../lib/data/vector.js'
import { DistinctEstimate } from './distinct-estimate.js'

/** A column's values are all counted while there are no more than this, and their table takes no more bytes. */
const MOST_VALUES = 50_000
const MOST_BYTES = 32 << 20
/** After that only the first so many are, which still finds those that are common throughout. */
const FOLLOWED_VALUES = 2000

/** The low bits of a hash, which rule out most of the values that are not followed. */
const SIEVE_MASK = (1 << 16) - 1

/** Its low bits are as good as its high ones. */
function hashOf(words: Int32Array, row: number): number {
  const hash = hashOfWords(words, Math.imul(row, KEY_WORDS))
  return hash ^ (hash >>> 16)
}

function addCounts(totals: Float64Array, ids: Int32Array, counts: Int32Array, rows: Rows): void {
  for (let i = 0; i < rows.length; i++) if (ids[rows[i]] !== ABSENT) totals[ids[rows[i]]] += counts[rows[i]]
}

/** Adds every value to an estimate, and lists those that pass a sieve. Gives how many do. */
function sift(words: Int32Array, estimate: DistinctEstimate, sieve: Uint8Array, passed: Rows): number {
  let count = 0
  for (let row = 0; row < passed.length; row++) {
    const hash = hashOf(words, row)
    estimate.add(hash)
    passed[count] = row
    count += sieve[hash & SIEVE_MASK]
  }
  return count
}

/** How often a column's values occur, in bounded memory. */
export class Frequencies {
  private table = new KeyTable()
  private counts = new Float64Array(0)
  private estimate?: DistinctEstimate
  private sieve = new Uint8Array(0)

  get isEstimate(): boolean {
    return this.estimate !== undefined
  }

  get distinctCount(): number {
    return this.estimate?.count ?? this.table.size
  }

  add(values: Keys, counts: Int32Array): void {
    if (this.estimate) {
      const passed = allocate(Int32Array, counts.length)
      const rows = passed.subarray(0, sift(values.words, this.estimate, this.sieve, passed))
      addCounts(this.counts, this.table.find(values, rows), counts, rows)
      return
    }
    const rows = allRows(counts.length)
    const ids = this.table.add(values, rows)
    this.counts = grown(this.counts, this.table.size)
    addCounts(this.counts, ids, counts, rows)
    if (this.table.size > MOST_VALUES || this.table.byteLength > MOST_BYTES) this.startEstimating()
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
    const keys = newKeys(bytes, size)
    keys.starts.set(bounds.subarray(0, size))
    keys.ends.set(bounds.subarray(1))
    keys.nulls.fill(0)
    withWords(keys, allRows(size))
    const followed = allRows(Math.min(size, FOLLOWED_VALUES)).filter((id) => bounds[id + 1] <= MOST_BYTES / 4)
    this.estimate = new DistinctEstimate()
    this.sieve = new Uint8Array(SIEVE_MASK + 1)
    for (const id of followed) this.sieve[hashOf(keys.words, id) & SIEVE_MASK] = 1
    sift(keys.words, this.estimate, this.sieve, allocate(Int32Array, size))
    this.table = new KeyTable()
    this.table.add(keys, followed)
    this.counts = this.counts.slice(0, followed.length)
  }
}
