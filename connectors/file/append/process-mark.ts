import { createHash } from 'node:crypto'
import { readFileSync, readlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { codeOf } from '../../../lib/component/errors.js'

/** Only Linux has /proc. */
function fromProc(read: () => string): string {
  try {
    return read()
  } catch {
    return ''
  }
}

/** The same wherever process ids mean the same: on one machine, in one boot, in one container. */
function place(): string {
  const boot = fromProc(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'))
  const container = fromProc(() => readlinkSync('/proc/self/ns/pid'))
  return createHash('sha256').update([hostname(), boot, container].join()).digest('hex').slice(0, 16)
}

/** The start time tells a process from a later one with its id. */
function statusOf(pid: number): { state?: string; started?: string } {
  const fields = fromProc(() => readFileSync(`/proc/${pid}/stat`, 'utf8'))
    .replace(/^.*\) /s, '')
    .split(' ')
  return { state: fields[0], started: fields[19] }
}

/** Names this process, in text that fits a file name. */
export const processMark = (): string => [place(), process.pid, statusOf(process.pid).started ?? ''].join('.')

/** Whether a marked process still runs. Gives nothing where that cannot be told from here. */
export function isRunning(mark: string): boolean | undefined {
  const [where, pid, startedThen] = mark.split('.')
  if (where !== place()) return undefined
  try {
    process.kill(Number(pid), 0)
  } catch (error) {
    if (codeOf(error) === 'ESRCH') return false
  }
  const { state, started } = statusOf(Number(pid))
  return started === undefined ? undefined : started === startedThen && state !== 'Z'
}
