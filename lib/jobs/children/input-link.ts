import { existsSync } from 'node:fs'
import { readlink, rm, symlink } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf, Fault, messageOf } from '../../component/errors.js'

const POLL_MILLISECONDS = 20

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}

/** Whether a live script has the link. One that a dead run has left is removed. */
async function isTaken(path: string): Promise<boolean> {
  const target = await readlink(path).catch((error) => (codeOf(error) === 'ENOENT' ? undefined : ''))
  if (target === undefined) return false
  const [, owner] = /\/millrace-(\d+)-[^/]+\/[^/]+$/.exec(target) ?? []
  if (!owner) throw new Fault(`${path} is there already`, { hint: 'Remove it, or give the step another directory.' })
  if (existsSync(target) && isAlive(Number(owner))) return true
  await rm(path, { force: true })
  return false
}

/**
 * Shows a private file at `path` while `work` runs. Every script looks for its input under the same name, so the link
 * is a lock too, and scripts that share a folder take turns.
 */
export async function withLink<T>(path: string, target: string, signal: AbortSignal, work: () => Promise<T>) {
  for (;;) {
    const error = await symlink(target, path).catch((thrown: unknown) => thrown)
    if (!error) break
    if (codeOf(error) !== 'EEXIST') {
      throw new Fault(messageOf(error), { hint: 'Give the step a directory that can be written.', cause: error })
    }
    if (await isTaken(path)) await sleep(POLL_MILLISECONDS, undefined, { signal })
  }
  try {
    return await work()
  } finally {
    await rm(path, { force: true })
  }
}
