import { Readable } from 'node:stream'
import { Bell } from '../component/waiting.js'
import type { Described } from '../plan/spec.js'
import { type RunOptions, runFlow } from './run-flow.js'

/** Makes the flow to run, given the sink that is to get the rows. */
export type Describe<Row> = (sink: (rows: Row[]) => Promise<void>) => Described

/** Runs a flow and gives its rows in groups. A group counts as delivered when the next is asked for. */
async function* groupsOf<Row>(describe: Describe<Row>, options: RunOptions | undefined, gone: AbortController) {
  const changed = new Bell()
  let offer: { rows: Row[]; delivered(): void } | undefined
  let running = true
  const reader = (rows: Row[]) =>
    new Promise<void>((delivered) => {
      offer = { rows, delivered }
      changed.ring()
    })
  const run = runFlow(describe(reader), { ...options, readerGone: gone.signal })
  const ended = run.then(stop, stop)
  function stop() {
    running = false
    changed.ring()
  }

  try {
    while (running) {
      const taken = offer
      offer = undefined
      if (taken) yield taken.rows
      else await changed.rung()
      taken?.delivered()
    }
    await run
  } finally {
    gone.abort()
    await ended
  }
}

export async function* rowsOf<Row>(
  describe: Describe<Row>,
  options?: RunOptions,
): AsyncGenerator<Row, void, undefined> {
  for await (const rows of groupsOf(describe, options, new AbortController())) {
    for (let i = 0; i < rows.length; i++) yield rows[i]
  }
}

export function readableOf<Row>(describe: Describe<Row>, options?: RunOptions): Readable {
  const gone = new AbortController()
  const groups = groupsOf(describe, options, gone)
  let waiting: Row[] = []
  let next = 0
  return new Readable({
    objectMode: true,
    async read() {
      try {
        if (next === waiting.length) {
          const { done, value } = await groups.next()
          if (done) return void this.push(null)
          ;[waiting, next] = [value, 0]
        }
        this.push(waiting[next++])
      } catch (error) {
        this.destroy(error as Error)
      }
    },
    destroy(error, done) {
      gone.abort()
      groups.return().then(() => done(error), done)
    },
  })
}
