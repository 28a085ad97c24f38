import { randomBytes } from 'node:crypto'
import { rmdirSync, rmSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { Piece } from '../../../lib/component/split.js'
import { Turns } from '../../../lib/component/turns.js'
import { inLanes } from '../in-lanes.js'
import type { Target } from './claims.js'
import { Draft } from './draft.js'
import type { FileSet } from './file-set.js'

/** A file's bytes wait until there are this many of them, or until all files together have `MOST_HELD_BYTES`. */
const WRITE_BYTES = 64 << 10
const MOST_HELD_BYTES = 32 << 20
/** The first files that get large writes stay open. Any other is open only during a write. */
const MOST_KEPT_OPEN = 16
/** Syncing as a file grows leaves little for the sync that the run has to wait for. */
const SYNC_EVERY_BYTES = 4 << 20

/** The files of a finite split. None is published before all are whole and synced. */
export class Drafts implements FileSet {
  private readonly drafts: Draft[] = []
  private readonly unique = `${process.pid}-${randomBytes(4).toString('hex')}`
  private readonly keptOpen = new Set<Draft>()
  private readonly folders = new Set<string>()
  private readonly madeFolders: string[] = []
  private readonly turns = new Turns()
  private heldBytes = 0
  private syncing?: Promise<void>

  constructor(
    private readonly compresses: boolean,
    private readonly signal: AbortSignal,
  ) {
    process.on('exit', this.discard)
  }

  begin(target: Target, head: Uint8Array): Promise<void> {
    return this.turns.take(async () => {
      this.signal.throwIfAborted()
      await this.makeFolder(dirname(target.path))
      const draft = new Draft(target, `.${this.unique}-${this.drafts.length}.tmp`, this.compresses)
      this.drafts.push(draft)
      this.hold(draft, head)
    })
  }

  write(pieces: Piece[]): Promise<void> {
    return this.turns.take(async () => {
      const large = new Map<Draft, Uint8Array[]>()
      for (const { output, bytes } of pieces) {
        const draft = this.drafts[output]
        if (large.get(draft)?.push(bytes)) continue
        if (draft.heldBytes + bytes.length >= WRITE_BYTES) large.set(draft, [bytes])
        else this.hold(draft, bytes)
      }
      await inLanes(large, ([draft, more]) => this.flush(draft, more))
      if (this.heldBytes < MOST_HELD_BYTES) return
      await inLanes(
        this.drafts.filter((draft) => draft.heldBytes > 0),
        (draft) => this.flush(draft, []),
      )
    })
  }

  prepare(): Promise<void> {
    return this.turns.take(async () => {
      await inLanes(this.drafts, (draft) => this.flush(draft, [], true))
      await this.syncing
    })
  }

  async commit(): Promise<void> {
    await inLanes(this.drafts, (draft) => draft.publish())
    process.off('exit', this.discard)
  }

  abort(): Promise<void> {
    return this.turns.take(async () => {
      await Promise.allSettled(this.drafts.map((draft) => draft.close()))
      process.off('exit', this.discard)
      this.discard()
    })
  }

  private hold(draft: Draft, bytes: Uint8Array): void {
    draft.hold(bytes)
    this.heldBytes += bytes.length
  }

  private async flush(draft: Draft, more: Uint8Array[], last = false): Promise<void> {
    this.signal.throwIfAborted()
    this.heldBytes -= draft.heldBytes
    if (more.length > 0 && this.keptOpen.size < MOST_KEPT_OPEN) this.keptOpen.add(draft)
    await draft.write(more)
    if (last) await draft.finish()
    if (last || !this.keptOpen.has(draft)) return draft.close()
    if (draft.unsynced < SYNC_EVERY_BYTES || this.syncing) return
    // One that fails stays in `syncing`, as the system reports a lost write only once.
    this.syncing = draft.sync().then(() => {
      this.syncing = undefined
    })
    this.syncing.catch(() => {})
  }

  private async makeFolder(folder: string): Promise<void> {
    if (this.folders.has(folder)) return
    this.folders.add(folder)
    const top = await mkdir(folder, { recursive: true })
    for (let made = folder; top && made.length >= top.length; made = dirname(made)) this.madeFolders.push(made)
  }

  /** Synchronous, so that it also serves when the program calls `process.exit`. */
  private readonly discard = (): void => {
    for (const draft of this.drafts) if (draft.isOnDisk) rmSync(draft.temporary, { force: true })
    for (const folder of this.madeFolders.sort((a, b) => b.length - a.length)) {
      try {
        rmdirSync(folder)
      } catch {
        // Something else has been put in it.
      }
    }
  }
}
