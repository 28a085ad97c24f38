import type { Encoder } from '../../../../lib/component/format.js'
import type { Column } from '../../../../lib/component/schema.js'
import { type Batch, columnOf } from '../../../../lib/data/batch.js'
import { type Fail, Problem } from '../../../../lib/data/problem.js'
import { jsReader } from '../../../../lib/data/read.js'
import type { Rows } from '../../../../lib/data/vector.js'
import type { CodecName } from '../codecs.js'
import { shapeOf } from '../shape.js'
import { Assembler, MAGIC, packStrips } from './assembler.js'
import { fieldOf, fieldReadAs, storedOf } from './fields.js'
import { addFlat } from './flat.js'
import { addNested } from './nested.js'
import { Strip } from './strip.js'

const noColumns = new Problem('unwritable', 'the row has no columns, which Parquet cannot show')

function columnWriter(column: Column) {
  const field = fieldOf(column)
  const shape = shapeOf(field)
  const strips = shape.leaves.map((leaf) => new Strip(leaf))
  const stored = fieldReadAs(column) ? undefined : storedOf(column)
  function write(batch: Batch, rows: Rows, failRow: Fail): void {
    const fail: Fail = (row, problem) => failRow(row, problem.in(column.name))
    const vector = columnOf(batch, column.name)
    for (const strip of strips) strip.clear()
    if (shape.kind === 'leaf') {
      addFlat(strips[0], vector, stored, rows, batch.size, fail)
      return
    }
    const valueAt = jsReader(vector)
    for (const row of rows) {
      const problem = addNested(shape, valueAt(row), 0, strips)
      if (problem) fail(row, problem)
    }
  }
  return { field, strips, write }
}

/** Any thread turns batches into plain values. Dictionaries and compression need a whole row group, so they come later. */
export function parquetEncoder(
  columns: readonly Column[],
  options: { codec: CodecName; rowGroupSize: number },
): Encoder {
  const writers = columns.map(columnWriter)
  const strips = writers.flatMap((writer) => writer.strips)
  const schema = [{ name: 'schema', num_children: columns.length }, ...writers.flatMap(({ field }) => field.elements)]
  const assembler = new Assembler(
    schema,
    strips.map(({ leaf }) => leaf),
    options,
  )

  function encode(batch: Batch, rows: Rows, report: Fail): Uint8Array {
    const failed = new Set<number>()
    const fail: Fail = (row, problem) => {
      if (!failed.has(row)) report(row, problem)
      failed.add(row)
    }
    if (writers.length === 0) for (const row of rows) fail(row, noColumns)
    for (const { write } of writers) write(batch, rows, fail)
    if (failed.size === 0) return packStrips(rows.length, strips)
    // A row that fails in one column is already in those before it.
    return encode(
      batch,
      rows.filter((row) => !failed.has(row)),
      report,
    )
  }

  return {
    parallel: true,
    head: () => MAGIC,
    encode: (batch, fail) => encode(batch, batch.rows, fail),
    assemble: (packed) => assembler.add(packed),
    tail: () => assembler.end(),
  }
}
