import { Readable, Writable } from 'node:stream'
import { flow } from 'millrace'

export const piped = (text) => Readable.from([Buffer.from(text)], { objectMode: false })

/** What a table or a query gives, as a format writes it. */
export async function dump({ location }, what, { format = 'csv', params, errors } = {}) {
  const chunks = []
  const out = new Writable({ write: (chunk, _, done) => done(void chunks.push(Buffer.from(chunk))) })
  await flow({ errors })
    .from(location, /^(SELECT|WITH)\b/.test(what) ? { query: what } : { table: what })
    .to(out, { format })
    .run({ params })
  return Buffer.concat(chunks).toString()
}

/** Loads CSV text or objects into the table `t`, and gives the error rows as `position: message`. */
export async function load({ location }, input, sink = {}, { source, ...run } = {}) {
  const errors = []
  const loading = flow({ errors: (rows) => void errors.push(...rows) })
  const rows =
    typeof input === 'string' ? loading.from(piped(input), { format: 'csv', ...source }) : loading.from(input, source)
  await rows.to(location, { table: 't', ...sink }).run(run)
  return errors.sort((a, b) => a.position - b.position).map(({ position, message }) => `${position}: ${message}`)
}

export const merging = { mode: 'merge', key: 'id' }

export const placesOf = (errors) => errors.map((error) => Number.parseInt(error, 10))
