// What one row does to the versions of its key. Rows are taken in order, so it makes no difference how they are batched.

import { formatTimestamp } from '../../lib/data/calendar.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import type { Whole } from '../../lib/data/whole.js'
import { ALWAYS, type Ledger, type Version } from './ledger.js'

/** `isTimed` says that rows bring their own times. Otherwise each is news, whatever the clocks say. */
export type Rule = (ledger: Ledger, row: number, isTimed: boolean, fail: Fail) => void

/** Types 1 and 3. With no history to tell a late row from a replayed one, an older row is taken as superseded. */
export const overwrite: Rule = (ledger, row, isTimed) => {
  const { ours } = ledger
  const current = ledger.current[ours.keys[row]]
  if (!current) return void ledger.add(row, 'inserted')
  const time = ours.validFrom(row) ?? ALWAYS
  if (ledger.agrees(row, current) || (isTimed && time < current.from)) return ledger.settle(row, 'unchanged', current)

  current.previous = current.source.parts.map((theirs, part) => {
    if (theirs.values[current.row] !== ours.parts[part].values[row]) return theirs.cell(current.row)
    return current.previous ? current.previous[part] : theirs.previous(current.row)
  })
  Object.assign(current, { source: ours, row, from: time })
  ledger.touch(current, row)
  ledger.settle(row, 'updated', current)
}

const noVersions: readonly Version[] = []

/** Type 2. */
export const keepHistory: Rule = (ledger, row, isTimed, fail) => {
  const key = ledger.ours.keys[row]
  const current = ledger.current[key]
  const time = ledger.ours.validFrom(row) as Whole
  if (current && ledger.agrees(row, current) && (!isTimed || time >= current.from)) {
    return ledger.settle(row, 'unchanged', current)
  }
  const past = ledger.past.get(key) ?? noVersions
  const latest = current?.from ?? past.at(-1)?.to ?? ALWAYS
  const isEarly = time < latest
  // Changes may share an instant, so a row at that of the last one may be a replay, unless this load made that change.
  if (isTimed && (isEarly || (time === latest && current && !ledger.fresh.has(key)))) {
    const replayed = holding(past, time).find((version) => ledger.agrees(row, version))
    if (replayed) return ledger.settle(row, 'unchanged', replayed)
    if (isEarly) return fail(row, late(time, latest))
  }
  const from = isEarly ? latest : time
  if (current) {
    current.to = from
    if (current.isStored) ledger.touch(current, row)
    if (!ledger.past.get(key)?.push(current)) ledger.past.set(key, [current])
  }
  ledger.add(row, current ? 'updated' : 'inserted').from = from
  ledger.fresh.add(key)
}

/** The versions that hold at a time or end at it, the last first. */
function holding(past: readonly Version[], time: Whole): Version[] {
  let [started, end] = [0, past.length]
  while (started < end) {
    const middle = (started + end) >> 1
    if (past[middle].from <= time) started = middle + 1
    else end = middle
  }
  const found: Version[] = []
  for (let at = started - 1; at >= 0 && (past[at].to as Whole) >= time; at--) found.push(past[at])
  return found
}

function late(time: Whole, latest: Whole): Problem {
  const [ours, theirs] = [time, latest].map(formatTimestamp)
  const advice = 'sort the rows by effectiveAt, or correct the history by hand'
  return new Problem('late_row', `the row of ${ours} would change a history that goes on to ${theirs}; ${advice}`)
}
