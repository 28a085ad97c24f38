import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { Fault, messageOf } from '../../lib/component/errors.js'

/** A private file with no name, so that the system frees it however the process ends. */
export class SpillFile {
  length = 0
  private descriptor: number

  constructor(private readonly folder: string) {
    const path = join(folder, `millrace-sort-${crypto.randomUUID()}`)
    this.descriptor = this.attempt(() => openSync(path, 'wx+', 0o600))
    this.attempt(() => unlinkSync(path))
  }

  append(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) {
      const count = this.attempt(() => writeSync(this.descriptor, bytes, done, bytes.length - done, this.length))
      done += count
      this.length += count
    }
  }

  fill(bytes: Uint8Array, position: number): void {
    for (let done = 0; done < bytes.length; ) {
      const count = this.attempt(() => readSync(this.descriptor, bytes, done, bytes.length - done, position + done))
      if (count === 0) throw new Fault(`the file that sort spilled to ${this.folder} has been cut short`)
      done += count
    }
  }

  close(): void {
    if (this.descriptor >= 0) closeSync(this.descriptor)
    // The number may soon be another file's.
    this.descriptor = -1
  }

  private attempt<T>(work: () => T): T {
    try {
      return work()
    } catch (cause) {
      const hint = 'Set spillTo to a folder with room for twice the input, or raise memoryBytes.'
      throw new Fault(`sort cannot spill rows to ${this.folder}: ${messageOf(cause)}`, { hint, cause })
    }
  }
}
