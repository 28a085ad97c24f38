// Records spell their own keys, so one name may stand for several columns of a batch. In each row it means the first of
// them that the row has, the exact one first. That way no result depends on which rows share a batch.

import type { Batch } from './batch.js'
import { foldName } from './names.js'
import { firstPresent } from './presence.js'
import { type Vector, valuesOf } from './vector.js'

const absent = valuesOf('json', [])

function spellingsOf({ columns }: Batch, name: string): string[] {
  const folded = foldName(name)
  const others = [...columns.keys()].filter((key) => key !== name && foldName(key) === folded).sort()
  return columns.has(name) ? [name, ...others] : others
}

/** The cells that a name stands for. */
export function cellsNamed(batch: Batch, name: string): Vector {
  const vectors = spellingsOf(batch, name).map((key) => batch.columns.get(key) as Vector)
  return vectors.length > 1 ? firstPresent(vectors, batch.rows, batch.size) : (vectors[0] ?? absent)
}

/**
 * A batch's columns without the cells that each name stands for. A name's replacement, if it has one, takes the place of
 * those cells, or else goes last.
 */
export function replaceNamed(
  batch: Batch,
  changes: ReadonlyMap<string, [string, Vector] | undefined>,
): Map<string, Vector> {
  const entries = new Map<string, [string, Vector] | undefined>(Array.from(batch.columns, (entry) => [entry[0], entry]))
  const added: [string, Vector][] = []
  for (const [name, replacement] of changes) {
    const [first, ...others] = spellingsOf(batch, name)
    if (first === undefined) added.push(...(replacement ? [replacement] : []))
    else entries.set(first, replacement)
    const named = others.length > 0 ? cellsNamed(batch, name) : absent
    for (const [index, key] of others.entries()) {
      if (named.kind !== 'choice' || changes.has(key) || !batch.rows.some((row) => named.picks[row] === index + 1))
        continue
      const picks = named.picks.map((pick) => +(pick === index + 1))
      entries.set(key, [key, { kind: 'choice', type: 'json', picks, options: [named.options[index + 1], absent] }])
    }
  }
  return new Map([...entries.values(), ...added].filter((entry) => entry !== undefined))
}

/** A batch's columns, with each of `names` also taking the cells that only another spelling of it has. */
export function respelled(batch: Batch, names: readonly string[]): ReadonlyMap<string, Vector> {
  const exact = new Set(names)
  const strays = new Set([...batch.columns.keys()].filter((key) => !exact.has(key)).map(foldName))
  if (strays.size === 0) return batch.columns
  const columns = new Map(batch.columns)
  for (const name of names.filter((each) => strays.has(foldName(each)))) {
    const isRival = (key: string) => key === name || (!exact.has(key) && foldName(key) === foldName(name))
    const rivals = { ...batch, columns: new Map([...columns].filter(([key]) => isRival(key))) }
    if (rivals.columns.size === 0) continue
    for (const key of rivals.columns.keys()) if (key !== name) columns.delete(key)
    for (const [key, vector] of withColumn(rivals, name, cellsNamed(rivals, name)).columns) columns.set(key, vector)
  }
  return columns
}

/** A new name is appended; an existing one, in any letter case, is replaced in place. */
export const withColumn = (batch: Batch, name: string, vector: Vector): Batch => ({
  ...batch,
  columns: replaceNamed(batch, new Map([[name, [name, vector]]])),
})
