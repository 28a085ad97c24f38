import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import type { Schema } from '../../lib/component/schema.js'
import type { Feed, Piece } from '../../lib/component/source.js'
import { Bell, unlessAborted, whenAborted } from '../../lib/component/waiting.js'
import { joinBytes } from '../../lib/data/byte-writer.js'
import { keyOf } from './client/partitions.js'
import {
  type Consumer,
  type Fetched,
  type GroupCommit,
  type Part,
  type Position,
  TransactionLost,
} from './client/types.js'
import { indexRecords } from './codec/index-records.js'
import { Pace } from './pace.js'
import { fieldsIn, metadataOf } from './proven.js'
import type { ValueReading } from './reading.js'
import { StoredOffsets } from './stored-offsets.js'
import type { SharedTransaction } from './transaction.js'
import type { TopicLayout } from './values/decoder.js'

/** How far each partition has been read in one term. */
export type Positions = ReadonlyMap<string, Position>

function advanced(positions: Positions, parts: readonly Part[]): Positions {
  if (parts.length === 0) return positions
  const [{ term } = { term: undefined }] = positions.values()
  const next = new Map(term === parts[0].term ? positions : [])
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
  group: string | undefined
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
  private handedOut: Positions | undefined
  private committed: Positions | undefined
  /** How far the last transaction that was lost had come. */
  private lost: Positions = new Map()
  private isReading = true
  /** Under exactly-once, where the sinks are in a database. */
  private stored: StoredOffsets | undefined

  constructor(private readonly parts: TopicFeedParts) {
    this.consumer = parts.consumer
    this.schema = parts.reading.schema
    this.open = parts.reading.open
    this.hidden = parts.hidden
    this.endless = parts.endless
    this.resumes = Boolean(parts.group)
  }

  get isReady(): boolean {
    return this.consumer.isJoined
  }

  get failed(): AbortSignal {
    return this.consumer.failed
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
    whenAborted(signal, () => this.stopReading())
    const { transaction, group, host } = this.parts
    const [database] = host.writtenDatabases()
    if (transaction && group && database) this.stored = new StoredOffsets(database, this.consumer.clusterId, group)
    await this.stored?.create()
    await this.consumer.start(this.metadata, this.stored)
  }

  async *read(signal: AbortSignal): AsyncGenerator<Piece> {
    whenAborted(signal, () => this.stopReading())
    do {
      this.handedOut = this.committed
      yield* this.pieces()
      const checkpointed = new Bell()
      const rung = checkpointed.rung()
      yield { objects: [], checkpoint: 'last', onDone: () => checkpointed.ring() }
      await unlessAborted(rung, signal)
    } while (this.isReading && this.mustReadAgain)
    this.stopReading()
  }

  /** Under `stop: end`, the partitions may be lost when all is handed out but not yet committed. */
  private get mustReadAgain(): boolean {
    return this.handedOut !== this.committed && !this.holds(this.handedOut)
  }

  private stopReading(): void {
    this.isReading = false
    this.consumer.stopReading()
  }

  holds(positions: unknown): boolean {
    const [any] = (positions as Positions).values()
    return !any || this.consumer.holds(any)
  }

  async commit(positions: unknown): Promise<void> {
    const { transaction, host } = this.parts
    const refusal = await this.tryToCommit(positions as Positions | undefined)
    if (!refusal) return
    if (!this.endless && !this.isReading) {
      throw new Fault(`the last commit was refused: ${refusal.message}`, { hint: 'Run the flow again.' })
    }
    const reason = [refusal.message, refusal.details.hint].filter(Boolean).join('. ')
    host.log('warn', 'a commit was refused, and its records will be read again', { reason })
    if (transaction && positions) this.lost = positions as Positions
    await (this.stored ?? transaction)?.abort()
    this.consumer.rewind()
  }

  /** Gives the reason if it is refused. With no positions, only rows that stages made at their end are left to commit. */
  private async tryToCommit(positions: Positions | undefined): Promise<Fault | undefined> {
    const { consumer, metadata, stored } = this
    const transaction = stored ?? (this.parts.transaction?.producer && this.parts.transaction)
    const through = transaction && ((offsets: GroupCommit) => transaction.commit(offsets))
    try {
      if (!positions) await transaction?.commit()
      else if (await consumer.commit([...positions.values()], metadata, through)) this.committed = positions
      else return new Fault('the group has gone on without this member')
      // The group's own offsets then only show its lag to Kafka's tools.
      if (stored && positions) await consumer.commit([...positions.values()], metadata)
      return undefined
    } catch (thrown) {
      if (thrown instanceof TransactionLost) return thrown
      throw thrown
    }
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
        this.handedOut = positions
        // Piece by piece, or a transaction that a slow row has timed out would time out again at that row.
        const wasLost = parts.some((part) => part.first < (this.lost.get(keyOf(part))?.next ?? 0))
        yield {
          ...(await this.pieceOf(bytes, parts)),
          bytesRead,
          position: positions,
          checkpoint: wasLost ? 'urgent' : undefined,
          positionAfter: (record) => advanced(before, partsThrough(bytes, parts, record)),
          onDone: (milliseconds) => pace.learn(parts, milliseconds, { mayBeDropped: !this.consumer.holds(parts[0]) }),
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
