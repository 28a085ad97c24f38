import type { Decoded } from '../../../../lib/component/format.js'
import { noColumns } from '../../../../lib/data/batch.js'
import { bufferOf } from '../../../../lib/data/convert.js'
import { Problem } from '../../../../lib/data/problem.js'
import { allRows } from '../../../../lib/data/rows.js'
import { allocate } from '../../../../lib/data/scratch.js'
import type { AvroSchema } from '../schema/schema.js'
import { asRead } from './as-read.js'
import { Cursor } from './binary.js'
import { cellReaderOf } from './read-cells.js'
import { filling } from './read-spans.js'
import { recordReaderOf } from './record-reader.js'
import { resolve } from './resolve.js'
import { countRecords, type Guard, type Runs, readRuns } from './runs.js'

export interface Reading {
  writer: AvroSchema
  reader?: AvroSchema
  /** The name of the input, for the batch's origin. */
  source: string
}

/** Records that were written here a moment ago, unless they had a problem and were left empty. */
const trusting: Guard = {
  room: () => Number.POSITIVE_INFINITY,
  damaged(damage, { problems, row }) {
    if (!problems.has(row)) problems.set(row, new Problem('bad_avro', damage.message))
  },
}

/** Decodes runs of records into one batch, whose lines number them from 0. `room` is what the guard's has come to. */
export function decodeRuns(given: Runs, { writer, reader, source }: Reading, guard: Guard): Decoded & { room: number } {
  const schema = reader ?? writer
  const resolved = schema.text === writer.text ? undefined : resolve(given, writer, schema, guard)
  const runs = resolved ?? given
  const { fields } = schema
  const [size, stride] = [countRecords(runs), fields.length + 1]

  const cursor = new Cursor(runs.bytes)
  for (const [row, problem] of resolved?.problems ?? []) cursor.problems.set(row, problem)
  const vectors = fields.map((field) => cellReaderOf(field).create(field, size))
  const edges = allocate(Int32Array, size * stride)
  const readRecords = recordReaderOf(schema)
  filling(cursor, vectors, () =>
    readRuns(cursor, runs, resolved ? trusting : guard, (end) => readRecords(cursor, vectors, edges, end)),
  )

  const records = { bytes: runs.bytes, edges, stride }
  for (const [field, { shape }] of fields.entries()) asRead.set(vectors[field], { records, field, shape })

  function recordAt(row: number): string {
    const bounds = given.counts ? resolved?.originals : given.bounds
    const [start, end] = bounds
      ? [bounds[2 * row], bounds[2 * row + 1]]
      : [edges[row * stride], edges[row * stride + stride - 1]]
    return bufferOf(given.bytes).toString('base64', start, end)
  }
  const { problems } = cursor
  const bad = Array.from(problems, ([line, problem]) => ({ line, problem, record: recordAt(line) }))
  const lines = allRows(size)
  const rows = bad.length > 0 ? lines.filter((row) => !problems.has(row)) : lines
  const columns = new Map(fields.map(({ column }, i) => [column, vectors[i]]))
  const origin = { source, firstLine: 0, lines, records: { kind: 'columns', columns } } as const
  return {
    batch: { size, rows, columns, hidden: noColumns, origin },
    bad: bad.sort((a, b) => a.line - b.line),
    room: (resolved ?? cursor).room,
  }
}

/** A datum stands alone, so damage to it is a bad record. Its values may take a generous multiple of its size. */
const datumGuard: Guard = {
  room: (length) => (1 << 14) + 512 * length,
  damaged: (damage, { problems, row }) => void problems.set(row, new Problem('bad_avro', damage.message)),
}

/**
 * Decodes single datums, such as the values of a topic. Datum `i` lies from `bounds[2 * i]` up to `bounds[2 * i + 1]`,
 * and becomes row `i` or a bad record on line `i`. The batch refers to `bytes`.
 */
export function decodeDatums(bytes: Uint8Array, bounds: Int32Array, reading: Reading): Decoded {
  const { batch, bad } = decodeRuns({ bytes, bounds }, reading, datumGuard)
  return { batch, bad }
}
