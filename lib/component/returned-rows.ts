import { inspect, isDeepStrictEqual } from 'node:util'
import type { Batch } from '../data/batch.js'
import { cellsOfObjects, isRow } from '../data/objects.js'
import { type Fail, Problem } from '../data/problem.js'
import { jsReader } from '../data/read.js'
import { type Rows, type Vector, valuesOf } from '../data/vector.js'
import { type Called, failed } from './row-calls.js'

/** Rows may use ids as keys, and memory must stay flat even so. */
const MOST_REMEMBERED_NAMES = 10_000

/** Turns the objects that a function returned back into columns. A value that it left alone keeps its type and text. */
export class ReturnedRows {
  /** Columns go in the order in which the run first saw them, which unlike a batch's does not depend on its size. */
  private readonly ranks = new Map<string, number>()

  toBatch(batch: Batch, { rows, cells, results }: Called, fail: Fail): Batch {
    const objects = results.map((result, i) => {
      if (isRow(result)) return result
      const advice = 'a row must be an object; to drop rows, use filter'
      if (result !== failed)
        fail(rows[i], new Problem('not_a_row', `the function gave ${inspect(result)}, but ${advice}`))
      return {}
    })
    const given = new Map(Array.from(batch.columns, ([name, vector], c) => [name, { vector, cells: cells[c] }]))
    const returned = cellsOfObjects(objects)
    const columns = new Map(
      this.inOrder([...returned.keys()]).map((name) => [
        name,
        vectorOf(returned.get(name) as unknown[], given.get(name), rows, batch.size),
      ]),
    )
    return { ...batch, rows, columns }
  }

  private inOrder(names: string[]): string[] {
    const { ranks } = this
    for (const name of names) if (!ranks.has(name) && ranks.size < MOST_REMEMBERED_NAMES) ranks.set(name, ranks.size)
    return names.sort((a, b) => (ranks.get(a) ?? ranks.size) - (ranks.get(b) ?? ranks.size))
  }
}

function vectorOf(
  returned: unknown[],
  given: { vector: Vector; cells: unknown[] } | undefined,
  rows: Rows,
  size: number,
) {
  let readAgain: ((row: number) => unknown) | undefined
  let values: unknown[] | undefined
  let picks: Uint16Array | undefined
  let changes = 0
  for (let i = 0; i < rows.length; i++) {
    const value = returned[i]
    if (given && value === given.cells[i]) {
      if (typeof value !== 'object' || value === null) continue
      // The same object may have been changed in place.
      readAgain ??= jsReader(given.vector)
      if (isDeepStrictEqual(value, readAgain(rows[i]))) continue
    }
    values ??= new Array(size)
    picks ??= new Uint16Array(size)
    values[rows[i]] = value
    picks[rows[i]] = 1
    changes++
  }
  const changed = valuesOf('json', values ?? [])
  if (!given || changes === rows.length) return changed
  return picks ? ({ kind: 'choice', type: 'json', picks, options: [given.vector, changed] } as Vector) : given.vector
}
