import { readInto } from '../../data/read.js'
import { rowsMarked } from '../../data/rows.js'
import { allocate } from '../../data/scratch.js'
import { type Branch, mergeTexts } from '../../data/text-cells.js'
import type { Type } from '../../data/types.js'
import { newVector, type Rows, type Vector } from '../../data/vector.js'
import type { Frame } from './term.js'

/** One vector of a type from several, each of which has some of the rows. */
export function joinBranches(branches: Branch[], type: Type, { size, fail }: Frame): Vector {
  const cells = type === 'text' ? mergeTexts(branches, size) : undefined
  if (cells) return cells
  const joined = newVector(type, size)
  for (const { vector, rows } of branches) readInto(joined, vector, rows, fail)
  return joined
}

export function rowsWithout(rows: Rows, unwanted: Rows, size: number): Rows {
  const marks = allocate(Uint8Array, size).fill(0)
  for (let i = 0; i < unwanted.length; i++) marks[unwanted[i]] = 1
  return rowsMarked(rows, marks, 0)
}
