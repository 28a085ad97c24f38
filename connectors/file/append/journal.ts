import { readFile, rm, truncate, writeFile } from 'node:fs/promises'
import { join, relative, resolve } from 'node:path'
import { crc32 } from 'node:zlib'
import { Fault } from '../../../lib/component/errors.js'
import type { Host } from '../../../lib/component/host.js'
import { statIfThere } from '../paths.js'
import { readRange, syncFolder, withFile } from '../with-file.js'

const VERSION = 1
const OPENING_BYTES = 32

/** Bytes that are about to be added to a file of `start` bytes. */
export interface Append {
  path: string
  start: number
  bytes: Uint8Array
}

interface Entry {
  /** From the journal's folder, so that the two can move together. */
  file: string
  start: number
  end: number
  crc32: number
  /** The first bytes, in base64. They tell a torn write from what someone has put in its place. */
  opening: string
}

export const cutBack = (path: string, size: number): Promise<void> =>
  withFile(path, 'r+', (file) => file.truncate(size).then(() => file.datasync()))

/**
 * Says which writes are under way, and is empty at all other times. So a torn tail is known by its place and not by
 * its look, in any format, and nothing that was there before it is ever cut.
 */
export class Journal {
  private readonly path: string
  private isInFolder = false

  constructor(private readonly folder: string) {
    this.path = join(folder, 'journal')
  }

  async begin(appends: readonly Append[]): Promise<void> {
    const writes = appends.map(
      ({ path, start, bytes }): Entry => ({
        file: relative(this.folder, path),
        start,
        end: start + bytes.length,
        crc32: crc32(bytes),
        opening: Buffer.from(bytes.subarray(0, OPENING_BYTES)).toString('base64'),
      }),
    )
    const text = JSON.stringify({ version: VERSION, writes })
    await withFile(this.path, 'w', (file) => file.writeFile(text).then(() => file.datasync()))
    if (!this.isInFolder) await syncFolder(this.folder)
    this.isInFolder = true
  }

  /** The writes are synced. This need not be, as an entry whose bytes are all there changes nothing. */
  end(): Promise<void> {
    return truncate(this.path)
  }

  remove(): Promise<void> {
    return rm(this.path, { force: true })
  }

  /** Trims what a writer that died has left half-written. */
  async recover(host: Host): Promise<void> {
    for (const [index, entry] of (await this.read()).entries()) {
      const path = resolve(this.folder, entry.file)
      const tail = await this.tornTail(path, entry)
      if (!tail) continue
      // Someone may have typed after the tear, so the bytes are moved and not destroyed.
      const kept = join(this.folder, `trimmed-${Date.now()}-${index}`)
      await writeFile(kept, tail, { mode: 0o600 })
      await cutBack(path, entry.start)
      const message = `${path} ended in ${tail.length} bytes that were never committed, which are now in ${kept}`
      host.note(message)
      host.log('warn', message)
    }
    await this.remove()
  }

  private async tornTail(path: string, entry: Entry): Promise<Buffer | undefined> {
    const size = (await statIfThere(path))?.size ?? 0
    if (size <= entry.start) return undefined
    const tail = await readRange(path, entry.start, entry.end)
    if (entry.start + tail.length === entry.end && crc32(tail) === entry.crc32) return undefined
    const opening = Buffer.from(entry.opening, 'base64').subarray(0, tail.length)
    // A power cut can leave zeros in the place of any block.
    if (size <= entry.end && opening.every((byte, at) => tail[at] === byte || tail[at] === 0)) return tail
    const hint = `See that its rows are whole from that byte on, remove ${this.path}, and start again.`
    throw new Fault(`${path} was changed after a crash had left it half-written at byte ${entry.start}`, { hint })
  }

  private async read(): Promise<Entry[]> {
    if (!(await statIfThere(this.path))) return []
    const text = await readFile(this.path, 'utf8')
    let stored: { version: unknown; writes: Entry[] }
    try {
      stored = JSON.parse(text)
    } catch {
      // It is empty, or torn itself, and then none of its writes had begun.
      return []
    }
    if (stored.version === VERSION) return stored.writes
    const hint = 'Start the flow once with the release that wrote it.'
    throw new Fault(`${this.path} has version ${stored.version}, and this release reads version ${VERSION}`, { hint })
  }
}
