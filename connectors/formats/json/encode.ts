import { messageOf } from '../../../lib/component/errors.js'
import type { EncodedRecords, Encoder } from '../../../lib/component/format.js'
import type { Schema } from '../../../lib/component/schema.js'
import type { Batch } from '../../../lib/data/batch.js'
import { ByteWriter, viewOf } from '../../../lib/data/byte-writer.js'
import { COMMA, LF } from '../../../lib/data/json-scan.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { rowsMarked } from '../../../lib/data/rows.js'
import { allocate } from '../../../lib/data/scratch.js'
import type { Rows, Vector } from '../../../lib/data/vector.js'
import { copyOnOneLine } from './copy.js'
import { asStored, fieldFor } from './fields.js'
import { closeObject } from './objects.js'
import { type JsonRecords, keyOf, Rewriter } from './rewrite.js'
import { rowWriter } from './unrolled.js'

const out = new ByteWriter()

type WriteRecord = (row: number) => void

/** What follows each record. */
type Ending = 'line' | 'item' | 'nothing'

function recordCopier({ bytes, bounds, json }: JsonRecords, ending: Ending): WriteRecord {
  const view = viewOf(bytes)
  if (ending === 'line' && !json.oneLine) {
    return (row) => copyOnOneLine(out, bytes, view, bounds[2 * row], bounds[2 * row + 1])
  }
  return (row) => {
    out.reserve(bounds[2 * row + 1] - bounds[2 * row])
    out.copy(bytes, view, bounds[2 * row], bounds[2 * row + 1])
  }
}

function writeRecords(rows: Rows, write: WriteRecord, ending: Ending, bounds: Int32Array, fail: Fail): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const start = out.length
    try {
      write(row)
    } catch (error) {
      out.length = start
      fail(row, new Problem('unwritable', `a value has no JSON form: ${messageOf(error)}`))
      continue
    }
    bounds[2 * row] = start
    bounds[2 * row + 1] = out.length
    out.reserve(2)
    if (ending === 'item') out.byte(COMMA)
    if (ending !== 'nothing') out.byte(LF)
  }
}

/** Writes the rows of one schema as objects. */
class ObjectWriter {
  private readonly ranks: ReadonlyMap<string, number>

  constructor(private readonly schema: Schema) {
    this.ranks = new Map(schema.columns.map(({ name }, rank) => [name, rank]))
  }

  /** The records of a batch that came as JSON, unless a stage has set the order of their fields. */
  private recordsOf({ origin: { records } }: Batch): JsonRecords | undefined {
    return this.schema.recordOrder && records.kind === 'bytes' && records.json ? (records as JsonRecords) : undefined
  }

  /** The records of a batch in which no stage has touched any field. */
  untouched(batch: Batch): JsonRecords | undefined {
    const records = this.recordsOf(batch)
    if (records?.json.keys !== batch.columns.size) return undefined
    for (const [name, vector] of batch.columns) if (keyOf(vector, records) !== name) return undefined
    return records
  }

  /** Appends the rows to `out`, and gives each one's bounds there. */
  write(batch: Batch, ending: Ending, fail: Fail): Int32Array {
    const untouched = this.untouched(batch)
    const { columns, rows } = untouched ? batch : this.stored(batch, fail)
    const write = untouched ? recordCopier(untouched, ending) : this.writerOf(columns, this.recordsOf(batch), ending)
    const bounds = allocate(Int32Array, 2 * batch.size).fill(0)
    writeRecords(rows, write, ending, bounds, fail)
    return bounds
  }

  private stored({ columns, rows, size }: Batch, fail: Fail) {
    let failed: Uint8Array | undefined
    const stored = new Map<string, Vector>()
    for (const [name, vector] of columns) {
      const failInColumn: Fail = (row, problem) => {
        failed ??= new Uint8Array(size)
        failed[row] = 1
        fail(row, problem.in(name))
      }
      const column = this.schema.columns[this.ranks.get(name) ?? this.ranks.size]
      stored.set(name, asStored(vector, column?.stored, rows, size, failInColumn))
    }
    return { columns: stored, rows: failed ? rowsMarked(rows, failed, 0) : rows }
  }

  private writerOf(columns: Batch['columns'], records: JsonRecords | undefined, ending: Ending): WriteRecord {
    if (!records) {
      const writeRow = rowWriter(
        out,
        Array.from(columns, ([name, vector]) => fieldFor(name, vector)),
      )
      return (row) => {
        const start = out.length
        writeRow(row)
        closeObject(out, start)
      }
    }
    const rank = (name: string) => this.ranks.get(name) ?? this.ranks.size
    const rewriter = new Rewriter(records, columns, rank)
    const copy = recordCopier(records, ending)
    return (row) => {
      const start = out.length
      if (rewriter.write(out, row)) return closeObject(out, start)
      out.length = start
      copy(row)
    }
  }
}

function encodeRecords(writer: ObjectWriter, batch: Batch, fail: Fail): EncodedRecords {
  const untouched = writer.untouched(batch)
  if (untouched) return { bytes: untouched.bytes, bounds: untouched.bounds }
  out.length = 0
  const bounds = writer.write(batch, 'nothing', fail)
  return { bytes: out.take(), bounds }
}

export function linesEncoder(schema: Schema): Encoder {
  const writer = new ObjectWriter(schema)
  return {
    parallel: true,
    endOfRow: (encoded, start) => encoded.indexOf(0x0a, start) + 1,
    encode(batch, fail) {
      out.length = 0
      writer.write(batch, 'line', fail)
      return out.take()
    },
    encodeRecords: (batch, fail) => encodeRecords(writer, batch, fail),
  }
}

/** Puts each record on a line of its own, between the brackets. */
export function arrayEncoder(schema: Schema): Encoder {
  const writer = new ObjectWriter(schema)
  return {
    parallel: true,
    head: () => Buffer.from('['),
    separator: Buffer.from(','),
    tail: () => Buffer.from('\n]\n'),
    encode(batch, fail) {
      out.length = 0
      out.text('\n')
      writer.write(batch, 'item', fail)
      out.length = Math.max(0, out.length - ',\n'.length)
      return out.take()
    },
    encodeRecords: (batch, fail) => encodeRecords(writer, batch, fail),
  }
}
