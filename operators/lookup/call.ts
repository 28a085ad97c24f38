import { inspect } from 'node:util'
import { Fault, messageOf } from '../../lib/component/errors.js'
import { type Patience, retryOutage } from '../../lib/component/outage.js'
import { unlessAborted, whenAborted } from '../../lib/component/waiting.js'
import { isRow, type Row } from '../../lib/data/objects.js'
import type { Fetch } from './options.js'

const TIMEOUT_MILLISECONDS = 30_000

async function callOnce(fetch: Fetch, keys: Row[], timeout: number, teardown: AbortSignal): Promise<unknown> {
  const call = new AbortController()
  const late = () => Object.assign(new Error(`no answer within ${timeout / 1000} s`), { name: 'TimeoutError' })
  const timer = setTimeout(() => call.abort(late()), timeout)
  const stopListening = whenAborted(teardown, () => call.abort(teardown.reason))
  try {
    // Each attempt gets new objects, as those before may have been changed.
    const answer = fetch(
      keys.map((key) => ({ ...key })),
      { signal: call.signal },
    )
    return await unlessAborted(Promise.resolve(answer), call.signal)
  } finally {
    clearTimeout(timer)
    stopListening()
  }
}

/** Asks a user's function for the rows of some keys. No one row is to blame for a throw, so it fails the run. */
export async function rowsFor(fetch: Fetch, keys: Row[], patience: Patience, timeout = TIMEOUT_MILLISECONDS) {
  const attempt = () => callOnce(fetch, keys, timeout, patience.signal)
  const answer = await attempt()
    .catch((thrown) => retryOutage(thrown, attempt, patience))
    .catch((cause) => {
      patience.signal.throwIfAborted()
      const hint = 'If that is a passing fault, throw a RetryableError.'
      throw cause instanceof Fault ? cause : new Fault(`the function threw: ${messageOf(cause)}`, { hint, cause })
    })
  // A null in the place of a key's row is a miss.
  const rows = Array.isArray(answer) ? answer.filter((row) => row !== null && row !== undefined) : undefined
  if (rows?.every(isRow)) return rows.map((row): Row => ({ ...row }))
  throw new Fault(`the function gave ${inspect(answer, { depth: 1, maxArrayLength: 3, breakLength: Infinity })}`, {
    hint: 'It must give an array of rows, each with its key.',
  })
}
