import { type Envelope, TestRecord } from '../connectors/stream/test-records.js'
import type { Row as AnyRow } from './data/objects.js'

/** A sink that keeps what it gets. */
export interface Collected<Row> {
  (rows: Row[]): Promise<void>
  readonly rows: Row[]
}

/** Stands in for a sink under `run({ replace })`. */
export function collect<Row = AnyRow>(): Collected<Row> {
  const rows: Row[] = []
  return Object.assign(async (some: Row[]) => void rows.push(...some), { rows })
}

/** A topic's record, for an array that stands in for a source under `run({ replace })`. A null value is a deletion. */
export const record = (value: object | null, envelope: Envelope = {}): object => new TestRecord(value, envelope)
