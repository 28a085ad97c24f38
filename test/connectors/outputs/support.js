import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { gunzipSync } from 'node:zlib'
import { defineSink, defineSource, flow } from 'millrace'

export const runs = (usual) => Number(process.env.FUZZ_RUNS ?? usual)

export async function until(condition) {
  for (const deadline = Date.now() + 25_000; !condition(); await sleep(10)) {
    if (Date.now() > deadline) throw new Error(`still not so: ${condition}`)
  }
}

export function contentOf(path) {
  if (!existsSync(path)) return ''
  return (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString()
}

/** Every file below a folder, hidden ones too, by its path from there. */
export function filesIn(folder) {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : []
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name))
  return Object.fromEntries(paths.sort().map((path) => [relative(folder, path), contentOf(path)]))
}

export const refusalOf = (running) =>
  running.then(
    () => ({ message: 'it succeeded' }),
    (error) => error,
  )

export async function kill(child) {
  const exit = once(child, 'exit')
  if (child.kill('SIGKILL')) await exit
}

/** An endless source of the given CSV texts, a batch each. It ends after them, unless it `idles` until it is stopped. */
const feed = (texts, { idles = false, resumes = false }) =>
  defineSource({
    name: 'feed',
    summary: 'Rows for a test.',
    carries: 'rows',
    options: (z) => z.strictObject({ from: z.string() }),
    async open() {
      const batches = await Promise.all(texts.map(batchOf))
      return {
        schema: batches[0].schema,
        endless: !resumes,
        resumes,
        async *read(signal) {
          for (const { batch } of batches) if (batch) yield { batch }
          if (idles) await sleep(60_000, undefined, { signal })
        },
      }
    },
  })

async function batchOf(text) {
  const found = {}
  const keep = defineSink({
    name: 'keep',
    summary: 'Keeps a batch.',
    carries: 'rows',
    options: (z) => z.strictObject({ to: z.string() }),
    open(_, { schema }) {
      found.schema = { columns: schema.columns.map(({ name }) => ({ name, type: 'text' })) }
      return { write: (batch) => void Object.assign(found, { batch }) }
    },
  })
  const columns = Object.fromEntries(
    text
      .match(/.*/)[0]
      .split(',')
      .map((name) => [name, 'text']),
  )
  await flow({ use: [keep] })
    .from(Readable.from([Buffer.from(text)]), { format: 'csv', columns })
    .to('keep')
    .run()
  return found
}

export const endless = (texts, how = {}) => flow({ use: [feed(texts, how)] }).from('feed')
