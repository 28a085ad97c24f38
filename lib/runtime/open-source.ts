import { inspect } from 'node:util'
import { Fault } from '../component/errors.js'
import type { Chunk, Decoded, Format } from '../component/format.js'
import type { Host } from '../component/host.js'
import { decodePiled, pileUp } from '../component/object-pile.js'
import type { Feed, Marks, Piece } from '../component/source.js'
import { QUIET_MILLISECONDS, settlesWithin, whenAborted } from '../component/waiting.js'
import { joinBytes } from '../data/byte-writer.js'
import { type Declarations, inOrder } from '../data/declared/declared.js'
import type { SourceStage } from '../plan/stage.js'
import { openByteFeed } from './byte-feed.js'
import type { ChunkBuffers } from './chunks.js'

/** A pipe that trickles is never quiet, so the wait for its sample has a limit too. */
const LONGEST_SAMPLING_MILLISECONDS = 3 * QUIET_MILLISECONDS

export type SourcePiece = (Decoded | { chunk: Chunk }) & Marks

/** A source of one's own may be plain JavaScript, which no compiler has checked. */
function checkShape(piece: Piece, stage: string): void {
  const { objects, piled, batch, chunk } = Object(piece)
  if (Array.isArray(objects) || typeof (piled ?? batch ?? chunk) === 'object') return
  const shown = inspect(piece, {
    depth: 0,
    maxArrayLength: 3,
    maxStringLength: 40,
    breakLength: Number.POSITIVE_INFINITY,
  })
  throw new Fault(`its read() gave ${shown}`, {
    stage,
    hint: 'Yield { objects: [row, …] }, with the rows in an array.',
  })
}

/** A source during a run. It can be looked at any number of times, and then read once from its start. */
export class OpenSource {
  /** The one reading of a feed that cannot start over, and the pieces that looking has taken from it. */
  private once?: { iterator: AsyncIterator<SourcePiece>; kept: Promise<IteratorResult<SourcePiece>>[] }
  /** How many pieces a pipe's sample has, once the pipe has fallen quiet. */
  private sampledPieces = Number.POSITIVE_INFINITY

  private readonly stopping = new AbortController()

  private constructor(
    readonly stage: SourceStage,
    readonly feed: Feed,
    /** What it reads, in terms that a sink's target can be compared with. */
    readonly identities: readonly (string | undefined)[],
    stopReading: AbortSignal,
  ) {
    whenAborted(stopReading, () => this.stop())
  }

  /** Aborted once nothing more is to be read. */
  get stopped(): AbortSignal {
    return this.stopping.signal
  }

  stop(): void {
    this.stopping.abort()
  }

  /** `signal` ends the reading, which for an endless flow comes before the teardown. */
  static async open(stage: SourceStage, host: Host, buffers: ChunkBuffers, signal: AbortSignal): Promise<OpenSource> {
    const { definition, options, format } = stage
    if (definition.carries !== 'bytes') return new OpenSource(stage, await definition.open(options, host), [], signal)
    const inputs = await definition.open(options, host)
    const { definition: codec, options: formatOptions } = format as NonNullable<typeof format>
    const feed = await openByteFeed(inputs, {
      format: codec as Format,
      formatOptions,
      encoding: options.encoding as string | undefined,
      maxRecordBytes: options.maxRecordBytes as number,
      declared: inOrder(options.columns as Declarations).map(([name]) => name),
      buffers,
      host,
    })
    const identities = inputs.map(({ identity }) => identity)
    return new OpenSource(stage, feed, identities, signal)
  }

  /**
   * The first pieces, for as long as the caller wants them. Once `hasRows` is true it also ends if a pipe falls quiet,
   * and sets `cutShort`.
   */
  async *look(state: { hasRows: boolean; cutShort: boolean }): AsyncGenerator<SourcePiece> {
    if (this.feed.rereadable) return yield* this.pieces()
    if (this.feed.sample) {
      state.cutShort = true
      return yield* this.pieces(await this.feed.sample())
    }
    this.once ??= { iterator: this.pieces(), kept: [] }
    const { iterator, kept } = this.once
    let patience = LONGEST_SAMPLING_MILLISECONDS
    for (let index = 0; index < this.sampledPieces; index++) {
      kept[index] ??= iterator.next()
      // Binding never waits long for an endless source, but nothing can be settled about a pipe before its first row.
      while (!state.hasRows && !this.feed.endless && !(await settlesWithin(kept[index], QUIET_MILLISECONDS))) {}
      const started = performance.now()
      if (!(await settlesWithin(kept[index], Math.max(1, Math.min(patience, QUIET_MILLISECONDS))))) {
        this.sampledPieces = index
        break
      }
      patience -= performance.now() - started
      const { done, value } = await kept[index]
      if (done) return
      // The buffer is kept for the real reading.
      yield 'chunk' in value ? { ...value, chunk: { ...value.chunk, bytes: joinBytes([value.chunk.bytes]) } } : value
    }
    state.cutShort = true
  }

  async *read(): AsyncGenerator<SourcePiece> {
    if (!this.once) return yield* this.pieces()
    const { iterator, kept } = this.once
    for (
      let next = await (kept.shift() ?? iterator.next());
      !next.done;
      next = await (kept.shift() ?? iterator.next())
    ) {
      yield next.value
    }
  }

  async close(): Promise<void> {
    await this.feed.close?.()
    // A feed that is waiting for more ends in its own time, through its signal.
    this.once?.iterator.return?.().catch(() => {})
  }

  private async *pieces(from: ReturnType<Feed['read']> = this.feed.read(this.stopped)): AsyncGenerator<SourcePiece> {
    let line = 1
    for await (const piece of from) {
      checkShape(piece, this.stage.id)
      if ('objects' in piece || 'piled' in piece) {
        const piled = 'piled' in piece ? piece.piled : pileUp(piece.objects)
        yield { ...piece, ...decodePiled(piled, this.stage.id, line) }
        line += piled.size
      } else yield piece
    }
  }
}
