import { Fault, messageOf } from '../../../../lib/component/errors.js'
import type { BadRecord, Chunk, Decoded, DecodedChunk } from '../../../../lib/component/format.js'
import { type Batch, noColumns } from '../../../../lib/data/batch.js'
import { formatJson } from '../../../../lib/data/json.js'
import { objectsOf } from '../../../../lib/data/objects.js'
import type { Problem } from '../../../../lib/data/problem.js'
import { allRows } from '../../../../lib/data/rows.js'
import { markScratch } from '../../../../lib/data/scratch.js'
import type { Vector } from '../../../../lib/data/vector.js'
import { type Field, shapeOf } from '../shape.js'
import { LeafReader } from './leaf-reader.js'
import { NestedReader } from './nested.js'
import { type ColumnChunk, pagesOf, type Slice } from './pages.js'

const BATCH_ROWS = 8192

/** All that a thread needs to read one row group. */
export interface RowGroup {
  fields: Map<string, Field>
  rows: number
  /** One for each leaf of each field. */
  chunks: ColumnChunk[]
}

export const damaged = (what: string, line?: number): Fault =>
  new Fault(`the Parquet data is damaged: ${what}`, { hint: 'Check that the file is whole, or write it again.', line })

function readersOf({ fields, chunks }: RowGroup, slice: Slice) {
  let next = 0
  return Array.from(fields, ([name, field]) => {
    const shape = shapeOf(field)
    const leaves = shape.leaves.map((leaf) => new LeafReader(pagesOf(slice, chunks[next++], leaf), leaf))
    return { name, reader: shape.kind === 'leaf' ? leaves[0] : new NestedReader(shape, leaves) }
  })
}

function withoutFailed(batch: Batch, problems: Map<number, Problem>): Decoded {
  if (problems.size === 0) return { batch }
  const failed = batch.rows.filter((row) => problems.has(row))
  const bad = objectsOf(batch, failed).map(
    (object, i): BadRecord => ({
      line: failed[i],
      record: formatJson(object),
      problem: problems.get(failed[i]) as Problem,
    }),
  )
  return { batch: { ...batch, rows: batch.rows.filter((row) => !problems.has(row)) }, bad }
}

/** A row group's rows, with no batch crossing a page of any flat column. Lines count from `firstLine`. */
export function* batchesOf(group: RowGroup, slice: Slice, source: string, firstLine: number): Generator<Decoded> {
  const readers = readersOf(group, slice)
  let done = 0
  const eachColumn = <T>(work: (column: (typeof readers)[number]) => T) =>
    readers.map((column) => {
      try {
        return work(column)
      } catch (thrown) {
        if (thrown instanceof Fault) throw new Fault(thrown.message, { ...thrown.details, line: firstLine + done })
        throw damaged(`in column ${column.name}, ${messageOf(thrown)}`, firstLine + done)
      }
    })
  const available = () =>
    eachColumn(({ reader }) => {
      const count = reader.available()
      if ((count === 0) !== (done === group.rows)) throw new Error(`a row group does not have its ${group.rows} values`)
      return count
    }).reduce((least, count) => Math.min(least, count), Math.min(BATCH_ROWS, group.rows - done))

  // A nested column turns its pages in the middle of a batch, and keeps them for the next.
  const isFlat = readers.every(({ reader }) => reader instanceof LeafReader)
  for (let size = available(); size > 0; size = available()) {
    const freeBatch = markScratch()
    const problems = new Map<number, Problem>()
    const columns = new Map<string, Vector>(
      eachColumn(({ name, reader }) => [
        name,
        reader.take(size, (row, problem) => problems.has(row) || problems.set(row, problem.in(name))),
      ]),
    )
    const rows = allRows(size)
    const origin = { source, firstLine: firstLine + done, lines: rows, records: { kind: 'columns', columns } } as const
    yield withoutFailed({ size, rows, columns, hidden: noColumns, origin }, problems)
    if (isFlat) freeBatch()
    done += size
  }
}

/** A chunk is a whole row group, which has rows. */
export function decodeRowGroup({ bytes, layout, source }: Chunk<RowGroup>): DecodedChunk {
  const following = batchesOf(layout, (start, end) => bytes.subarray(start, end), source, 0)
  return { ...(following.next().value as Decoded), following, consumed: bytes.length, lines: layout.rows }
}
