import type { Whole } from '../../lib/data/whole.js'
import type { Compared } from './comparer.js'

export type Change = 'inserted' | 'updated' | 'unchanged'

/** The start of a version that the table gives none. */
export const ALWAYS = Number.NEGATIVE_INFINITY

/** One row of the dimension. */
export interface Version {
  /** Where its values are. */
  source: Compared
  row: number
  from: Whole
  to: Whole | null
  surrogateKey: Whole | null
  /** The table has a row for it already. */
  isStored: boolean
  /** The last of our rows to have made or changed it. */
  changedBy: number | undefined
  /** Type 3: its previous values, once they are not those of its source. */
  previous: unknown[] | undefined
}

export const versionAt = (source: Compared, row: number, isStored: boolean): Version => ({
  source,
  row,
  from: source.validFrom(row) ?? ALWAYS,
  to: source.validTo(row),
  surrogateKey: source.surrogateKey(row),
  isStored,
  changedBy: isStored ? undefined : row,
  previous: undefined,
})

/** What one batch knows of its keys, by their numbers, and what it does to them. */
export class Ledger {
  readonly current: (Version | undefined)[]
  /** The ended versions that our rows may concern, and always the last, in order. */
  readonly past = new Map<number, Version[]>()
  /** Keys whose current version was made by this load, and so is no outcome of the rows that now follow. */
  readonly fresh = new Set<number>()

  /** By row of ours: what it did, and the version that it belongs to. */
  readonly changes: Change[]
  readonly versions: Version[]
  /** In the order of our rows. */
  readonly added: Version[] = []
  readonly changed: Version[] = []

  constructor(readonly ours: Compared) {
    const size = ours.keys.length
    this.current = new Array(size)
    this.changes = new Array(size)
    this.versions = new Array(size)
  }

  agrees(row: number, { source, row: theirs }: Version): boolean {
    return source.values[theirs] === this.ours.values[row]
  }

  settle(row: number, change: Change, version: Version): void {
    this.changes[row] = change
    this.versions[row] = version
  }

  /** Makes a row the current version of its key. */
  add(row: number, change: Change): Version {
    const version = versionAt(this.ours, row, false)
    this.current[this.ours.keys[row]] = version
    this.added.push(version)
    this.settle(row, change, version)
    return version
  }

  /** Says that a version's stored row, if it has one, must be written again. */
  touch(version: Version, row: number): void {
    if (version.changedBy === undefined) this.changed.push(version)
    version.changedBy = row
  }
}
