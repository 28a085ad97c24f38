import { Fault } from '../../lib/component/errors.js'
import { withRows } from '../../lib/data/batch.js'
import { formatTimestamp, MICROS_PER_DAY } from '../../lib/data/calendar.js'
import type { Fail } from '../../lib/data/problem.js'
import type { Whole } from '../../lib/data/whole.js'
import { Comparer } from './comparer.js'
import type { Dimension } from './dimension.js'
import type { Meeting } from './history.js'
import { Ledger } from './ledger.js'
import { keepHistory, overwrite } from './rules.js'
import type { Shape } from './shape.js'

/** An end as far off as 2099-12-31 or 9999-12-31 means that a version is current, and a load would then add a second. */
function refuseStandIns({ past, current }: Ledger, { table, validTo }: Shape): void {
  const farOff = 1000 * Date.now() + 10 * 365 * MICROS_PER_DAY
  for (const [key, versions] of past) {
    const end = versions.at(-1)?.to as Whole
    if (current[key] || end <= farOff) continue
    const hint = `A current version has a null end. Set ${validTo?.name} to null where it stands for "not yet".`
    throw new Fault(`${table.name} has a last version that ends at ${formatTimestamp(end)}`, { hint })
  }
}

/** Works out what some rows do to a dimension, and writes nothing. The rows that are late have no change. */
export async function reckon(
  dimension: Dimension,
  { ours, current }: Meeting,
  isTimed: boolean,
  fail: Fail,
): Promise<Ledger> {
  const { shape, history } = dimension
  const comparer = new Comparer(shape)
  const ledger = new Ledger(comparer.compare(ours, 'ours', fail))
  const { keys, validFrom } = ledger.ours
  history?.readCurrent(ledger, comparer, current)

  if (shape.validTo) {
    // Most rows are settled by the current version alone.
    const doubtful = ours.rows.filter((row) => {
      const [current, time] = [ledger.current[keys[row]], validFrom(row) as Whole]
      if (!current || !isTimed) return !current
      return time < current.from || (time === current.from && !ledger.agrees(row, current))
    })
    await history?.readPast(ledger, comparer, withRows(ours, doubtful))
    refuseStandIns(ledger, shape)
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
