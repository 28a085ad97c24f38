import { Fault } from '../../lib/component/errors.js'
import type { Input, Output } from '../../lib/component/operator.js'
import { type Column, type Schema, schemaWith } from '../../lib/component/schema.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { foldName, namesMatching } from '../../lib/data/names.js'
import { presenceOf } from '../../lib/data/presence.js'
import { Problem } from '../../lib/data/problem.js'
import { allocate } from '../../lib/data/scratch.js'
import { withColumn } from '../../lib/data/spellings.js'
import { take } from '../../lib/data/take.js'
import type { Notation } from '../../lib/data/types.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import { gather } from './gather.js'
import { columnsIn, type Layout } from './layout.js'
import type { Options } from './options.js'
import type { Matches, Probe, Question } from './probe.js'
import { withNotation } from './reading.js'
import type { RowIndex } from './row-index.js'
import { NO_ROW } from './stored-rows.js'
import { pickTwins } from './twins.js'

/** Under `onDuplicate: all` a batch may multiply, so it goes on in pieces of this many rows. */
const PIECE_ROWS = 8192

const RENAME = 'Give it another name, as in return: { ours: theirs }.'

/** The input's columns and then the returned ones. A clash of names is refused. */
export function enrichedSchema({ schema }: Input, layout: Layout): Schema {
  const taken = new Set(schema.columns.filter(({ presumed }) => !presumed).map(({ name }) => foldName(name)))
  return columnsIn(layout, layout.returned).reduce((enriched, { type, origins, copies }: Column, column) => {
    const name = layout.names[column]
    if (taken.has(foldName(name)))
      throw new Fault(`there is a column ${name} already`, { hint: RENAME, path: ['return'] })
    taken.add(foldName(name))
    return schemaWith(enriched, { name, type, origins, copies })
  }, schema)
}

/** Sends the rows of a batch on with the columns of their matches. */
export class Enricher {
  constructor(
    private readonly options: Options,
    private readonly layout: Layout,
    private readonly probe: Probe,
    private readonly notations: ReadonlyMap<string, Notation>,
  ) {}

  /** Fails the records that turn out to have a field with the name of a returned column, and gives the others. */
  withoutClashes(batch: Batch, out: Output): Batch {
    let { rows } = batch
    for (const name of this.layout.names.flatMap((each) => namesMatching(each, batch.columns.keys()))) {
      const isPresent = presenceOf(batch.columns.get(name) as Vector)
      const clash = new Problem('name_clash', `the row has a field ${name} already, which the lookup returns too`)
      for (const row of rows) if (isPresent(row)) out.fail(row, clash)
      rows = rows.filter((row) => !isPresent(row))
    }
    return withRows(batch, rows)
  }

  /** Deals with the misses, and gives the batches for `out`. */
  *enrich(batch: Batch, question: Question, index: RowIndex, out: Output): Generator<Batch> {
    const { onMiss } = this.options
    const matches = this.probe.match(question, index)
    const { hits, misses } = splitByMatch(question.rows, matches.picked)
    out.count('lookup_requests', 'hit', hits.length)
    out.count('lookup_requests', 'miss', misses.length)
    if (onMiss === 'reject') out.emit('reject', withRows(batch, misses))
    for (const row of onMiss === 'fail' ? misses : []) {
      out.fail(row, new Problem('no_match', `the reference has no row for ${this.probe.describe(batch, row)}`))
    }
    const rows = onMiss === 'pass' ? question.rows : hits
    if (matches.several.size === 0) yield this.withReturned(withRows(batch, rows), matches.picked, index)
    else for (const [ours, theirs] of pairs(rows, matches)) yield this.withReturned(take(batch, ours), theirs, index)
  }

  private withReturned(batch: Batch, picked: Int32Array, { stored }: RowIndex): Batch {
    const { returned, columns, names } = this.layout
    const sources = stored.twins ? pickTwins(picked, batch.rows, stored.twins) : picked
    return gather(stored, returned, sources, batch.rows, batch.size).reduce((enriched, vector, column) => {
      const notation = this.notations.get(columns[returned.from + column].name)
      return withColumn(enriched, names[column], withNotation(vector, notation))
    }, batch)
  }
}

function splitByMatch(rows: Rows, picked: Int32Array): { hits: Rows; misses: Rows } {
  const both = allocate(Int32Array, 2 * rows.length)
  const count = split(rows, picked, both)
  return { hits: both.subarray(0, count), misses: both.subarray(rows.length, 2 * rows.length - count) }
}

function split(rows: Rows, picked: Int32Array, both: Int32Array): number {
  let hits = 0
  for (let i = 0; i < rows.length; i++) {
    both[hits] = both[rows.length + i - hits] = rows[i]
    hits += +(picked[rows[i]] !== NO_ROW)
  }
  return hits
}

/** Our rows, each repeated for every match, beside those matches. */
function* pairs(rows: Rows, { picked, several }: Matches): Generator<[Int32Array, Int32Array]> {
  let [ours, theirs]: number[][] = [[], []]
  for (const row of rows) {
    for (const match of several.get(row) ?? [picked[row]]) {
      ours.push(row)
      if (theirs.push(match) < PIECE_ROWS) continue
      yield [Int32Array.from(ours), Int32Array.from(theirs)]
      ;[ours, theirs] = [[], []]
    }
  }
  if (ours.length > 0) yield [Int32Array.from(ours), Int32Array.from(theirs)]
}
