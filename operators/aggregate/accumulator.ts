import type { Vector } from '../../lib/data/vector.js'
import type { AggregateCall } from '../../lib/expression/aggregates.js'

/** The function that is asked for, where one accumulator serves several. */
export type Wanted = AggregateCall['name']

/** One aggregate's state for every group. It gets rows in their order, so even a sum of floats has one result. */
export interface Accumulator<Copy = unknown> {
  /** Makes room for groups up to this number. */
  reserve(groups: number): void
  /** `groups` holds the group of each row in `copy`. */
  add(copy: Copy, groups: Int32Array): void
  /** The results of some groups. */
  slice(start: number, end: number, wanted?: Wanted): Vector
}
