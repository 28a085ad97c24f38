import { Fault } from '../component/errors.js'
import { namesMatching, suggestName } from '../data/names.js'
import type { Presumption } from '../plan/knowledge.js'
import { type Counters, MOST_NAMES } from './counters.js'

/** Fails a run in which rows came and none had a column that the flow names, since the name is then a slip. */
export function checkPresumptions(presumptions: readonly Presumption[], counters: Counters): void {
  for (const { name, openAt, details } of presumptions) {
    const names = openAt.flatMap((stage) => [...counters.of(stage).names])
    if (names.length === 0 || names.length >= MOST_NAMES || namesMatching(name, names).length > 0) continue
    throw new Fault(`no row had a column ${name}`, { ...details, hint: suggestName(name, names, 'columns') })
  }
}
