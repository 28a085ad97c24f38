import { onDemand } from '../data/on-demand.js'
import type { LogEntry } from '../runtime/run.js'

const pino = onDemand<typeof import('pino')>('pino')

/** Writes a run's log to standard error: as JSON Lines for a log collector, or on a terminal as plain lines. */
export function logger(flow: string | undefined): (entry: LogEntry) => void {
  if (process.stderr.isTTY) {
    return ({ step, stage, message, reason }) => {
      process.stderr.write(`\r\x1b[K${[step, stage, message, reason].filter(Boolean).join(': ')}\n`)
    }
  }
  let log: import('pino').Logger | undefined
  return ({ level, message, ...fields }) => {
    log ??= pino()(
      { name: flow, formatters: { level: (level) => ({ level }) }, timestamp: pino().stdTimeFunctions.isoTime },
      process.stderr,
    )
    log[level](fields, message)
  }
}
