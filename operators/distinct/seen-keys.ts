import type { Keys } from '../../lib/data/keys/key.js'
import { KeyTable } from '../../lib/data/keys/key-table.js'
import type { Rows } from '../../lib/data/vector.js'

/**
 * The last `size` keys that were new. A table cannot forget, so there are two: as the newer fills, the older's keys
 * expire in the order of their ids, and when it is full it takes the older's place.
 */
export class SeenKeys {
  private newer = new KeyTable()
  private older?: KeyTable

  constructor(private readonly size = Number.POSITIVE_INFINITY) {}

  /** Gives 1, by row number, for each row whose key is new. */
  add(keys: Keys, rows: Rows): Uint8Array {
    const isNew = new Uint8Array(keys.starts.length)
    for (let done = 0; done < rows.length; ) {
      // No more rows at once than can be new before the tables change places.
      const some = rows.subarray(done, done + this.size - this.newer.size)
      if (this.older) this.addBeside(this.older.find(keys, some), keys, some, isNew)
      else this.addAlone(keys, some, isNew)
      done += some.length
      if (this.newer.size === this.size) [this.older, this.newer] = [this.newer, new KeyTable()]
    }
    return isNew
  }

  private addAlone(keys: Keys, rows: Rows, isNew: Uint8Array): void {
    let next = this.newer.size
    const ids = this.newer.add(keys, rows)
    for (let i = 0; i < rows.length; i++) {
      if (ids[rows[i]] !== next) continue
      isNew[rows[i]] = 1
      next++
    }
  }

  /** Whether a key has expired depends on the rows just before it, so rows are added up to each that is in doubt. */
  private addBeside(olderIds: Int32Array, keys: Keys, rows: Rows, isNew: Uint8Array): void {
    const waiting = new Int32Array(rows.length)
    let count = 0
    for (let i = 0; i < rows.length; i++) {
      const id = olderIds[rows[i]]
      if (id >= this.newer.size && id < this.newer.size + count) {
        this.addAlone(keys, waiting.subarray(0, count), isNew)
        count = 0
      }
      if (id < this.newer.size) waiting[count++] = rows[i]
    }
    this.addAlone(keys, waiting.subarray(0, count), isNew)
  }
}
