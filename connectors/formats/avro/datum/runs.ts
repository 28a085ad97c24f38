import { type Cursor, Damage } from './binary.js'

/** Stretches of some bytes, each filled exactly by whole records. */
export interface Runs {
  bytes: Uint8Array
  /** A run lies from `bounds[2 * run]` up to `bounds[2 * run + 1]`. */
  bounds: ArrayLike<number>
  /** The records in each run. Without it, each has one. */
  counts?: ArrayLike<number>
}

/** What to do about records that cannot be trusted. */
export interface Guard {
  /** The memory that the values of a run of this length may take, given what the runs before it have left. */
  room(length: number, left: number): number
  /** Told of a run that is given up, with the cursor at the record at fault. */
  damaged(damage: Damage, cursor: Cursor): void
}

export function countRecords({ bounds, counts }: Runs): number {
  return counts ? Array.from(counts).reduce((sum, count) => sum + count, 0) : bounds.length / 2
}

/** Has `readUpTo` read the records of each run, from the cursor's row up to the one given. */
export function readRuns(cursor: Cursor, { bounds, counts }: Runs, guard: Guard, readUpTo: (end: number) => void) {
  for (let run = 0, row = 0; 2 * run < bounds.length; run++) {
    cursor.row = row
    cursor.at = bounds[2 * run]
    cursor.end = bounds[2 * run + 1]
    cursor.room = guard.room(cursor.end - cursor.at, cursor.room)
    row += counts ? counts[run] : 1
    try {
      readUpTo(row)
      if (cursor.at < cursor.end) throw new Damage(`${cursor.end - cursor.at} bytes are left after the last field`)
    } catch (thrown) {
      if (!(thrown instanceof Damage)) throw thrown
      guard.damaged(thrown, cursor)
    }
  }
}
