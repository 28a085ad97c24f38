import type { Encoder } from '../../../../lib/component/format.js'
import type { Column } from '../../../../lib/component/schema.js'
import { type Batch, columnOf } from '../../../../lib/data/batch.js'
import { type Fail, Problem } from '../../../../lib/data/problem.js'
import { jsReader } from '../../../../lib/data/read.js'
import { sameCellsIn } from '../../../../lib/data/repeats.js'
import type { Rows, Vector } from '../../../../lib/data/vector.js'
import type { CodecName } from '../codecs.js'
import { shapeOf } from '../shape.js'
import { Assembler, MAGIC } from './assembler.js'
import { takesDictionary } from './dictionary.js'
import { fieldOf, fieldReadAs, storedOf } from './fields.js'
import { addFlat } from './flat.js'
import { addNested } from './nested.js'
import { type Piece, packPieces } from './piece.js'
import { withRepeats } from './repeated.js'
import { Strip } from './strip.js'

const noColumns = new Problem('unwritable', 'the row has no columns, which Parquet cannot show')

function columnWriter(column: Column) {
  const field = fieldOf(column)
  const shape = shapeOf(field)
  const strips = shape.leaves.map((leaf) => new Strip(leaf))
  const stored = fieldReadAs(column) ? undefined : storedOf(column)

  /** Gives nothing if few cells repeat, or if one fails, since each row that has it must be told. */
  function writeOnceEach(vector: Vector, rows: Rows, size: number): Piece | undefined {
    const [strip] = strips
    const repeats = takesDictionary(strip.leaf.width) ? sameCellsIn(vector, rows) : undefined
    if (!repeats) return undefined
    let isSound = true
    strip.clear()
    addFlat(strip, vector, stored, repeats.firsts, size, () => {
      isSound = false
    })
    return isSound ? withRepeats(strip.piece, repeats, strip.leaf.width) : undefined
  }

  function write(batch: Batch, rows: Rows, failRow: Fail): Piece[] {
    const fail: Fail = (row, problem) => failRow(row, problem.in(column.name))
    const vector = columnOf(batch, column.name)
    const repeated = shape.kind === 'leaf' && writeOnceEach(vector, rows, batch.size)
    if (repeated) return [repeated]
    for (const strip of strips) strip.clear()
    if (shape.kind === 'leaf') addFlat(strips[0], vector, stored, rows, batch.size, fail)
    else {
      const valueAt = jsReader(vector)
      for (const row of rows) {
        const problem = addNested(shape, valueAt(row), 0, strips)
        if (problem) fail(row, problem)
      }
    }
    return strips.map(({ piece }) => piece)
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
    const pieces = writers.flatMap(({ write }) => write(batch, rows, fail))
    if (failed.size === 0) return packPieces(rows.length, pieces)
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
