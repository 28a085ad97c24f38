import { randomBytes } from 'node:crypto'
import { mkdir, readdir, rm, rmdir, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf } from '../../../lib/component/errors.js'
import { statIfThere } from '../paths.js'
import { isRunning, processMark } from './process-mark.js'

// Node cannot ask the system for a file lock. So a writer leaves a claim, an empty file named
// `writer-<version>-<process mark>-<random>`, and holds the lock if it then finds no other.

const VERSION = '1'
const HEARTBEAT_MILLISECONDS = 1000
/** A writer whose process cannot be seen from here is taken for dead once its claim has been still for this long. */
const SILENCE_MILLISECONDS = 10_000

export interface Lock {
  /** False once another writer has taken this one for dead. */
  isHeld(): Promise<boolean>
  release(): Promise<void>
}

const claimsIn = async (folder: string) => (await readdir(folder)).filter((name) => name.startsWith('writer-'))

async function isAlive(folder: string, claim: string, signal: AbortSignal): Promise<boolean> {
  const [, version, mark] = claim.split('-')
  const running = version === VERSION ? isRunning(mark) : undefined
  if (running !== undefined) return running
  // Clocks differ between machines, so only a change counts.
  const lastBeat = async () => (await statIfThere(join(folder, claim)))?.mtimeMs
  const first = await lastBeat()
  for (const until = performance.now() + SILENCE_MILLISECONDS; performance.now() < until; ) {
    await sleep(HEARTBEAT_MILLISECONDS / 10, undefined, { signal })
    const beat = await lastBeat()
    if (beat === undefined || beat !== first) return beat !== undefined
  }
  return false
}

function held(folder: string, claim: string): Lock {
  const beat = () => utimes(claim, new Date(), new Date())
  const heartbeat = setInterval(() => beat().catch(() => {}), HEARTBEAT_MILLISECONDS).unref()
  return {
    isHeld: async () => (await statIfThere(claim)) !== undefined,
    async release() {
      clearInterval(heartbeat)
      await rm(claim, { force: true })
      // It stays if anything is left in it.
      await rmdir(folder).catch(() => {})
    },
  }
}

/** Takes the lock that is kept in `folder`, from a dead writer too. Gives nothing while a live one has it. */
export async function takeLock(folder: string, signal: AbortSignal): Promise<Lock | undefined> {
  const ours = `writer-${VERSION}-${processMark()}-${randomBytes(6).toString('hex')}`
  for (;;) {
    await mkdir(folder, { recursive: true })
    try {
      for (const claim of await claimsIn(folder)) {
        if (await isAlive(folder, claim, signal)) return undefined
        await rm(join(folder, claim), { force: true })
      }
      await writeFile(join(folder, ours), '')
      if ((await claimsIn(folder)).every((claim) => claim === ours)) return held(folder, join(folder, ours))
      // Two came at once. Both step back, for different times.
      await rm(join(folder, ours), { force: true })
    } catch (error) {
      // A writer that was leaving has taken the folder away.
      if (codeOf(error) !== 'ENOENT') throw error
    }
    await sleep(50 * Math.random(), undefined, { signal })
  }
}
