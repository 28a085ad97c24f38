import { Fault } from '../component/errors.js'
import { type Chunk, recordTooLong } from '../component/format.js'
import type { Marks } from '../component/source.js'
import { joinBytes } from '../data/byte-writer.js'
import type { Executor } from './executor.js'
import { type Job, type Processed, processChunk, type Thrown } from './job.js'
import type { SourcePiece } from './open-source.js'
import { Scheduler } from './scheduler.js'

/** An unfinished record longer than this is decoded again only when it has doubled, which keeps the work linear. */
const LONG_RECORD_BYTES = 1 << 20

export interface Done<Value> {
  value: Value
  /** The line that the value's lines count from. */
  firstLine: number
  decodingMilliseconds: number
  bytesRead: number
  marks: Marks
  /** Settles once the value's bytes have been written. Until it does, their buffer is not used again. */
  inUse?: Promise<unknown>
}

/**
 * Runs a job over a source's pieces and gives the values in order. Chunks are cut by guessing, so each is checked
 * against the one before: if that left a record unfinished, the two are joined and the job is done again.
 */
export async function* execute<Value>(
  pieces: AsyncIterable<SourcePiece>,
  job: Job<Value>,
  { pool, buffers }: Executor,
  signal: AbortSignal,
): AsyncGenerator<Done<Value>> {
  const joiner = new Joiner(job)
  let bytesRead = 0
  for await (const { piece, result } of new Scheduler(job, pool).run(pieces, signal)) {
    bytesRead += piece.bytesRead ?? 0
    const done =
      'chunk' in piece ? joiner.accept(piece.chunk, result) : { ...(result as Processed<Value>), firstLine: 0 }
    const given: Done<Value> | undefined = done && { ...done, bytesRead, marks: piece }
    try {
      if (given) yield given
    } finally {
      if ('chunk' in piece) void Promise.resolve(given?.inUse).then(() => buffers.recycle(piece.chunk.bytes))
    }
    if (given) bytesRead = 0
  }
}

class Joiner<Value> {
  private line = 1
  /** The bytes of a record that earlier chunks left unfinished. */
  private unfinished: Uint8Array[] = []
  private unfinishedBytes = 0

  constructor(private readonly job: Job<Value>) {}

  accept(chunk: Chunk, guessed: Processed<Value> | Thrown): (Processed<Value> & { firstLine: number }) | undefined {
    const firstLine = chunk.firstLine ?? this.line
    if (this.unfinished.length === 0) return this.finish(chunk, guessed, firstLine)

    this.unfinished.push(joinBytes([chunk.bytes]))
    this.unfinishedBytes += chunk.bytes.length
    const triedBytes = this.unfinished[0].length
    const due = Math.min(2 * triedBytes, chunk.maxRecordBytes)
    if (triedBytes > LONG_RECORD_BYTES && this.unfinishedBytes <= due && !chunk.last) return undefined
    const joined = { ...chunk, bytes: joinBytes(this.unfinished) }
    return this.finish(joined, processChunk(this.job, joined), firstLine)
  }

  private finish(chunk: Chunk, result: Processed<Value> | Thrown, firstLine: number) {
    const placed = ({ message, details }: Thrown) =>
      new Fault(
        details.line === undefined ? message : `${chunk.source}:${firstLine + details.line}: ${message}`,
        details,
      )
    if (!('value' in result)) throw placed(result)
    this.unfinishedBytes = chunk.bytes.length - result.consumed
    this.unfinished = this.unfinishedBytes > 0 ? [chunk.bytes.slice(result.consumed)] : []
    // One byte may be the start of the line end.
    if (this.unfinishedBytes > chunk.maxRecordBytes + 1) throw placed(recordTooLong(chunk.maxRecordBytes, result.lines))
    this.line = firstLine + result.lines
    return { ...result, firstLine }
  }
}
