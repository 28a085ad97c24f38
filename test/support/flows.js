import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { defineSource } from 'millrace'

const PATIENCE_MILLISECONDS = 60_000

/** Rows `{ n: 1 }` to `{ n: count }`. */
export const numbered = (count) => Array.from({ length: count }, (_, index) => ({ n: index + 1 }))

export const numbersOf = (rows) => rows.map(({ n }) => Number(n))

export const csvOf = (header, lines) => [header, ...lines, ''].join('\n')

/** The same rows as `numbered`, as CSV. */
export const numberedCsv = (count) => csvOf('n', numbersOf(numbered(count)))

export const stageOf = (report, id) => report.stages.find((stage) => stage.id === id)

/** What a promise rejects with. */
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('it should have failed')),
    (error) => error,
  )

/** Gives the first truthy result. Waiting on a condition, and not for a time, keeps tests steady on a busy machine. */
export async function until(condition) {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; Date.now() < deadline; await sleep(10)) {
    const result = await condition()
    if (result) return result
  }
  throw new Error(`this never came true: ${condition}`)
}

/** Gives a count once it is above zero and has stopped growing. */
export async function settled(count) {
  await until(count)
  for (let before; before !== count(); await sleep(250)) before = count()
  return count()
}

export const never = () => new Promise(() => {})

/** How a child process ends, with its signal as the status if one killed it. */
export async function endOf(child) {
  const [stderr, [status, signal]] = await Promise.all([text(child.stderr), once(child, 'close')])
  return { stderr, status: status ?? signal }
}

/** An endless source, `ticks`, whose positions are its row numbers. `events` tells what happens to it. */
export function ticks(events = []) {
  return defineSource({
    name: 'ticks',
    summary: 'Counts up.',
    carries: 'rows',
    options: (z) => z.strictObject({ from: z.string() }),
    open: () => ({
      endless: true,
      schema: { columns: [{ name: 'n', type: 'int' }] },
      async *read(signal) {
        for (let n = 1; ; n++) {
          yield { objects: [{ n }], position: n }
          await sleep(5, undefined, { signal })
        }
      },
      commit: async (position) => void events.push({ event: 'source commit', position }),
      close: () => void events.push({ event: 'source close' }),
    }),
  })
}
