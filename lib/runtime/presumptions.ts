import { Fault } from '../component/errors.js'
import { namesMatching, suggestName } from '../data/names.js'
import { Faults } from '../plan/flow-error.js'
import type { Presumption } from '../plan/knowledge.js'
import type { Setting } from '../plan/setting.js'
import { type Counters, MOST_NAMES } from './counters.js'
import type { OpenSource } from './open-source.js'

/**
 * Checks names against the sources that offer a sample for it, so that a slip cannot drop every row of a run that never
 * ends. Gives the presumptions about other stages.
 */
export async function settlePresumptions({ inquiry, knowledge }: Setting, sources: readonly OpenSource[]) {
  const feedOf = (id: string) => sources.find(({ stage }) => stage.id === id)?.feed
  const isSampled = ({ openAt }: Presumption) => openAt.length > 0 && openAt.every((id) => feedOf(id)?.sample)
  const provenAt = async (ids: readonly string[]) =>
    (await Promise.all(ids.map((id) => feedOf(id)?.proven?.() ?? []))).flat()
  const faults: Fault[] = []
  for (const { name, openAt, details } of inquiry.presumptions.filter(isSampled)) {
    const seen = openAt.flatMap((id) => knowledge.get(id)?.fields ?? [])
    const proven = await provenAt(openAt)
    if (seen.length === 0 || namesMatching(name, [...seen, ...proven]).length > 0) continue
    const hint = `${suggestName(name, seen, 'fields')} If it is just rare, declare it in columns.`
    faults.push(new Fault(`none of the newest records has a field ${name}`, { ...details, hint }))
  }
  for (const { name, nearest, sources, details } of inquiry.slips) {
    if ((await provenAt(sources)).includes(name)) continue
    const which = sources.every((id) => knowledge.get(id)?.rereadable) ? 'record' : 'sampled record'
    const hint = `Did you mean ${nearest}? If it is just rare, declare its column as json in columns.`
    faults.push(new Fault(`no ${which} has a field ${name}`, { ...details, hint }))
  }
  Faults.throwAny(faults)
  return inquiry.presumptions.filter((presumption) => !isSampled(presumption))
}

/** Fails a run in which rows came and none had a column that the flow names, since the name is then a slip. */
export function checkPresumptions(presumptions: readonly Presumption[], counters: Counters): void {
  for (const { name, openAt, details } of presumptions) {
    const names = openAt.flatMap((stage) => [...counters.of(stage).names])
    if (names.length === 0 || names.length >= MOST_NAMES || namesMatching(name, names).length > 0) continue
    throw new Fault(`no row had a column ${name}`, { ...details, hint: suggestName(name, names, 'columns') })
  }
}
