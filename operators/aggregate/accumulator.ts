import type { Vector } from '../../lib/data/vector.js'
import type { AggregateCall } from '../../lib/expression/aggregates.js'

/** The function that is asked for, where one accumulator serves several. */
export type Wanted = AggregateCall['name']

/**
 * One aggregate's state for every group. It gets rows in their order, so even a sum of floats has one result. `groups`
 * holds the group of each row in `copy`.
 */
export interface Accumulator<Copy = unknown> {
  /** Makes room for groups up to this number, outside the ledger. */
  reserve?(groups: number): void
  add?(copy: Copy, groups: Int32Array): void
  /** In place of `add` for one that lives in the ledger, which gets a few rows at a time. */
  post?(copy: Copy, groups: Int32Array, from: number, to: number): void
  /** The results of some groups. */
  slice(start: number, end: number, wanted?: Wanted): Vector
}
