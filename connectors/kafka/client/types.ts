import type { ConnectionOptions } from 'node:tls'
import { Fault } from '../../../lib/component/errors.js'
import type { BuiltBatch, RecordSet } from '../codec/types.js'

export type Sasl =
  | { mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512'; username: string; password: string }
  | {
      mechanism: 'oauthbearer'
      /** A function is asked anew for every connection. */
      token: string | (() => string | Promise<string>)
      extensions?: Record<string, string>
    }

/** Every duration is in milliseconds. */
export interface ClusterOptions {
  /** Each as `host` or `host:port`. */
  brokers: string[]
  ssl?: boolean | ConnectionOptions
  sasl?: Sasl
  clientId?: string
  /** How long an outage is retried: by default 30 s before first contact, and 5 minutes after. */
  retryFor?: number
  /** How often topics are looked at for changes: every 10 s by default. */
  refreshEvery?: number
  /** Drops every connection at once, and fails whatever is waiting. */
  signal?: AbortSignal
  /** Told once of each outage that has lasted a second. */
  onOutage?(reason: string): void
}

export interface TopicPartition {
  topic: string
  partition: number
}

export interface Offset extends TopicPartition {
  /** The offset to read next. */
  next: number
}

/** How far a partition was read. It can be committed only in its own term, which a rebalance or a rewind ends. */
export interface Position extends Offset {
  term: number
}

export type Part = RecordSet & Position

/** Input for `indexRecords`. It may hold no record, and only move positions on. */
export interface Fetched {
  kind: 'records'
  bytes: Uint8Array
  parts: Part[]
}

/** Events come only if records were handed out in the term that they end. */
export type ConsumerEvent =
  /** A rebalance is waiting: drain, commit, then acknowledge. If that takes over `drainTimeout`, `lost` follows. */
  | { kind: 'revoke'; acknowledge(): void }
  /** What was handed out and is not committed never can be. It will be read again, here or by another member. */
  | { kind: 'lost'; reason: string }

/** An offset that the log no longer holds. Reading resumes at the oldest record. */
export interface Gap extends TopicPartition {
  wanted: number
  /** Above `wanted` after retention; below it if the log was cut short or made anew. */
  resumed: number
}

export interface Lag extends TopicPartition {
  lag: number
}

export interface ConsumerOptions extends ClusterOptions {
  /** Names, in which `*` stands for any characters. */
  topics: string[]
  /** Without one, every partition is read, and commits are only remembered. */
  group?: string
  /** `earliest` by default. A number is a time, in milliseconds since 1970. */
  start?: 'earliest' | 'latest' | number
  /** Where an earlier consumer left off. These win over `start` and the group's offsets. */
  resumeAt?: readonly Offset[]
  stop?: 'end'
  /** 30 s by default. */
  sessionTimeout?: number
  /** 30 s by default. */
  drainTimeout?: number
  /** Fetching pauses while this much is waiting to be taken: 8 MiB by default. */
  prefetchBytes?: number
  /** Gives the room for each `Fetched`'s bytes. */
  allocate?(size: number): Uint8Array
  onGap?(gap: Gap): void
  /** Told of our partitions at the start of each term. */
  onAssigned?(offsets: Offset[]): void
}

/** Offsets that are kept outside Kafka. Those that it gives win over the group's. */
export interface OffsetStore {
  read(partitions: readonly TopicPartition[]): Promise<Offset[]>
  /** As `read`, at the start of each term. */
  takeOver(partitions: readonly TopicPartition[], generation: number): Promise<Offset[]>
  /** Told where that term's reading starts, in the partitions that it did not know too. */
  startAt(offsets: readonly Offset[]): void
}

/** Offsets, with the proof that we were the member that read them. */
export interface GroupCommit {
  group: string
  generation: number
  member: string
  offsets: Offset[]
  metadata?: string
}

/**
 * Iteration throws if the consumer has died. It ends after `stopReading` or `close`, or under `stop: end` when our
 * partitions are read; we stay in the group until `close`, and after a refused commit may iterate again.
 */
export interface Consumer extends AsyncIterable<Fetched | ConsumerEvent> {
  readonly clusterId: string
  readonly isJoined: boolean
  /** Aborted, with the reason, when the consumer dies. */
  readonly failed: AbortSignal
  /** About `count` of the newest records, and at most 32 MiB. It joins no group and waits for no record. */
  newest(count: number): Promise<Fetched[]>
  /** The different texts that the group's offsets on our topics were committed with. */
  committedMetadata(): Promise<string[]>
  /** Joins and commits the starting offsets, with `metadata`. Resolves when that is done, or when we are stopped. */
  start(metadata?: string, store?: OffsetStore): Promise<void>
  /** Whether a position can still be committed. */
  holds(position: Position): boolean
  /**
   * Commits all of the positions, or, if any is no longer held, resolves to false. Of several for one partition, the
   * last counts. `through` replaces the plain commit, as in `(offsets) => producer.commit(offsets)`; what it throws is
   * thrown on.
   */
  commit(positions: Position[], metadata?: string, through?: (commit: GroupCommit) => Promise<void>): Promise<boolean>
  /** Ends the term without an event. The next records handed out start at the committed offsets. */
  rewind(): void
  /** For each of our partitions, the last stable offset less the committed one. */
  lag(): Lag[]
  /** Ends iteration and fetching. Heartbeats and commits go on. */
  stopReading(): void
  /** Leaves the group. Never rejects. */
  close(): Promise<void>
}

export interface ProducerOptions extends ClusterOptions {
  /** Turns transactions on. No other live producer may have the same one. */
  transactionalId?: string
  /** 10 s by default. */
  transactionTimeout?: number
  /** `send` waits while more than this is unacknowledged: 16 MiB by default. */
  queueBytes?: number
}

/** What is left out is the broker's default. */
export interface NewTopic {
  partitions?: number
  replicas?: number
}

/** Kept up to date in place. */
export interface TopicFacts {
  readonly partitions: number
  readonly maxBatchBytes: number
}

/** After a failure other than `TransactionLost`, every call rejects with it. */
export interface Producer {
  readonly clusterId: string
  /** Must come before the first `send` to a topic. A missing topic is refused, unless `create` is given. */
  topic(name: string, create?: NewTopic): Promise<TopicFacts>
  /** Queues batches at once, in order, and takes their bytes over. Resolves when there is room for more. */
  send(topic: string, batches: readonly BuiltBatch[]): Promise<void>
  /** Resolves when all that was sent before the call is acknowledged. */
  flush(): Promise<void>
  /** Flushes, and commits the transaction if there is one. What is sent meanwhile waits for the next transaction. */
  commit(offsets?: GroupCommit): Promise<void>
  /** Drops what is queued, aborts the transaction, and clears a `TransactionLost`. */
  abort(): Promise<void>
  /** Drops what is queued and aborts an open transaction. Never rejects. */
  close(): Promise<void>
}

/**
 * The transaction was fenced or timed out. `send`, `flush` and `commit` reject with this until `abort` is called, so
 * that no stray rows start a new one. Drop what is uncommitted, abort, rewind and go on.
 */
export class TransactionLost extends Fault {
  override name = 'TransactionLost'
}
