import { hash } from 'node:crypto'
import { Fault } from '../../../lib/component/errors.js'
import type { Decoded } from '../../../lib/component/format.js'
import { grown } from '../../../lib/data/arrays.js'
import { columnOf, withRows } from '../../../lib/data/batch.js'
import { read } from '../../../lib/data/read.js'

const MOST_ROWS = 20_000_000

/** 52 bits, so that a float holds it. Marks store it, so it must never change. */
const fingerprintOf = (text: string): number => Number.parseInt(hash('sha1', text).slice(0, 13), 16)

/** A fingerprint for each row of a piece, by its cells in `columns`, and then one for each bad record. */
export function fingerprintsOf({ batch, bad = [] }: Decoded, columns: readonly string[]): number[] {
  const texts = columns.map((name) => read(columnOf(batch, name), 'text', batch.rows, batch.size, () => {}).values)
  const rows = Array.from(batch.rows, (row) => JSON.stringify(texts.map((cells) => cells[row] ?? null)))
  return [...rows, ...bad.map(({ record }) => String(record))].map(fingerprintOf)
}

/** The rows that the last run left in its window. Equal rows count one by one. */
export class SeenRows {
  private readonly sorted: Float64Array
  /** At the first of some equal fingerprints, how many of them have been met again. */
  private readonly met: Uint32Array

  constructor(stored: string) {
    this.sorted = new Float64Array(new Uint8Array(Buffer.from(stored, 'base64')).buffer)
    this.met = new Uint32Array(this.sorted.length)
  }

  /** The piece without the rows and the bad records that were seen. */
  leaveOut({ batch, bad = [] }: Decoded, fingerprints: readonly number[]): Decoded {
    const rows = batch.rows.filter((_, at) => !this.take(fingerprints[at]))
    return {
      batch: withRows(batch, rows),
      bad: bad.filter((_, at) => !this.take(fingerprints[batch.rows.length + at])),
    }
  }

  /** Whether it was seen, and has not been met since. */
  private take(fingerprint: number): boolean {
    const { sorted, met } = this
    let [low, high] = [0, sorted.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (sorted[middle] < fingerprint) low = middle + 1
      else high = middle
    }
    if (sorted[low + met[low]] !== fingerprint) return false
    met[low]++
    return true
  }
}

/** The rows of the window that this run leaves. */
export class WindowRows {
  private all = new Float64Array(16)
  private count = 0

  add(fingerprint: number): void {
    if (this.count === MOST_ROWS) {
      const hint = 'Choose a column with finer values, or a shorter overlap.'
      throw new Fault(`more than ${MOST_ROWS} rows have the last value or lie in the overlap`, { hint })
    }
    if (this.count === this.all.length) this.all = grown(this.all, 2 * this.count)
    this.all[this.count++] = fingerprint
  }

  toString(): string {
    return Buffer.from(this.all.slice(0, this.count).sort().buffer).toString('base64')
  }
}
