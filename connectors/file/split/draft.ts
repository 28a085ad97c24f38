import { constants } from 'node:fs'
import { type FileHandle, open, rename } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { ByteWriter, joinBytes } from '../../../lib/data/byte-writer.js'
import { gzipMember } from '../gzip-member.js'
import { inheritAccess } from '../inherit-access.js'
import { writeAll } from '../write-all.js'
import type { Target } from './claims.js'

const CREATE = 'wx'
/** Unlike `a`, it fails if someone has removed the file, and with it the earlier rows. */
const ADD = constants.O_WRONLY | constants.O_APPEND
/** Growing from less would take more time than the memory is worth. */
const FIRST_ROOM = 2 << 10

/** One file of a finite split, under a private name beside its target. */
export class Draft {
  /** Bytes written since the last sync began. */
  unsynced = 0
  isOnDisk = false
  private held?: ByteWriter
  private file?: FileHandle

  constructor(
    readonly target: Target,
    private readonly name: string,
    private readonly compresses: boolean,
  ) {}

  get temporary(): string {
    return join(dirname(this.target.path), this.name)
  }

  get heldBytes(): number {
    return this.held?.length ?? 0
  }

  /** Copies bytes that are too few to be worth a write. */
  hold(bytes: Uint8Array): void {
    this.held ??= new ByteWriter(FIRST_ROOM)
    this.held.reserve(bytes.length)
    this.held.bytes.set(bytes, this.held.length)
    this.held.length += bytes.length
  }

  /** Writes what is held, and then `more`. The file stays open until `close`. */
  async write(more: Uint8Array[]): Promise<void> {
    const plain = this.held ? [this.held.bytes.subarray(0, this.held.length), ...more] : more
    this.held = undefined
    const needsMember = this.compresses && (plain.length > 0 || !this.isOnDisk)
    const pieces = needsMember ? [await gzipMember(joinBytes(plain))] : plain
    const flags = this.isOnDisk ? ADD : CREATE
    this.isOnDisk = true
    this.file ??= await open(this.temporary, flags, 0o600)
    if (pieces.length > 0) this.unsynced += await writeAll(this.file, pieces)
  }

  /** Leaves a file that is open ready to be published. */
  async finish(): Promise<void> {
    if (this.file) await inheritAccess(this.file, this.target.old)
    await this.sync()
  }

  async sync(): Promise<void> {
    this.unsynced = 0
    await this.file?.datasync()
  }

  /** Waits for a sync that is under way. */
  async close(): Promise<void> {
    const { file } = this
    this.file = undefined
    await file?.close()
  }

  publish(): Promise<void> {
    return rename(this.temporary, this.target.path)
  }
}
