import { mkdir, rename } from 'node:fs/promises'
import { dirname } from 'node:path'
import { joinBytes } from '../../../lib/data/byte-writer.js'
import { gzipMember, isGzipped } from '../gzip-member.js'
import { statIfThere } from '../paths.js'
import { type Roll, rollStamp } from '../roll.js'
import { syncFolder, withFile } from '../with-file.js'
import { checkExisting } from './existing-file.js'
import { type Append, cutBack } from './journal.js'

/** One file that is added to. It is open only during a write, so there can be any number, and others may move it away. */
export class GrowingFile {
  /** Whole rows that are not written yet. */
  readonly waiting: Uint8Array[] = []
  /** As it was last seen or left. */
  private size = 0
  private committed = 0
  private hasHead = false
  /** When it got its first row. */
  private begunAt?: number
  private rolledAt = 0

  constructor(
    readonly path: string,
    private readonly head: Uint8Array,
    private readonly roll: Roll,
  ) {}

  get isDue(): boolean {
    const { size = Number.POSITIVE_INFINITY, age = Number.POSITIVE_INFINITY } = this.roll
    return this.begunAt !== undefined && (this.size >= size || Date.now() - this.begunAt >= age)
  }

  /** Takes the waiting rows, or as many as fill the file. */
  async nextAppend(): Promise<Append> {
    await this.rollIfDue()
    const pieces = this.hasHead ? [] : [this.head]
    let room = (this.roll.size ?? Number.POSITIVE_INFINITY) - this.size
    const overflow = this.waiting.findIndex((rows, index) => {
      const isFull = index > 0 && room <= 0
      room -= rows.length
      return isFull
    })
    const taken = this.waiting.splice(0, overflow < 0 ? this.waiting.length : overflow)
    if (taken.length > 0) this.begunAt ??= Date.now()
    const plain = joinBytes(pieces.concat(taken))
    const isCompressed = isGzipped(this.path) && (plain.length > 0 || this.size === 0)
    return { path: this.path, start: this.size, bytes: isCompressed ? await gzipMember(plain) : plain }
  }

  async append({ path, start, bytes }: Append): Promise<void> {
    if (start === 0) await mkdir(dirname(path), { recursive: true })
    this.size = start + bytes.length
    this.hasHead = true
    await withFile(path, 'a', (file) => file.appendFile(bytes).then(() => file.datasync()))
    if (start === 0) await syncFolder(dirname(path))
  }

  commit(): void {
    this.committed = this.size
  }

  /** Drops what was written since the last commit, unless someone else's bytes follow it. */
  async abort(): Promise<void> {
    const size = (await statIfThere(this.path))?.size ?? 0
    if (size > this.committed && size <= this.size) await cutBack(this.path, this.committed)
  }

  async rollIfDue(): Promise<void> {
    await this.look()
    if (!this.isDue) return
    this.rolledAt = Math.max(Date.now(), this.rolledAt + 1)
    const rolled = () => this.path.replace(/(?<![/\\])(\.\w+(\.gz)?)?$/i, `${rollStamp(this.rolledAt)}$&`)
    while (await statIfThere(rolled())) this.rolledAt++
    await rename(this.path, rolled())
    await syncFolder(dirname(this.path))
    await this.look()
  }

  /** Learns what is there, if that is not what this writer left. */
  private async look(): Promise<void> {
    const { size = 0, birthtimeMs = 0 } = (await statIfThere(this.path)) ?? {}
    if (size === this.size && size > 0) return
    const length = await checkExisting(this.path, size, this.head)
    this.size = size
    this.committed = size
    this.hasHead = length > 0
    // Not every file system records a time of birth.
    this.begunAt = length > this.head.length ? birthtimeMs || Date.now() : undefined
  }
}
