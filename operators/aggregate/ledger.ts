import { grown } from '../../lib/data/arrays.js'

/** As many rows as the processor can keep the pages of. */
const BLOCK_ROWS = 32
/** Fewer fields than this stay in the cache anyway. */
const CACHED_FIELDS = 1 << 15

/** Storing what was read keeps the compiler from dropping the reads. */
const fetched = new Float64Array(BLOCK_ROWS)

/**
 * Running figures for numbered entries, all zero at first. Those of one entry lie side by side, since among many entries
 * each array that a row touches is a trip to memory.
 */
export class Ledger {
  /** Field `f` of entry `e` is at `e * width + f`. */
  fields = new Float64Array(0)
  width = 0

  /** Adds fields to every entry, before any has been reserved. Gives the first of them. */
  claim(count: number): number {
    this.width += count
    return this.width - count
  }

  reserve(entries: number): void {
    this.fields = grown(this.fields, this.width * entries)
  }

  /** Has `post` work through some rows, in ranges whose entries have been fetched together. */
  inBlocks(entries: Int32Array, post: (from: number, to: number) => void): void {
    if (this.fields.length < CACHED_FIELDS) post(0, entries.length)
    else {
      for (let from = 0; from < entries.length; from += BLOCK_ROWS) {
        const to = Math.min(from + BLOCK_ROWS, entries.length)
        fetch(this.fields, this.width, entries, from, to)
        post(from, to)
      }
    }
  }
}

function fetch(fields: Float64Array, width: number, entries: Int32Array, from: number, to: number): void {
  for (let row = from; row < to; row++) {
    const at = entries[row] * width
    fetched[row - from] = fields[at] + fields[at + width - 1]
  }
}
