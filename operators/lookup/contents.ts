import { grown } from '../../lib/data/arrays.js'
import type { Batch } from '../../lib/data/batch.js'
import { encodeKeys } from '../../lib/data/keys/key.js'
import { ABSENT, KeyTable } from '../../lib/data/keys/key-table.js'
import { allRows, rowsMarked } from '../../lib/data/rows.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import { gather } from './gather.js'
import type { Intake, Layout } from './layout.js'
import { type Incoming, RowStore } from './row-store.js'
import { NO_ROW, PAGE_ROWS, sourceOf, storedLineOf } from './stored-rows.js'

/** What a reference holds now: its stored rows, less those that a later one has replaced or deleted. */
export class Contents {
  readonly store: RowStore
  private readonly identities = new KeyTable()
  /** The current row of each identity. */
  private rowsById: Int32Array = new Int32Array(0)
  private replaced: Int32Array = new Int32Array(0)
  private replacedCount = 0

  constructor(private readonly layout: Layout) {
    this.store = new RowStore(layout.columns.map(({ type }) => type))
  }

  readonly isCurrent = (row: number): boolean => row >= this.replaced.length || !this.replaced[row]

  /** Some stored rows are no longer current. */
  get hasGaps(): boolean {
    return this.replacedCount > 0
  }

  /** Most of its memory goes to rows that are no longer current. */
  get isWasteful(): boolean {
    return this.replacedCount > PAGE_ROWS && 2 * this.replacedCount > this.store.stored.count
  }

  apply(batch: Batch, intake: Intake): void {
    if (!batch.tombstones) this.add(intake.of(batch), batch.size)
    else {
      const identity = intake.identityOf(batch)
      if (identity) this.delete(identity, batch.rows, batch.size)
    }
  }

  /** The current rows alone, in the same order. */
  compacted(): Contents {
    const { stored } = this.store
    const compacted = new Contents(this.layout)
    const everything = { from: 0, count: stored.types.length }
    for (let first = 1; first < stored.count; first += PAGE_ROWS) {
      const size = Math.min(PAGE_ROWS, stored.count - first)
      const picked = allRows(size).map((row) => first + row)
      const rows = allRows(size).filter((row) => this.isCurrent(picked[row]))
      const vectors = gather(stored, everything, picked, rows, size)
      const lineOf = (row: number) => storedLineOf(stored, picked[row])
      compacted.add({ vectors, rows, source: sourceOf(stored, first), lineOf }, size)
    }
    return compacted
  }

  private add(incoming: Incoming, size: number): void {
    const { identity } = this.layout
    const { rows, vectors } = incoming
    const first = this.store.stored.count
    this.store.append(incoming)
    if (identity.count === 0) return
    const keys = encodeKeys([vectors[identity.from]], rows, size)
    const ids = this.identities.add(keys, rowsMarked(rows, keys.nulls, 0))
    if (this.identities.size > this.rowsById.length) this.rowsById = grown(this.rowsById, 2 * this.identities.size)
    for (let i = 0; i < rows.length; i++) if (!keys.nulls[rows[i]]) this.replace(ids[rows[i]], first + i)
  }

  private delete(identity: Vector, rows: Rows, size: number): void {
    const ids = this.identities.find(encodeKeys([identity], rows, size), rows)
    for (const row of rows) if (ids[row] !== ABSENT) this.replace(ids[row], NO_ROW)
  }

  private replace(id: number, row: number): void {
    const old = this.rowsById[id]
    this.rowsById[id] = row
    if (old === NO_ROW) return
    if (old >= this.replaced.length) this.replaced = grown(this.replaced, 2 * this.store.stored.count)
    this.replaced[old] = 1
    this.replacedCount++
  }
}
