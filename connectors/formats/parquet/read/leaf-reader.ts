import { withCodes } from '../../../../lib/data/codes.js'
import { jsonCells } from '../../../../lib/data/json-cells.js'
import type { Fail, Problem } from '../../../../lib/data/problem.js'
import { allRows } from '../../../../lib/data/rows.js'
import { allocate } from '../../../../lib/data/scratch.js'
import type { Vector } from '../../../../lib/data/vector.js'
import { countOf, type LeafColumn } from '../shape.js'
import type { Page } from './pages.js'
import { pick } from './pick.js'
import { PlainReader } from './plain.js'
import { RunReader } from './runs.js'

/** A dictionary's one long text may stand for every row, so a batch ends before its texts could be longer than this. */
const MOST_BATCH_BYTES = 32 << 20

/** `count` decoded values and then a null, and why some of them could not be decoded. */
interface Decoded {
  vector: Vector
  count: number
  problems: Map<number, Problem>
}

function decode(reader: PlainReader, count: number): Decoded {
  const problems = new Map<number, Problem>()
  return { vector: reader.take(count, count + 1, (index, problem) => problems.set(index, problem)), count, problems }
}

/** Gives `indices` in turn to the entries that have a value, and `ofNull` to the others. */
function spread(indices: Int32Array, definitions: Int32Array, defined: number, ofNull: number): Int32Array {
  const picks = allocate(Int32Array, definitions.length).fill(ofNull)
  // With no branch, since nulls come in no order.
  for (let i = 0, next = 0; next < indices.length; i++) {
    const isDefined = ((definitions[i] ^ defined) - 1) >> 31
    picks[i] = ofNull ^ ((ofNull ^ indices[next]) & isDefined)
    next = (next - isDefined) | 0
  }
  return picks
}

function areBelow(indices: Int32Array, count: number): boolean {
  let signs = -1
  for (let i = 0; i < indices.length; i++) signs &= indices[i] - count
  return signs < 0
}

function longestIn(vector: Vector): number {
  let longest = 0
  const bounds = vector.kind === 'spans' ? vector.bounds : []
  for (let i = 0; i < bounds.length; i += 2) longest = Math.max(longest, bounds[i + 1] - bounds[i])
  return longest
}

/** Reads the entries of one column of a row group as vectors. */
export class LeafReader {
  page: Page = { isDictionary: false, entries: 0, values: new Uint8Array(0) }
  private entry = 0
  private values?: PlainReader | RunReader
  private dictionary?: Decoded
  private mostAtOnce = Number.POSITIVE_INFINITY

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
      const values = stored instanceof RunReader ? stored : new PlainReader(stored, this.column, isDictionary)
      if (isDictionary) this.keepDictionary(decode(values as PlainReader, page.entries))
      else Object.assign(this, { page, values, entry: 0 })
    }
    return Math.min(this.page.entries - this.entry, this.mostAtOnce)
  }

  private keepDictionary(dictionary: Decoded): void {
    this.dictionary = dictionary
    this.mostAtOnce = Math.ceil(MOST_BATCH_BYTES / longestIn(dictionary.vector))
  }

  take(size: number, fail: Fail): Vector {
    const vector = this.takeStored(size, fail)
    return this.column.type === 'json' ? jsonCells(vector, allRows(size), size, fail) : vector
  }

  private takeStored(size: number, fail: Fail): Vector {
    const { maxDefinition } = this.column
    const values = this.values as PlainReader | RunReader
    const definitions = this.page.definitions?.subarray(this.entry, this.entry + size)
    const count = definitions ? countOf(definitions, maxDefinition) : size
    this.entry += size
    const isPlain = values instanceof PlainReader
    if (isPlain && count === size) return values.take(size, size, fail)

    const from = isPlain ? decode(values, count) : (this.dictionary ?? this.noWords())
    const indices = isPlain ? allRows(count) : values.take(count)
    if (!areBelow(indices, from.count)) throw new Error('a page points past the end of its dictionary')
    const picks = definitions && count < size ? spread(indices, definitions, maxDefinition, from.count) : indices
    for (let row = 0; from.problems.size > 0 && row < size; row++) {
      const problem = from.problems.get(picks[row])
      if (problem) fail(row, problem)
    }
    const vector = pick(from.vector, picks, count < size || from.problems.size > 0)
    return isPlain ? vector : withCodes(vector, { byRow: picks, count: from.count + 1 })
  }

  private noWords(): Decoded {
    return decode(new PlainReader(new Uint8Array(0), this.column), 0)
  }
}
