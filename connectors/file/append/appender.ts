import { createHash } from 'node:crypto'
import { basename, dirname, join } from 'node:path'
import { Fault } from '../../../lib/component/errors.js'
import type { Host } from '../../../lib/component/host.js'
import type { Checkpoint } from '../../../lib/component/sink.js'
import { Turns } from '../../../lib/component/turns.js'
import { joinBytes } from '../../../lib/data/byte-writer.js'
import { inLanes } from '../in-lanes.js'
import type { Roll } from '../roll.js'
import { GrowingFile } from './growing-file.js'
import { type Append, Journal } from './journal.js'
import { type Lock, takeLock } from './lock.js'

/** Every write is synced, so rows wait for the checkpoint or until there are this many bytes. */
const WAITING_BYTES = 8 << 20
/** What a piece costs in memory, beside its bytes. */
const PIECE_BYTES = 200

/** The hidden folder for the lock and the journal of the output called `name` in `folder`. */
export function sideFolder(folder: string, name: string): string {
  const isPlain = name === basename(name) && Buffer.byteLength(name) <= 200
  return join(folder, `.${isPlain ? name : createHash('sha256').update(name).digest('hex').slice(0, 32)}.millrace`)
}

export const sideFolderOf = (target: string): string => sideFolder(dirname(target), basename(target))

/** Adds rows to the files of one output, as their only writer, so that no crash leaves a part of a row for good. */
export class Appender {
  private readonly files = new Map<string, GrowingFile>()
  private readonly unwritten = new Set<GrowingFile>()
  private readonly uncommitted = new Set<GrowingFile>()
  private waitingBytes = 0
  private readonly turns = new Turns()

  private constructor(
    private readonly lock: Lock,
    private readonly journal: Journal,
    private readonly roll: Roll,
  ) {}

  /** Gives nothing if the output has a writer already. */
  static async open(side: string, roll: Roll, host: Host): Promise<Appender | undefined> {
    const lock = await takeLock(side, host.signal)
    if (!lock) return undefined
    const journal = new Journal(side)
    await journal.recover(host).catch((error) => lock.release().then(() => Promise.reject(error)))
    return new Appender(lock, journal, roll)
  }

  /** Sees to it that a file is there by the next checkpoint, and that it starts with `head`, as will each after it. */
  begin(path: string, head: Uint8Array): void {
    const file = new GrowingFile(path, joinBytes([head]), this.roll)
    this.files.set(path, file)
    this.unwritten.add(file)
  }

  /** Copies some whole rows. */
  add(path: string, rows: Uint8Array): void {
    if (rows.length === 0) return
    const file = this.files.get(path) as GrowingFile
    file.waiting.push(joinBytes([rows]))
    this.unwritten.add(file)
    this.waitingBytes += rows.length + PIECE_BYTES
  }

  async makeRoom(): Promise<void> {
    if (this.waitingBytes >= WAITING_BYTES) await this.prepare()
  }

  readonly prepare = (): Promise<void> =>
    this.turns.take(async () => {
      while (this.unwritten.size > 0) await this.writeRound()
      this.waitingBytes = 0
    })

  readonly commit = ({ last }: Checkpoint): Promise<void> =>
    this.turns.take(async () => {
      for (const file of this.uncommitted) file.commit()
      this.uncommitted.clear()
      const due = [...this.files.values()].filter((file) => file.isDue)
      if (due.length > 0) await this.checkLock()
      await inLanes(due, (file) => file.rollIfDue())
      if (last) await this.close()
    })

  readonly abort = (): Promise<void> =>
    this.turns.take(async () => {
      try {
        if (await this.lock.isHeld()) await inLanes(this.uncommitted, (file) => file.abort())
        await this.close()
      } finally {
        await this.lock.release()
      }
    })

  private async close(): Promise<void> {
    if (await this.lock.isHeld()) await this.journal.remove()
    await this.lock.release()
  }

  /** One write to each file that has rows waiting. A file that fills up has more left. */
  private async writeRound(): Promise<void> {
    await this.checkLock()
    const appends = new Map<GrowingFile, Append>()
    await inLanes(this.unwritten, async (file) => appends.set(file, await file.nextAppend()))
    await this.journal.begin([...appends.values()])
    await inLanes(appends, ([file, append]) => {
      this.uncommitted.add(file)
      if (file.waiting.length === 0) this.unwritten.delete(file)
      return file.append(append)
    })
    await this.journal.end()
  }

  private async checkLock(): Promise<void> {
    if (await this.lock.isHeld()) return
    const hint = 'Its folder was removed, or another writer took over while this one stood still. Start it again.'
    throw new Fault('the run has lost the lock on its files', { hint })
  }
}
