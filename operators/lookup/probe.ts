import { Fault } from '../../lib/component/errors.js'
import type { Input, Output } from '../../lib/component/operator.js'
import type { Batch } from '../../lib/data/batch.js'
import { Casualties } from '../../lib/data/casualties.js'
import { encodeKeys } from '../../lib/data/keys/key.js'
import { allocate } from '../../lib/data/scratch.js'
import type { Type } from '../../lib/data/types.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import type { BoundColumn } from '../../lib/expression/scope.js'
import { describeCells, duplicateFault } from './duplicates.js'
import { columnsIn, type Layout } from './layout.js'
import { LooseKeys } from './loose-keys.js'
import type { Options } from './options.js'
import { asBound, keyReading, rangeType, readAs, readingOf, tellsNotation } from './reading.js'
import { endReader, type Matching, type RowIndex } from './row-index.js'
import { NO_ROW } from './stored-rows.js'
import type { Wanted } from './supply.js'

/** What a batch asks of the reference. */
export interface Question extends Wanted {
  /** The values that a range must hold. */
  inRange: Vector | undefined
}

export interface Matches {
  /** By row: the stored row that it gets, or its first under `all`, or `NO_ROW`. */
  picked: Int32Array
  /** Under `all`: the stored rows of each row that has more than one. */
  several: Map<number, number[]>
}

/** What a reference has shown that its types do not. */
export interface Signs {
  /** For ranges that neither a declared type nor a sample settles. */
  typeOfEnds: Type | undefined
  /** Keys with no type are likely to be matched by value. */
  spellingMatters: boolean
}

/** Finds the stored rows that match the rows of an input. */
export class Probe {
  readonly matching: Matching
  private readonly ours: BoundColumn[]
  private readonly types: (Type | undefined)[]
  private readonly looseKeys = new WeakMap<RowIndex, LooseKeys>()

  constructor(
    private readonly options: Options,
    private readonly layout: Layout,
    input: Input,
    { typeOfEnds, spellingMatters }: Signs,
  ) {
    const { match, between, upperBound } = options
    this.ours = [...match, ...(between ? [between] : [])].map(({ ours }) => input.column(ours))
    const [keys, ends] = [layout.key, layout.range].map((slice) =>
      columnsIn(layout, slice).map((column) => asBound(column, input)),
    )
    const key = keys.map((theirs, part) =>
      keyReading(this.ours[part], theirs, spellingMatters || tellsNotation(input.schema)),
    )
    const value = this.ours[match.length]
    const type = value && (rangeType([value, ...ends]) ?? typeOfEnds)
    if (value && !type) {
      const hint = `Declare ${ends[0].name} and ${ends[1].name} in columns.`
      throw new Fault('nothing tells whether the range is one of numbers, dates or text', { hint, path: ['between'] })
    }
    const range = ends.map((end) => readingOf(value, end, type))
    this.matching = { key, range, highIncluded: upperBound === 'included' }
    this.types = [...key.map((reading) => reading.type), type]
  }

  /** Fails the rows whose cells cannot be read as they are matched. */
  ask(batch: Batch, out: Output): Question {
    const { size } = batch
    const casualties = new Casualties(batch, out.fail)
    const vectors = this.ours.map(({ name, vector }, part) =>
      readAs(vector(batch), this.types[part], batch.rows, size, (row, problem) =>
        casualties.fail(row, problem.in(name)),
      ),
    )
    const inRange = this.options.between && vectors.pop()
    const rows = casualties.survivors
    return { keys: encodeKeys(vectors, rows, size), vectors, rows, inRange }
  }

  match(question: Question, index: RowIndex): Matches {
    const { keys, rows, inRange } = question
    const ids = index.table.find(keys, rows)
    const matches = this.matchById(question, ids, index)
    if (index.hasOurKeys) return matches
    const loose = this.looseKeys.get(index) ?? new LooseKeys(index, this.layout, this.matching)
    this.looseKeys.set(index, loose)
    const valueAt = inRange && endReader(inRange)
    for (const [row, found] of loose.rescue(question, rows, ids)) {
      const holds = (stored: number) => !valueAt || index.ranges?.holds(stored, valueAt(row))
      this.choose(row, found.filter(holds), index, matches)
    }
    return matches
  }

  describe(batch: Batch, row: number): string {
    const names = this.ours.map(({ name }) => name)
    return describeCells(
      names,
      this.ours.map(({ vector }) => vector(batch)),
      row,
    )
  }

  private matchById({ rows, inRange }: Question, ids: Int32Array, index: RowIndex): Matches {
    const matches: Matches = { picked: allocate(Int32Array, ids.length), several: new Map() }
    if (inRange && index.ranges) {
      const valueAt = endReader(inRange)
      for (const row of rows) {
        const value = valueAt(row)
        this.choose(row, value === null ? [] : index.ranges.holding(value, ids[row], index.rowsOf), index, matches)
      }
      return matches
    }
    // A key with many rows is walked once a batch.
    const walked = new Map<number, number[]>()
    for (const row of pickSole(ids, rows, index, matches.picked)) {
      const found = walked.get(ids[row]) ?? index.rowsOf(ids[row])
      walked.set(ids[row], found)
      this.choose(row, found, index, matches)
    }
    return matches
  }

  private choose(row: number, found: number[], index: RowIndex, { picked, several }: Matches): void {
    const { onDuplicate } = this.options
    picked[row] = found.at(onDuplicate === 'last' ? -1 : 0) ?? NO_ROW
    if (found.length < 2) return
    if (onDuplicate === 'fail') throw duplicateFault(index.stored, this.layout, found)
    if (onDuplicate === 'all') several.set(row, found)
  }
}

/** Picks the newest row of each key, and gives the rows whose keys may have another, or none. */
function pickSole(ids: Int32Array, rows: Rows, index: RowIndex, picked: Int32Array): Rows {
  const { newest, earlier, isCurrent } = index
  // Where every stored row has a key of its own, the two are numbered alike, which spares a trip to memory.
  const isOneToOne = index.isPlain && index.table.size === index.stored.count - 1
  for (let i = 0; i < rows.length; i++) picked[rows[i]] = isOneToOne ? ids[rows[i]] + 1 : newest[ids[rows[i]] + 1]
  if (index.isPlain) return rows.subarray(0, 0)
  return rows.filter((row) => earlier[picked[row]] !== NO_ROW || !isCurrent(picked[row]))
}
