import type { BuiltIn } from '../catalog.js'
import { Fault, type FaultDetails } from '../component/errors.js'
import {
  type Chunk,
  type Decoded,
  type DecodedChunk,
  type Format,
  type RecordFormat,
  recordTooLong,
} from '../component/format.js'
import { joinBytes } from '../data/byte-writer.js'
import { withScratch } from '../data/scratch.js'
import type { Wiring } from '../plan/node.js'
import type { Facts } from '../plan/setting.js'
import type { CensusForm } from './census.js'
import { roomAfter } from './chunks.js'

export type Decoder = Format | RecordFormat

/** Something to do to each piece of a source. It has no side effects. */
export interface Job<Value> {
  format: Decoder | undefined
  process(decoded: Decoded & Pick<DecodedChunk, 'following'>): Value
  /** Its value refers to the batch, so it gets a copy of the chunk and fresh arrays. */
  keepsBatch: boolean
  /** How a worker makes the same job. Without it, the job stays on the main thread. */
  order?: Order
}

export type Order = { format: BuiltIn } & (
  | { kind: 'segment'; wirings: Wiring[]; facts: Facts }
  | { kind: 'census'; form: CensusForm }
)

export interface Processed<Value> extends Pick<DecodedChunk, 'consumed' | 'lines'> {
  value: Value
  decodingMilliseconds: number
}

/** A throw counts only if its chunk turns out to have been cut rightly, so it travels as data until that is known. */
export interface Thrown {
  message: string
  details: FaultDetails
}

function refuseLongRecords({ batch, bad = [], consumed }: DecodedChunk, { maxRecordBytes }: Chunk): void {
  const { records, lines } = batch.origin
  if (consumed <= maxRecordBytes || records.kind !== 'bytes') return
  const row = batch.rows.find((row) => records.bounds[2 * row + 1] - records.bounds[2 * row] > maxRecordBytes)
  const line = bad.find(({ record }) => Buffer.byteLength(record) > maxRecordBytes)?.line ?? Number.POSITIVE_INFINITY
  const first = row === undefined ? line : Math.min(lines[row], line)
  if (Number.isFinite(first)) throw recordTooLong(maxRecordBytes, first)
}

/** The one way in which a chunk is processed, on the main thread and on workers alike. */
export function processChunk<Value>(job: Job<Value>, chunk: Chunk): Processed<Value> | Thrown {
  function work(bytes: Uint8Array): Processed<Value> {
    const started = performance.now()
    const decoded = (job.format as Decoder).reading.decode({ ...chunk, bytes })
    const decodingMilliseconds = performance.now() - started
    refuseLongRecords(decoded, chunk)
    return { value: job.process(decoded), consumed: decoded.consumed, lines: decoded.lines, decodingMilliseconds }
  }
  try {
    return job.keepsBatch
      ? work(joinBytes([chunk.bytes]))
      : withScratch(() => work(chunk.bytes), roomAfter(chunk.bytes))
  } catch (thrown) {
    const { message, details } = Fault.of(thrown)
    return { message, details }
  }
}
