import { messageColumns } from '../../lib/component/schema.js'
import type { Feed, Piece } from '../../lib/component/source.js'
import { ByteWriter } from '../../lib/data/byte-writer.js'
import { writeHeaders } from '../../lib/data/headers.js'
import { formatJson } from '../../lib/data/json.js'
import { type Messages, NULL_BOUND, type Ranges } from '../../lib/data/messages.js'
import { batchOfObjects } from '../../lib/data/objects.js'

export interface Envelope {
  key?: string | null
  /** A list of pairs lets names repeat. */
  headers?: Record<string, string | null> | [name: string, value: string | null][]
  topic?: string
  partition?: number
  timestamp?: Date
}

/** A row with what a topic's record has besides. A null value is a deletion. */
export class TestRecord {
  constructor(
    readonly value: object | null,
    readonly envelope: Envelope,
  ) {}
}

/** One range, of what `write` appends, or null. */
function rangeOf(write: ((out: ByteWriter) => void) | undefined): Ranges {
  const out = new ByteWriter(64)
  write?.(out)
  return { bounds: write ? Int32Array.of(0, out.length) : Int32Array.of(NULL_BOUND, NULL_BOUND), bytes: out.take() }
}

function pieceOf({ value, envelope }: TestRecord, offset: number): Piece {
  const { key, headers = [], topic = 'test', partition = 0, timestamp } = envelope
  const messages: Messages = {
    places: [{ topic, partition }],
    parts: Int32Array.of(0),
    offsets: Float64Array.of(offset),
    timestamps: Float64Array.of(timestamp?.getTime() ?? -1),
    keys: rangeOf(typeof key === 'string' ? (out) => out.text(key) : undefined),
    headers: rangeOf((out) => writeHeaders(out, Array.isArray(headers) ? headers : Object.entries(headers))),
  }
  const batch = batchOfObjects([value ?? {}], topic, offset + 1)
  const records = { kind: 'bytes', ...rangeOf((out) => out.text(formatJson(value))) } as const
  return { batch: { ...batch, origin: { ...batch.origin, records, messages }, ...(!value && { tombstones: true }) } }
}

/** Stands in for a topic. */
export function feedOfRecords(items: readonly object[]): Feed {
  const records = items.map((item) => (item instanceof TestRecord ? item : new TestRecord(item, {})))
  return { hidden: messageColumns('text'), rereadable: true, read: () => records.map(pieceOf) }
}
