import { createHash } from 'node:crypto'
import { Fault } from '../../lib/component/errors.js'
import type { Database, NewColumn, SqlParams } from '../../lib/component/table.js'
import { byPartition, keyOf } from './client/partitions.js'
import {
  type GroupCommit,
  type Offset,
  type OffsetStore,
  type TopicPartition,
  TransactionLost,
} from './client/types.js'

const TABLE = 'millrace_offsets'
/** Of the table's rows. */
const FORMAT_VERSION = 1

const key: NewColumn[] = [
  { name: 'cluster_id', type: 'text' },
  { name: 'group_id', type: 'text' },
  { name: 'topic', type: 'text' },
  { name: 'partition_id', type: 'int' },
]
const columns: NewColumn[] = [...key, { name: 'next_offset', type: 'int' }, { name: 'format_version', type: 'int' }]

const ofGroup = 'cluster_id = :cluster AND group_id = :group'
const INSERT = `INSERT INTO ${TABLE} (${columns.map(({ name }) => name)})
  VALUES (:cluster, :group, :topic, :partition, :next, ${FORMAT_VERSION}) ON CONFLICT DO NOTHING`
const ADVANCE = `UPDATE ${TABLE} SET next_offset = :next
  WHERE ${ofGroup} AND topic = :topic AND partition_id = :partition AND next_offset = :known`
const END_ZOMBIES = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE usename = current_user AND (backend_xid IS NOT NULL OR state LIKE 'idle in transaction%')
  AND starts_with(application_name, :prefix) AND application_name COLLATE "C" < :name`

/**
 * A group's offsets, kept in the transaction of the rows that they cover. An offset moves only from the value at which
 * this member began to read, so of two members that have read the same records, one alone can commit them.
 */
export class StoredOffsets implements OffsetStore {
  /** What the table held when this member last read or wrote it. */
  private known = new Map<string, Offset>()
  private assigned: readonly Offset[] = []
  private generation = 0
  private readonly owner: SqlParams

  constructor(
    private readonly database: Database,
    cluster: string,
    group: string,
  ) {
    this.owner = { cluster, group }
  }

  async create(): Promise<void> {
    if (await this.database.describe(TABLE)) return
    const primaryKey = key.map(({ name }) => name)
    await this.database.create(TABLE, columns, primaryKey)
    await this.database.commit()
  }

  async read(partitions: readonly TopicPartition[]): Promise<Offset[]> {
    const rows = await this.database.query(`SELECT * FROM ${TABLE} WHERE ${ofGroup}`, this.owner)
    if (rows.some((row) => row.format_version !== FORMAT_VERSION)) {
      throw new Fault(`${TABLE} was written by a later release`, { hint: 'Upgrade Millrace.' })
    }
    const wanted = byPartition(partitions)
    return rows
      .map((row) => ({ topic: row.topic, partition: row.partition_id, next: row.next_offset }) as Offset)
      .filter((offset) => wanted.has(keyOf(offset)))
  }

  /** Gives the offsets from which this member is to read its partitions. */
  async takeOver(partitions: readonly TopicPartition[], generation: number): Promise<Offset[]> {
    this.generation = generation
    await this.endZombies()
    const offsets = await this.read(partitions)
    this.known = byPartition(offsets)
    return offsets
  }

  /** Quiet partitions get their rows too, since the group's own offsets may expire. */
  startAt(offsets: readonly Offset[]): void {
    this.assigned = offsets
  }

  async commit(commit?: GroupCommit): Promise<void> {
    const { database, known, owner } = this
    const unstored = this.assigned.filter((offset) => !known.has(keyOf(offset)))
    const moved = commit ? [...byPartition([...unstored, ...commit.offsets]).values()] : []
    await database.begin()
    for (const offset of moved) {
      const from = known.get(keyOf(offset))?.next
      const changed = await database.execute(from === undefined ? INSERT : ADVANCE, {
        ...owner,
        ...offset,
        known: from,
      })
      if (changed === 0) throw new TransactionLost(`another member has moved the offset of ${keyOf(offset)}`)
    }
    await database.commit()
    for (const offset of moved) known.set(keyOf(offset), offset)
  }

  async abort(): Promise<void> {
    await this.database.rollback()
    await this.endZombies()
  }

  /**
   * A member that froze in mid-transaction would hold its locks for good. Sessions are named for their generation of the
   * group, and no member may join a generation before it has committed, so an open transaction of an older one is doomed.
   */
  private async endZombies(): Promise<void> {
    if (this.database.dialect !== 'postgres') return
    const prefix = `millrace ${createHash('sha256').update(JSON.stringify(this.owner)).digest('hex').slice(0, 32)} `
    const name = prefix + String(this.generation).padStart(10, '0')
    await this.database.query(`SELECT set_config('application_name', :name, false)`, { name })
    await this.database.query(END_ZOMBIES, { prefix, name })
  }
}
