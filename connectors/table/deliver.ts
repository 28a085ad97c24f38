import { Refusal } from '../../lib/component/table.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import type { Parcel, Route } from './connection.js'

/**
 * Sends a parcel's rows in order, and fails those that the database refuses. A refusal undoes a whole attempt without
 * saying which row it was for, so attempts shrink until one is of that row alone, and then grow again.
 */
export async function deliver(parcel: Parcel, route: Route, fail: Fail): Promise<void> {
  const { rows } = parcel
  /** A refused row is known to lie before this one. */
  let suspectsEnd = 0
  for (let from = 0, count = rows.length; from < rows.length; ) {
    const to = from < suspectsEnd ? from + Math.ceil((suspectsEnd - from) / 2) : Math.min(from + count, rows.length)
    try {
      await parcel.send(route, from, to)
      if (from >= suspectsEnd) count *= 2
      from = to
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown
      suspectsEnd = to
      if (to - from > 1) continue
      const reason = route.standsFor ? thrown.message.replaceAll(route.into, route.standsFor) : thrown.message
      fail(rows[from++], new Problem('refused', reason))
      count = 1
    }
  }
}
