import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf, Fault, messageOf, RetryableError } from './errors.js'
import { duration, type Zod } from './options.js'

const FIRST_DELAY = 50
const LONGEST_DELAY = 5000
const DEEPEST_CAUSE = 5

const outageCodes =
  /^(E(CONN\w+|TIMEDOUT|PIPE|NOTFOUND|AI_AGAIN|(HOST|NET)(UNREACH|DOWN)|ACCES|PERM|MFILE|NOSPC)|UND_ERR_(SOCKET|\w+_TIMEOUT))$/

/** Whether a thrown value says that a service is out of reach, which is no fault of the row at hand. */
export function isOutage(thrown: unknown, depth = 0): boolean {
  if (!(thrown instanceof Error) || depth === DEEPEST_CAUSE) return false
  // Going by its name too finds a `RetryableError` from a second copy of this package.
  if (thrown instanceof RetryableError || ['RetryableError', 'TimeoutError'].includes(thrown.name)) return true
  if (outageCodes.test(String(codeOf(thrown)))) return true
  const causes = thrown instanceof AggregateError ? thrown.errors : [thrown.cause]
  return causes.some((cause) => isOutage(cause, depth + 1))
}

export const retryFor = (z: Zod) =>
  duration(z).optional().describe('How long an outage is retried: 10s by default, and 5m in an endless flow.')

/** How long to wait before trying again, after so many retries. */
export const backoff = (retries: number): number => Math.min(FIRST_DELAY * 2 ** retries, LONGEST_DELAY)

export interface Patience {
  retryFor: number | undefined
  endless: boolean
  signal: AbortSignal
}

/** Repeats an attempt that has thrown, for as long as it throws outages. Anything else is thrown on. */
export async function retryOutage<T>(thrown: unknown, attempt: () => T, patience: Patience): Promise<Awaited<T>> {
  const { endless, retryFor = endless ? 300_000 : 10_000, signal } = patience
  const deadline = performance.now() + retryFor
  let last = thrown
  for (let retries = 0; isOutage(last); retries++) {
    const left = deadline - performance.now()
    const asked = (last as Partial<RetryableError>).retryAfter ?? 0
    if (left <= Math.max(0, asked)) {
      const hint = 'Restore the service and run again, or raise retryFor.'
      const lasts = left > 0 ? `is to last ${Math.ceil(asked / 1000)} s more` : `lasted more than ${retryFor / 1000} s`
      throw new Fault(`an outage ${lasts}: ${messageOf(last)}`, { hint, cause: last })
    }
    await sleep(Math.max(asked, Math.min(backoff(retries), left)), undefined, { signal })
    try {
      return await attempt()
    } catch (again) {
      last = again
    }
  }
  throw last
}
