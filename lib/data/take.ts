import type { Batch, Records } from './batch.js'
import { ByteWriter, joinBytes, viewOf } from './byte-writer.js'
import { type Messages, NULL_BOUND, type Ranges } from './messages.js'
import { allRows } from './rows.js'
import { slotOf } from './sparse.js'
import type { Vector } from './vector.js'

/**
 * Copies rows into a batch of their own, in the given order and with repeats. A stage that keeps rows takes them
 * first, or one row would pin a whole chunk.
 */
export function take(batch: Batch, rows: Int32Array): Batch {
  const { origin } = batch
  const { sources } = origin
  const records: Records =
    origin.records.kind === 'bytes'
      ? { ...origin.records, ...takeRanges(origin.records, rows, { stride: 2, offset: 0, lead: 0 }) }
      : { kind: 'columns', columns: takeColumns(origin.records.columns, rows) }
  return {
    size: rows.length,
    rows: allRows(rows.length),
    columns: takeColumns(batch.columns, rows),
    hidden: takeColumns(batch.hidden, rows),
    origin: {
      ...origin,
      sources: sources && Array.from(rows, (row) => sources[row]),
      turns: origin.turns && pick(origin.turns, rows),
      lines: pick(origin.lines, rows),
      records,
      messages: origin.messages && takeMessages(origin.messages, rows),
    },
    ...(batch.tombstones && { tombstones: true }),
  }
}

function takeMessages({ places, parts, offsets, timestamps, keys, headers }: Messages, rows: Int32Array): Messages {
  const taken = (ranges: Ranges) => {
    const { bytes, bounds } = takeRanges(ranges, rows, { stride: 2, offset: 0, lead: 0 })
    for (let i = 0; i < rows.length; i++) {
      if (ranges.bounds[2 * rows[i]] === NULL_BOUND) bounds.fill(NULL_BOUND, 2 * i, 2 * i + 2)
    }
    return { bytes, bounds }
  }
  const numbers = { parts: pick(parts, rows), offsets: pick(offsets, rows), timestamps: pick(timestamps, rows) }
  return { places, ...numbers, keys: taken(keys), headers: taken(headers) }
}

const takeColumns = (columns: Batch['columns'], rows: Int32Array) =>
  new Map(Array.from(columns, ([name, vector]) => [name, takeVector(vector, rows)]))

function pick<T extends Uint8Array | Uint16Array | Int32Array | Float64Array>(from: T, rows: Int32Array): T {
  const picked = new (from.constructor as new (length: number) => T)(from.length > 0 ? rows.length : 0)
  for (let i = 0; i < picked.length; i++) picked[i] = from[rows[i]]
  return picked
}

/** Copies some cells into a vector of their own. That of `rows[i]` is then at `i`. */
export function takeVector(vector: Vector, rows: Int32Array): Vector {
  switch (vector.kind) {
    case 'spans': {
      const { stride, offset, sparse } = vector
      const ranges = takeRanges(vector, sparse ? rows.map((row) => slotOf(sparse, row)) : rows, {
        stride,
        offset,
        lead: 1,
      })
      return {
        ...vector,
        ...ranges,
        stride: 2,
        offset: 0,
        sparse: undefined,
        nulls: vector.nulls && pick(vector.nulls, rows),
      }
    }
    case 'numbers':
      return {
        ...vector,
        nulls: pick(vector.nulls, rows),
        values: pick(vector.values, rows),
        scales: pick(vector.scales, rows),
        wide: vector.wide.length > 0 ? Array.from(rows, (row) => vector.wide[row]) : [],
        spelled: undefined,
      }
    case 'values':
      return { ...vector, values: Array.from(rows, (row) => vector.values[row]) }
    case 'choice':
      return { ...vector, picks: pick(vector.picks, rows), options: vector.options.map((v) => takeVector(v, rows)) }
  }
}

interface Spacing {
  stride: number
  offset: number
  /** How far before a range its first bound lies. */
  lead: number
}

function takeRanges(ranges: Ranges, rows: Int32Array, spacing: Spacing): Ranges {
  const out = new ByteWriter(256)
  const bounds = new Int32Array(2 * rows.length)
  copyRanges(ranges, rows, spacing, out, bounds)
  return { bytes: joinBytes([out.bytes.subarray(0, out.length)]), bounds }
}

function copyRanges({ bytes, bounds }: Ranges, rows: Int32Array, spacing: Spacing, out: ByteWriter, taken: Int32Array) {
  const { stride, offset, lead } = spacing
  const view = viewOf(bytes)
  for (let i = 0; i < rows.length; i++) {
    const start = bounds[rows[i] * stride + offset] + lead
    const end = Math.max(start, bounds[rows[i] * stride + offset + 1])
    out.reserve(end - start)
    taken[2 * i] = out.length - lead
    out.copy(bytes, view, start, end)
    taken[2 * i + 1] = out.length
  }
}
