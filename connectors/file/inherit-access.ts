import type { Stats } from 'node:fs'
import type { FileHandle } from 'node:fs/promises'

/** Gives a private draft the owner and mode of the file that it replaces, or else those of any new file. */
export async function inheritAccess(draft: FileHandle, old: Stats | undefined): Promise<void> {
  // Only root may give a file away, and a file that is ours is the next best thing.
  if (old) await draft.chown(old.uid, old.gid).catch(() => {})
  await draft.chmod(old ? old.mode : 0o666 & ~process.umask())
}
