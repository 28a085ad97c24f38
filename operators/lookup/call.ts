import { inspect } from 'node:util'
import { Fault, messageOf } from '../../lib/component/errors.js'
import { type Patience, retryOutage } from '../../lib/component/outage.js'
import { unlessAborted, whenAborted } from '../../lib/component/waiting.js'
import { namesMatching } from '../../lib/data/names.js'
import { batchOfObjects, isRow, objectsOfCells, type Row } from '../../lib/data/objects.js'
import { jsReader } from '../../lib/data/read.js'
import type { Fetcher } from './fetched.js'
import type { Fetch, Options } from './options.js'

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
async function rowsFor(fetch: Fetch, keys: Row[], patience: Patience, timeout = TIMEOUT_MILLISECONDS) {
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

const lacks = (row: Row, name: string) => !(name in row) && namesMatching(name, Object.keys(row)).length === 0

/** `names` are the function's own for the columns of the key. */
export function functionFetcher({ lookup, retryFor, timeout }: Options, names: string[], endless: boolean): Fetcher {
  const name = 'the function’s rows'
  return {
    name,
    async fetch(key, rows, _size, signal) {
      const cells = key.map((vector) => Array.from(rows, jsReader(vector)))
      const keys = objectsOfCells(names, cells, rows.length)
      const answer = await rowsFor(lookup.value as Fetch, keys, { retryFor, endless, signal }, timeout)
      const missing = names.find((column) => answer.some((row) => lacks(row, column)))
      if (missing === undefined) return [batchOfObjects(answer, name)]
      const hint = 'Each row must have the columns of its key.'
      throw new Fault(`the function gave a row with no ${missing}`, { hint })
    },
  }
}
