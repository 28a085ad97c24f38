import { rmSync, type Stats } from 'node:fs'
import { open, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { Fault } from '../../lib/component/errors.js'
import type { Writer } from '../../lib/component/sink.js'
import { inheritAccess } from './inherit-access.js'
import { statIfThere } from './paths.js'
import { writeAll } from './write-all.js'

/** Syncing as the file grows leaves little for the sync that the run has to wait for. */
const SYNC_EVERY_BYTES = 4 << 20

const temporaries = new Set<string>()

function removeTemporaries(): void {
  for (const path of temporaries) rmSync(path, { force: true })
}

/** Has a temporary file removed even if the program calls `process.exit` or crashes. Gives the undo. */
function removeAtExit(path: string): () => void {
  if (temporaries.size === 0) process.on('exit', removeTemporaries)
  temporaries.add(path)
  return () => {
    temporaries.delete(path)
    if (temporaries.size === 0) process.off('exit', removeTemporaries)
  }
}

/** Writes beside the target, where a rename can then put the whole file in its place at once. */
export async function replacingWriter(target: string, old: Stats | undefined): Promise<Writer<Uint8Array[]>> {
  const unique = `${process.pid}-${Math.random().toString(36).slice(2, 10)}`
  const temporary = join(dirname(target), `.${basename(target).slice(0, 50)}.${unique}.tmp`)
  const file = await open(temporary, 'wx', 0o600)
  const forget = removeAtExit(temporary)
  let unsynced = 0
  let syncing: Promise<void> | undefined

  return {
    async write(pieces) {
      unsynced += await writeAll(file, pieces)
      if (unsynced < SYNC_EVERY_BYTES || syncing) return
      unsynced = 0
      // One that fails stays in `syncing`, as the system reports a lost write only once.
      syncing = file.datasync().then(() => {
        syncing = undefined
      })
      syncing.catch(() => {})
    },
    async prepare() {
      // The rename would fail only after other files had been published.
      if ((await statIfThere(target))?.isDirectory()) throw new Fault(`${target} is a folder`)
      await inheritAccess(file, old)
      await Promise.all([syncing, file.datasync()])
      await file.close()
    },
    async commit() {
      await rename(temporary, target)
      forget()
    },
    async abort() {
      await rm(temporary, { force: true })
      forget()
      await file.close()
    },
  }
}
