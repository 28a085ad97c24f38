// A lock is held by a connection of its own, so the system or the server frees it when its process dies.

import { setTimeout as sleep } from 'node:timers/promises'
import { Fault } from '../../component/errors.js'
import { isOutage } from '../../component/outage.js'
import { type Database, dialectOf } from '../../component/table.js'
import { openDatabase } from '../../runtime/databases.js'
import type { Place } from './location.js'
import { digestOf } from './records.js'

const POLL_MILLISECONDS = 50
/** A server takes a moment to notice that a holder has died. */
const PATIENCE_MILLISECONDS = 500

export interface Lock {
  release(): Promise<void>
}

async function tryToTake(database: Database, key: string): Promise<boolean> {
  if (database.dialect === 'postgres') {
    const [{ taken }] = await database.query('SELECT pg_try_advisory_lock(hashtextextended(:key, 0)) AS taken', { key })
    return taken === true
  }
  try {
    await database.execute('PRAGMA journal_mode = OFF')
    await database.begin()
    return true
  } catch (thrown) {
    if (isOutage(thrown)) return false
    throw thrown
  }
}

/** Gives nothing if another has it for all of `patience`. A SQLite file has one writer, so each lock is a file beside it. */
export async function takeLock(
  name: unknown,
  { address: { location, options }, directory, signal }: Place,
  patience = PATIENCE_MILLISECONDS,
): Promise<Lock | undefined> {
  const key = digestOf(name).slice(0, 16)
  const context = { directory, signal }
  const database = await (dialectOf(location) === 'sqlite'
    ? openDatabase(`${location}-${key}.lock`, { retryFor: 0 }, context)
    : openDatabase(location, options, context))
  const deadline = performance.now() + patience
  let isHeld = false
  try {
    for (;;) {
      isHeld = await tryToTake(database, key)
      if (isHeld) return { release: () => database.close() }
      if (performance.now() >= deadline) return undefined
      await sleep(POLL_MILLISECONDS, undefined, { signal })
    }
  } finally {
    if (!isHeld) await database.close()
  }
}

export async function lockAtOnce(job: string, place: Place): Promise<Lock> {
  const lock = await takeLock(job, place)
  if (lock) return lock
  throw new Fault(`the job ${job} is running already`, { hint: 'Wait for that run to end, or stop it.' })
}

/** For a queued job, which waits for a run that is under way. Gives nothing if the same one is waiting already. */
export async function lockInTurn(job: string, params: object, place: Place): Promise<Lock | undefined> {
  const lock = await takeLock(job, place, 0)
  if (lock) return lock
  const waiting = await takeLock(['waiting', job, params], place, 0)
  return waiting && takeLock(job, place, Number.POSITIVE_INFINITY).finally(waiting.release)
}
