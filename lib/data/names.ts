import { onDemand } from './on-demand.js'

const levenshtein = onDemand<typeof import('fastest-levenshtein')>('fastest-levenshtein')

/** What is left of a name once letter case, Unicode form and the spaces around it are set aside. */
export const foldName = (name: string): string => name.trim().normalize().toLowerCase()

/** The names that `wanted` may mean. An exact match wins, so more than one is an ambiguity. */
export function namesMatching(wanted: string, names: Iterable<string>): string[] {
  const all = [...names]
  if (all.includes(wanted)) return [wanted]
  const folded = foldName(wanted)
  return all.filter((name) => foldName(name) === folded)
}

/** A copy of `map` with `name` set: in the place of the one name that it matches, or else last. */
export function withName<T>(map: ReadonlyMap<string, T>, name: string, value: T): Map<string, T> {
  const matches = map.has(name) ? [] : namesMatching(name, map.keys())
  if (matches.length !== 1) return new Map(map).set(name, value)
  return new Map(Array.from(map, (entry) => (entry[0] === matches[0] ? [name, value] : entry)))
}

/** A name as an expression or a database reads it, whatever characters it has. */
export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`

const lettersOf = (name: string) => [...name].sort().join('')

/** Two letters that changed places are one slip, though two edits. */
function slipsBetween(a: string, b: string): number {
  const edits = levenshtein().distance(a, b)
  return edits === 2 && lettersOf(a) === lettersOf(b) ? 1 : edits
}

/** The name that `wanted` is most likely a slip for, if any is close. */
export function nearestName(
  wanted: string,
  names: Iterable<string>,
  mostSlips = Math.max(1, Math.floor(wanted.length * 0.4)),
): string | undefined {
  let nearest: string | undefined
  let least = mostSlips + 1
  for (const name of names) {
    const distance = slipsBetween(foldName(wanted), foldName(name))
    if (distance < least) [nearest, least] = [name, distance]
  }
  return nearest
}

const MOST_LISTED = 20

/** Advice for an unknown name: the nearest one, or else those that there are. */
export function suggestName(wanted: string, names: Iterable<string>, noun: string): string {
  const all = [...names]
  const nearest = nearestName(wanted, all)
  if (nearest !== undefined) return `Did you mean ${nearest}?`
  if (all.length === 0) return `There are no ${noun}.`
  return `The ${noun} are ${all.slice(0, MOST_LISTED).join(', ')}${all.length > MOST_LISTED ? ' and more' : ''}.`
}
