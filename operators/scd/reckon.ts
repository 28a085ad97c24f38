import { type Batch, withRows } from '../../lib/data/batch.js'
import type { Fail } from '../../lib/data/problem.js'
import type { Whole } from '../../lib/data/whole.js'
import { Comparer } from './comparer.js'
import type { Dimension } from './dimension.js'
import { Ledger } from './ledger.js'
import { keepHistory, overwrite } from './rules.js'

/** Works out what some rows do to a dimension, and writes nothing. The rows that are late have no change. */
export async function reckon(dimension: Dimension, ours: Batch, isTimed: boolean, fail: Fail): Promise<Ledger> {
  const { shape, history } = dimension
  const comparer = new Comparer(shape)
  const ledger = new Ledger(comparer.compare(ours, 'ours', fail))
  const { keys, validFrom } = ledger.ours
  await history?.readCurrent(ledger, comparer, ours)

  if (shape.validTo) {
    // Most rows are settled by the current version alone.
    const doubtful = ours.rows.filter((row) => {
      const [current, time] = [ledger.current[keys[row]], validFrom(row) as Whole]
      if (!current || !isTimed) return !current
      return time < current.from || (time === current.from && !ledger.agrees(row, current))
    })
    await history?.readPast(ledger, comparer, withRows(ours, doubtful))
    const tied = doubtful.filter((row) => validFrom(row) === ledger.current[keys[row]]?.from)
    for (const batch of await dimension.freshAmong(withRows(ours, tied))) {
      const fresh = comparer.keysOf(batch, 'theirs')
      for (const row of batch.rows) ledger.fresh.add(fresh[row])
    }
  }

  const rule = shape.validTo ? keepHistory : overwrite
  for (let i = 0; i < ours.rows.length; i++) rule(ledger, ours.rows[i], isTimed, fail)
  return ledger
}
