import type { Host } from '../../lib/component/host.js'
import type { Schema } from '../../lib/component/schema.js'
import type { Feed, Piece } from '../../lib/component/source.js'
import { Bell, unlessAborted, whenAborted } from '../../lib/component/waiting.js'
import { joinBytes } from '../../lib/data/byte-writer.js'
import { keyOf } from './client/partitions.js'
import type { Consumer, Fetched, GroupCommit, Part, Position } from './client/types.js'
import { indexRecords } from './codec/index-records.js'
import { Pace } from './pace.js'
import { fieldsIn, metadataOf } from './proven.js'
import type { ValueReading } from './reading.js'
import { ignoreLoss, type SharedTransaction } from './transaction.js'
import type { TopicLayout } from './values/decoder.js'

/** How far each partition has been read in one term. */
export type Positions = ReadonlyMap<string, Position>

function advanced(positions: Positions, parts: readonly Part[]): Positions {
  const [{ term } = { term: undefined }] = positions.values()
  const next = new Map(term === parts[0]?.term ? positions : [])
  for (const part of parts)
    next.set(keyOf(part), { topic: part.topic, partition: part.partition, next: part.next, term: part.term })
  return next
}

/** The parts of a piece, up to and including one of its records. */
function partsThrough(bytes: Uint8Array, parts: readonly Part[], record: number): Part[] {
  const index = indexRecords(bytes, parts)
  const last = index.parts[record]
  return record < 0 ? [] : [...parts.slice(0, last), { ...parts[last], next: index.offsets[record] + 1 }]
}

export interface TopicFeedParts {
  consumer: Consumer
  reading: ValueReading
  newest(): Promise<Fetched[]>
  hidden: Schema['hidden']
  endless: boolean
  resumes: boolean
  transaction: SharedTransaction | undefined
  host: Host
}

/** A consumer as the engine sees it: pieces with positions, and a checkpoint before any partition is given up. */
export class TopicFeed implements Feed {
  readonly schema: Schema | undefined
  readonly hidden: Schema['hidden']
  readonly open: boolean | undefined
  readonly endless: boolean
  readonly resumes: boolean
  private readonly consumer: Consumer
  private metadata = metadataOf([])
  private wasRefused = false

  constructor(private readonly parts: TopicFeedParts) {
    this.consumer = parts.consumer
    this.schema = parts.reading.schema
    this.open = parts.reading.open
    this.hidden = parts.hidden
    this.endless = parts.endless
    this.resumes = parts.resumes
  }

  get isReady(): boolean {
    return this.consumer.isJoined
  }

  lag() {
    return this.consumer.lag()
  }

  async sample(): Promise<Piece[]> {
    const pieces: Piece[] = []
    for (const { bytes, parts } of await this.parts.newest()) pieces.push(await this.pieceOf(bytes, parts))
    return pieces
  }

  async proven(): Promise<string[]> {
    return (await this.consumer.committedMetadata()).flatMap(fieldsIn)
  }

  async start(fields: string[], signal: AbortSignal): Promise<void> {
    this.metadata = metadataOf(fields)
    whenAborted(signal, () => this.consumer.stopReading())
    await this.consumer.start(this.metadata)
  }

  async *read(signal: AbortSignal): AsyncGenerator<Piece> {
    whenAborted(signal, () => this.consumer.stopReading())
    // Under `stop: end`, a last commit that is refused means that some records are to be read again.
    do {
      yield* this.pieces()
      const checkpointed = new Bell()
      const rung = checkpointed.rung()
      this.wasRefused = false
      yield { objects: [], checkpoint: 'last', onDone: () => checkpointed.ring() }
      await unlessAborted(rung, signal)
    } while (this.wasRefused && !signal.aborted)
  }

  holds(positions: unknown): boolean {
    const [any] = (positions as Positions).values()
    return !any || this.consumer.holds(any)
  }

  async commit(positions: unknown): Promise<void> {
    const { transaction, host } = this.parts
    const producer = transaction?.producer
    const through = producer && ((offsets: GroupCommit) => producer.commit(offsets))
    if (await this.consumer.commit([...(positions as Positions).values()], this.metadata, through).catch(ignoreLoss))
      return
    host.log('warn', 'a commit was refused, and its records will be read again')
    this.wasRefused = true
    await producer?.abort()
    this.consumer.rewind()
  }

  close(): Promise<void> {
    return this.consumer.close()
  }

  async *pieces(pace = new Pace()): AsyncGenerator<Piece> {
    let positions: Positions = new Map()
    for await (const item of this.consumer) {
      if (item.kind === 'lost') this.parts.host.log('warn', 'the partitions were lost', { reason: item.reason })
      if (item.kind !== 'records') {
        yield { objects: [], checkpoint: 'urgent', onDone: item.kind === 'revoke' ? item.acknowledge : undefined }
        continue
      }
      let bytesRead = item.bytes.length
      for (const { parts, isLast } of pace.piecesOf(item.parts)) {
        if (!parts.every((part) => this.consumer.holds(part))) break
        // A chunk's buffer is reused once it has gone through, so only the last piece of a fetch may have it.
        const bytes = isLast ? item.bytes : joinBytes([item.bytes])
        const before = positions
        positions = advanced(before, parts)
        yield {
          ...(await this.pieceOf(bytes, parts)),
          bytesRead,
          position: positions,
          positionAfter: (record) => advanced(before, partsThrough(bytes, parts, record)),
          onDone: (milliseconds) => pace.learn(parts, milliseconds),
        }
        bytesRead = 0
      }
    }
  }

  private async pieceOf(bytes: Uint8Array, parts: Part[]): Promise<Piece> {
    const layout: TopicLayout = { parts, values: await this.parts.reading.layoutFor({ bytes, parts }) }
    return { chunk: { bytes, layout, source: parts[0]?.topic, last: false, maxRecordBytes: Number.POSITIVE_INFINITY } }
  }
}
