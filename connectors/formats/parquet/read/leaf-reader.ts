import { jsonCells } from '../../../../lib/data/json-cells.js'
import type { Fail, Problem } from '../../../../lib/data/problem.js'
import { allRows } from '../../../../lib/data/rows.js'
import { allocate } from '../../../../lib/data/scratch.js'
import type { Vector } from '../../../../lib/data/vector.js'
import type { LeafColumn } from '../shape.js'
import type { Page } from './pages.js'
import { pick } from './pick.js'
import { PlainReader } from './plain.js'

/** Decoded values, and why some of them could not be. */
interface Decoded {
  vector: Vector
  count: number
  problems: Map<number, Problem>
}

function decode(reader: PlainReader, count: number): Decoded {
  const problems = new Map<number, Problem>()
  return { vector: reader.take(count, (index, problem) => problems.set(index, problem)), count, problems }
}

/** Numbers the entries that have a value, and gives their count. The others get -1. */
function numberValues(definitions: Int32Array, from: number, defined: number, picks: Int32Array): number {
  let count = 0
  for (let i = 0; i < picks.length; i++) {
    // With no branch, since nulls come in no order.
    const isDefined = +(definitions[from + i] === defined)
    picks[i] = count | (isDefined - 1)
    count += isDefined
  }
  return count
}

function lookUp(picks: Int32Array, indices: Int32Array): void {
  for (let i = 0; i < picks.length; i++) if (picks[i] >= 0) picks[i] = indices[picks[i]]
}

function areBelow(indices: Int32Array, count: number): boolean {
  let signs = -1
  for (let i = 0; i < indices.length; i++) signs &= indices[i] - count
  return signs < 0
}

/** Reads the entries of one column of a row group as vectors. */
export class LeafReader {
  page: Page = { isDictionary: false, entries: 0, values: new Int32Array(0) }
  private entry = 0
  private values: PlainReader | Int32Array = new Int32Array(0)
  private dictionary?: Decoded

  constructor(
    private readonly pages: Iterator<Page>,
    readonly column: LeafColumn,
  ) {}

  /** How many entries `take` can give at once. It is 0 only at the end. */
  available(): number {
    while (this.entry >= this.page.entries) {
      const { done, value: page } = this.pages.next()
      if (done) return 0
      const { values: stored, isDictionary } = page
      const values = stored instanceof Int32Array ? stored : new PlainReader(stored, this.column, isDictionary)
      if (isDictionary) this.dictionary = decode(values as PlainReader, page.entries)
      else Object.assign(this, { page, values, entry: 0 })
    }
    return this.page.entries - this.entry
  }

  take(size: number, fail: Fail): Vector {
    const { definitions } = this.page
    const { values } = this
    let picks: Int32Array | undefined = definitions && allocate(Int32Array, size)
    const count = definitions && picks ? numberValues(definitions, this.entry, this.column.maxDefinition, picks) : size
    this.entry += size

    let from: Decoded
    if (values instanceof PlainReader) from = decode(values, count)
    else {
      from = this.dictionary ?? decode(new PlainReader(new Uint8Array(0), this.column), 0)
      const indices = values.subarray(0, count)
      if (!areBelow(indices, from.count)) throw new Error('a page points past the end of its dictionary')
      this.values = values.subarray(count)
      if (picks) lookUp(picks, indices)
      else picks = indices
    }
    for (let row = 0; from.problems.size > 0 && row < size; row++) {
      const problem = from.problems.get(picks ? picks[row] : row)
      if (problem) fail(row, problem)
    }
    const vector = picks ? pick(from.vector, picks, count < size) : from.vector
    return this.column.type === 'json' ? jsonCells(vector, allRows(size), size, fail) : vector
  }
}
