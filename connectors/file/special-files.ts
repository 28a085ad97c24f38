import { constants, createReadStream, createWriteStream, openSync, type Stats } from 'node:fs'
import { Socket } from 'node:net'
import type { Readable, Writable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf } from '../../lib/component/errors.js'

// A FIFO is opened as a socket, because a blocking read or write would hold a thread that no teardown can free.

export function readSpecial(path: string, stats: Stats): Readable {
  if (!stats.isFIFO()) return createReadStream(path)
  return new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false })
}

export async function writeSpecial(path: string, stats: Stats, signal: AbortSignal): Promise<Writable> {
  if (path === '/dev/stdout') return process.stdout
  if (path === '/dev/stderr') return process.stderr
  if (!stats.isFIFO()) return createWriteStream(path, { flags: 'a' })
  for (;;) {
    try {
      return new Socket({ fd: openSync(path, constants.O_WRONLY | constants.O_NONBLOCK), readable: false })
    } catch (error) {
      // It has no reader yet.
      if (codeOf(error) !== 'ENXIO') throw error
      await sleep(20, undefined, { signal })
    }
  }
}
