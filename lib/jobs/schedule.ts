import { setTimeout as sleep } from 'node:timers/promises'
import { Fault, messageOf } from '../component/errors.js'
import { millisecondsOf } from '../component/options.js'
import { fill } from '../plan/params.js'
import type { JobPlan } from './job-plan.js'
import type { ScheduleSpec } from './spec.js'

/** Timers stand still while a machine sleeps, so a long wait looks at the clock this often. */
const LONGEST_NAP = 60_000

/** Gives the first time after `now` at which a job is due. `last` is the time at which it was last due. */
export type Schedule = (now: Date, last: Date | undefined) => Date

const fault = (message: string, hint: string) => new Fault(`schedule: ${message}`, { hint, path: ['schedule'] })

/** It is due at once, and then keeps its beat however long a run takes. */
function interval(every: unknown): Schedule {
  const period = millisecondsOf(every)
  if (!(period >= 1 && period < 1e12)) throw fault(`${every} is not an interval`, 'Write one such as 30s, 15m or 1d.')
  return (now, last) => (last ? new Date(+last + period * Math.max(1, Math.ceil((+now - +last) / period))) : now)
}

async function cron(pattern: string, timezone = 'UTC'): Promise<Schedule> {
  const { Cron } = await import('croner')
  const hint = 'Write minute, hour, day, month and weekday, as in "30 2 * * 1-5", or an interval such as 15m.'
  try {
    new Intl.DateTimeFormat('en', { timeZone: timezone })
  } catch {
    throw fault(`${timezone} is not a time zone`, 'Write one such as Europe/Brussels.')
  }
  try {
    // With a colon, croner would take it for the date of a single run.
    if (pattern.includes(':')) throw new Error('a pattern has no colon')
    const times = new Cron(pattern, { timezone })
    if (!times.nextRun()) throw new Error('it is never due')
    return (now, last) => times.nextRun(last && last > now ? last : now) ?? new Date(8.64e15)
  } catch (thrown) {
    throw fault(messageOf(thrown).replace(/^Cron\w*: /, ''), hint)
  }
}

export async function scheduleOf({ spec, params }: Pick<JobPlan, 'spec' | 'params'>): Promise<Schedule | undefined> {
  const given = fill({ schedule: spec.schedule }, params).schedule as ScheduleSpec | undefined
  if (given === undefined) return undefined
  if (typeof given === 'object') return 'every' in given ? interval(given.every) : cron(given.cron, given.timeZone)
  return /^[\d.]+ ?[a-z]+$/.test(given) ? interval(given) : cron(String(given))
}

/** Gives false if the signal came first. */
export async function sleepUntil(time: Date, signal: AbortSignal): Promise<boolean> {
  // Even a time that has passed lets a signal be heard.
  do await sleep(Math.max(0, Math.min(+time - Date.now(), LONGEST_NAP)), undefined, { signal }).catch(() => {})
  while (Date.now() < +time && !signal.aborted)
  return !signal.aborted
}
