import type { Batch, Records } from './batch.js'
import type { Messages, Ranges } from './messages.js'
import { listedRows } from './sparse.js'
import type { Spans, Vector } from './vector.js'

const isSparse = (vector: Vector): boolean =>
  vector.kind === 'choice'
    ? vector.options.some(isSparse)
    : listedRows(vector.kind === 'numbers' ? (vector.spelled ?? vector) : vector) !== undefined

/** Numbers the rows `from` up to `to` from 0, with no copy of their bytes. */
class Trimming {
  /** Writers know neighbouring cells by their having the same bounds. */
  private readonly bounds = new Map<Int32Array, Int32Array>()

  constructor(
    private readonly from: number,
    private readonly to: number,
  ) {}

  part<T extends Uint8Array | Uint16Array | Int32Array | Float64Array>(array: T): T {
    return array.subarray(this.from, this.to) as T
  }

  columns(columns: Batch['columns']): Batch['columns'] {
    return new Map(Array.from(columns, ([name, vector]) => [name, this.vector(vector)]))
  }

  records(records: Records): Records {
    return records.kind === 'bytes' ? this.ranges(records) : { ...records, columns: this.columns(records.columns) }
  }

  messages({ places, parts, offsets, timestamps, keys, headers }: Messages): Messages {
    const numbers = { parts: this.part(parts), offsets: this.part(offsets), timestamps: this.part(timestamps) }
    return { places, ...numbers, keys: this.ranges(keys), headers: this.ranges(headers) }
  }

  private ranges<T extends Ranges>(ranges: T): T {
    return { ...ranges, bounds: ranges.bounds.subarray(2 * this.from, 2 * this.to) }
  }

  private spans(spans: Spans): Spans {
    const bounds = this.bounds.get(spans.bounds) ?? spans.bounds.subarray(this.from * spans.stride)
    this.bounds.set(spans.bounds, bounds)
    return { ...spans, bounds, nulls: spans.nulls && this.part(spans.nulls) }
  }

  private vector(vector: Vector): Vector {
    switch (vector.kind) {
      case 'spans':
        return this.spans(vector)
      case 'values':
        return { ...vector, values: vector.values.slice(this.from, this.to) }
      case 'choice':
        return { ...vector, picks: this.part(vector.picks), options: vector.options.map((each) => this.vector(each)) }
      case 'numbers':
        return {
          ...vector,
          nulls: this.part(vector.nulls),
          values: this.part(vector.values),
          scales: this.part(vector.scales),
          wide: vector.wide.slice(this.from, this.to),
          spelled: vector.spelled && this.spans(vector.spelled),
        }
    }
  }
}

/**
 * The same rows, in a batch that reaches only from the first of them to the last. Stages allocate by a batch's size,
 * which for a small slice of a large batch would be mostly waste. Where that gains little, it gives the batch itself.
 */
export function trim(batch: Batch): Batch {
  const { rows, columns, hidden, origin } = batch
  const [from, to] = [rows[0], rows[rows.length - 1] + 1]
  const isWorthIt = 2 * (to - from) < batch.size
  if (!isWorthIt || [...columns.values(), ...hidden.values()].some(isSparse)) return batch
  const trimming = new Trimming(from, to)
  return {
    size: to - from,
    rows: rows.map((row) => row - from),
    columns: trimming.columns(columns),
    hidden: trimming.columns(hidden),
    origin: {
      ...origin,
      turns: origin.turns && trimming.part(origin.turns),
      lines: trimming.part(origin.lines),
      records: trimming.records(origin.records),
      messages: origin.messages && trimming.messages(origin.messages),
    },
  }
}
